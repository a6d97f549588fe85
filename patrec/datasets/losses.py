"""A loss matrix as a spreadsheet saves it: a row for each true class, a column for each decision."""

import csv
import re
from itertools import chain
from pathlib import Path

from patrec.datasets.delimited import DELIMITERS
from patrec_base import InputError, read_text
from patrec_syntax.inputs.spelling import as_typed

_DECIMAL_COMMA = re.compile(r"-?(0,\d+|\d+,(\d{1,2}|\d{4,}))")
"""But for `1,500`, which may be either."""
_THOUSANDS_POINT = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
"""Beside semicolons or decimal commas, `1.500` may be either too."""

_Table = list[list[str]]


def read_losses(path: Path) -> dict[tuple[str, str], float]:
    """By (true class, decision). The first row and column name the classes, and an empty cell is left out."""
    lines = read_text(path).split("\n")
    table = _likeliest_table(lines, path)
    is_continental = any(";" in line for line in lines) or any(map(_DECIMAL_COMMA.fullmatch, chain(*table)))
    (_, *decisions), losses = table[0], {}
    for true, *cells in table[1:]:
        if any(cells[len(decisions) :]):
            raise InputError(
                f"{path}: the row of `{true}` has more cells than the header, which starts with an empty one"
            )
        for decided, cell in zip(decisions, cells, strict=False):
            name = f"{path}: the loss for `{true}` taken for `{decided}`"
            if cell and (true, decided) in losses:
                raise InputError(f"{name} is given twice")
            if is_continental and _THOUSANDS_POINT.fullmatch(cell):
                raise InputError(f"{name} is ambiguous: write {cell} with no point, or with another digit")
            if cell:
                losses[true, decided] = _number(cell, name)
    return losses


def _likeliest_table(lines: list[str], path: Path) -> _Table:
    try:
        tables = [_table(lines, delimiter) for delimiter in DELIMITERS]
    except csv.Error as error:
        raise InputError(f"{path} is not a well-formed table: {error}") from error
    # A decimal comma can make a row look wide, but not the header.
    table = max(tables, key=lambda table: (_is_headed(table), len(table[0])) if len(table) > 1 else ())
    if len(table) < 2:
        raise InputError(f"{path} needs a header row of decisions, then a row for each true class")
    return table


def _table(lines: list[str], delimiter: str) -> _Table:
    """From the header on, without blank rows. A title has one cell, or names none of the rows below."""
    cells = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows = [row for row in ([as_typed(cell.strip()) for cell in row] for row in cells) if any(row[1:])]
    return next((rows[start:] for start in range(len(rows)) if _is_headed(rows[start:])), rows)


def _is_headed(table: _Table) -> bool:
    """Whether the first row has an empty corner, or names a class that has a row of its own."""
    return not table[0][0] or any(row[0] and row[0] in table[0][1:] for row in table[1:])


def _number(cell: str, name: str) -> float:
    try:
        return float(cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell)
    except ValueError:
        raise InputError(f"{name} must be a number such as 2 or 0.5, not {cell!r}") from None
