"""A list of samples that was saved from a spreadsheet: one column of a CSV or TSV file."""

import csv
from collections import Counter

from patrec_base import InputError

_Row = tuple[int, list[str]]
"""The number of its line, and its cells."""

_DELIMITERS, _NO_DELIMITER = "\t;,", "\x1f"
_HEADINGS = {name + plural for name in ("text", "tree", "sample", "string", "word") for plural in ("", "s")}
_TOP = 4
"""The heading is among so many rows."""
_MOST_COMPARED = 10_000
_AS_TEXT = "or name the file .txt to read each line as it stands"


def column_of(lines: list[tuple[int, str]], name: str, may_have_labels: bool) -> list[tuple[int, str]]:
    """The cells under a heading such as `text`, or else those of the only column.

    >>> column_of([(1, "Sums;"), (2, "id;Text"), (3, "1;2,5+1"), (4, ";"), (5, '2;"a;b"')], "sheet", False)
    [(3, '2,5+1'), (5, 'a;b')]
    """
    rows = _rows(lines[bool(lines) and lines[0][1].lower().startswith("sep=") :], name)
    for at, (number, cells) in enumerate(rows[:_TOP]):
        titles = [cell.lower() for cell in cells]
        if "label" in titles and sum(map(bool, titles)) > 1 and not may_have_labels:
            raise InputError(
                f"{name} is a table with labels, and not one sample a line; "
                "`patrec train` learns a grammar for each label"
            )
        if columns := [column for column, title in enumerate(titles) if title in _HEADINGS]:
            if at and sum(map(bool, titles)) == 1 and rows[at - 1][0] == number - 1:
                raise InputError(
                    f"{name}:{number}: `{cells[columns[0]]}` may be a heading or a sample; "
                    f"delete the rows above it, {_AS_TEXT}"
                )
            return _cells(rows[at + 1 :], columns[0], len(cells), name)
    columns = sorted({column for _, cells in rows for column, cell in enumerate(cells) if cell})
    if len(columns) > 1:
        raise InputError(f"{name} has several columns; head that of the samples `text`, {_AS_TEXT}")
    found = [(number, cells[columns[0]]) for number, cells in rows]
    if is_headed(found):
        raise InputError(
            f"{name}:{found[0][0]}: `{found[0][1]:.60}` looks like a heading; "
            f"put the heading `text` in the first row, {_AS_TEXT}"
        )
    return found


def _rows(lines: list[tuple[int, str]], name: str) -> list[_Row]:
    """Those with some content. A delimiter counts only if most rows have it, so `1,5` may be one cell."""
    is_list = bool(lines) and lines[0][1].strip(' "').lower() in _HEADINGS
    for delimiter in () if is_list else _DELIMITERS:
        rows = [_split(line, delimiter) for _, line in lines]
        if sum(len(row or ()) > 1 for row in rows) > len(rows) / 2:
            break
    else:
        rows = [_split(line, _NO_DELIMITER) if line.strip(_DELIMITERS + " ") else [] for _, line in lines]
    found = []
    for (number, _), row in zip(lines, rows, strict=True):
        if row is None:
            raise InputError(
                f"{name}:{number}: a quote here does not enclose a whole cell; mend it, {_AS_TEXT}"
            )
        if any(cells := [cell.strip() for cell in row]):
            found.append((number, cells))
    return found


def _split(line: str, delimiter: str) -> list[str] | None:
    try:
        return next(csv.reader([line.rstrip(" ")], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return None


def _cells(rows: list[_Row], column: int, width: int, name: str) -> list[tuple[int, str]]:
    for number, cells in rows:
        if any(cells[width:]):
            raise InputError(
                f"{name}:{number}: this row has more cells than the header; put quotes around each"
            )
    return [(number, cells[column]) for number, cells in rows if any(cells[column : column + 1])]


def is_headed(lines: list[tuple[int, str]]) -> bool:
    """Whether the first is a usual heading, or has far more characters of its own than any further down."""
    cells = [cell for _, cell in lines[:_MOST_COMPARED]]
    if cells and cells[0].strip().lower() in _HEADINGS:
        return True
    counts = Counter(letter for cell in cells for letter in set(cell))
    own = [sum(counts[letter] == 1 for letter in set(cell)) for cell in cells]
    return len(own) > _TOP and own[0] > 2 * max(1, *own[_TOP - 1 :])
