"""A loss matrix as a spreadsheet saves it: a row for each true class, a column for each decision."""

import csv
import re
from pathlib import Path

from patrec.datasets.tables import DELIMITERS
from patrec_base import InputError, read_text

_DECIMAL_COMMA = re.compile(r"-?(0,\d+|\d+,(\d{1,2}|\d{4,}))")
"""But for `1,500`, which may be either."""


def read_losses(path: Path) -> dict[tuple[str, str], float]:
    """By (true class, decision). The first row and column name the classes, and an empty cell is left out."""
    lines = read_text(path).split("\n")
    try:
        tables = [_table(lines, delimiter) for delimiter in DELIMITERS]
    except csv.Error as error:
        raise InputError(f"{path} is not a well-formed table: {error}") from error
    # A decimal comma can make a row look wide, but not the header.
    table = max(tables, key=lambda table: len(table[0]) if table else 0)
    if len(table) < 2:
        raise InputError(f"{path} needs a header row of decisions, then a row for each true class")
    (_, *decisions), losses = table[0], {}
    for true, *cells in table[1:]:
        if any(cells[len(decisions) :]):
            raise InputError(
                f"{path}: the row of `{true}` has more cells than the header, which starts with an empty one"
            )
        for decided, cell in zip(decisions, cells, strict=False):
            if cell:
                losses[true, decided] = _number(cell, f"{path}: the loss for `{true}` taken for `{decided}`")
    return losses


def _table(lines: list[str], delimiter: str) -> list[list[str]]:
    """Without blank rows, and without a title, which has one cell."""
    rows = [
        [cell.strip() for cell in row]
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    ]
    return [row for row in rows if any(row[1:])]


def _number(cell: str, name: str) -> float:
    try:
        return float(cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell)
    except ValueError:
        raise InputError(f"{name} must be a number such as 2 or 0.5, not {cell!r}") from None
