"""Tables of labels as a spreadsheet saves them. Every value stays the text that it was."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from patrec.datasets.examples import Example
from patrec.datasets.rows import PATTERN_KEYS, as_key, row_example
from patrec_base import InputError

DELIMITERS = ",;\t|"
_PADDING = re.compile(r'(?<=") +(?=[,;\t|]|$)')


class NoHeader(InputError):
    """The text is no table of labels, though it may be a list of samples."""


def delimited_examples(text: str, path: Path) -> list[Example]:
    """One example for each row under the header, which shows the delimiter. A title may stand above it."""
    lines = io.StringIO(text).readlines()
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    try:
        start, delimiter = _find_header(lines, path)
        return [
            row_example(row, path, start + number)
            for number, row in _rows(lines[start:], delimiter, path, start)
        ]
    except csv.Error as error:
        raise InputError(f"{path} is not a well-formed table: {error}") from error


def _find_header(lines: list[str], path: Path) -> tuple[int, str]:
    """A title may look like a header, so of several that stand together it is the last."""
    found = None
    for start, line in enumerate(lines):
        if delimiter := _header_delimiter(line):
            found = start, delimiter
        elif found and line.strip(DELIMITERS + ' "\n'):
            break
    if found is None:
        first = next((f"; its first row is {line.strip()!r:.80}" for line in lines if line.strip()), "")
        columns = "`, `".join(PATTERN_KEYS)
        raise NoHeader(f"{path} has no header with a column `label` and one of `{columns}`{first}")
    return found


def _header_delimiter(line: str) -> str | None:
    for delimiter in DELIMITERS if "label" in line.lower() else "":
        keys = set(map(as_key, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))))
        if "label" in keys and keys.intersection(PATTERN_KEYS):
            return delimiter
    return None


def _stray_quote(lines: list[str], delimiter: str) -> int | None:
    """The first line whose quote opens no well-formed cell, and could swallow the rows after it."""
    unpadded = (_PADDING.sub("", line) for line in lines)
    table, done = csv.reader(unpadded, delimiter=delimiter, skipinitialspace=True, strict=True), 0
    with suppress(csv.Error):
        for row in table:
            if delimiter == "\t" and any("\n" in cell and "\t" in cell for cell in row):
                break
            done = table.line_num
    return done + 1 if done < len(lines) else None


def _rows(lines: list[str], delimiter: str, path: Path, start: int) -> Iterator[tuple[int, dict[str, str]]]:
    if (stray := _stray_quote(lines, delimiter)) and delimiter != "\t":
        raise InputError(
            f"{path}:{start + stray}: a quote here does not enclose a whole cell; "
            'put quotes around the cell, and write each quote inside it as ""'
        )
    # Spreadsheets quote cells between tabs, but programs seldom do.
    table = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, quotechar=None if stray else '"')
    keys = [as_key(name) for name in next(table)]
    for key in ("label", *PATTERN_KEYS):
        if keys.count(key) > 1:
            raise InputError(f"{path}:{start + 1}: two columns are named {key}; rename one")
    for row in table:
        cells = [cell.strip().lstrip("\ufeff") for cell in row]
        # Dropping the rest would turn the label 1,5 into 1.
        if any(cells[len(keys) :]):
            raise InputError(
                f"{path}:{start + table.line_num}: this row has more cells than the header; "
                f"put quotes around a value that holds {delimiter!r}"
            )
        if any(cells) and list(map(as_key, cells)) != keys:
            yield table.line_num, dict(zip(keys, cells, strict=False))
