"""Tables of labels, as JSON Lines or as a spreadsheet saves them. Every value stays the text that it was."""

import csv
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from numbers import Real
from pathlib import Path
from typing import Any

from patrec.datasets.examples import Example
from patrec.ink import as_ink
from patrec_base import InputError, decode, read_text
from patrec_syntax.inputs.trees import as_tree

_PATTERN_KEYS = ("file", "strokes", "text", "tree")
_EXTRA_KEYS = ("symbols", "tree", "stroke_types", "writer")
DELIMITERS = ",;\t|"
_PADDING = re.compile(r'(?<=") +(?=[,;\t|]|$)')


def read_jsonl(path: Path) -> list[Example]:
    """One example for each line that is not blank. The file may be compressed with gzip."""
    lines = enumerate(decode(_unzipped(path), str(path)).split("\n"), 1)
    return [row_example(_object(line, path, number), path, number) for number, line in lines if line.strip()]


def read_delimited(path: Path) -> list[Example]:
    """One example for each row under the header, which shows the delimiter. A title may stand above it."""
    lines = io.StringIO(text := read_text(path)).readlines()
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    try:
        start, delimiter = _find_header(lines, path)
        return [
            row_example(row, path, start + number)
            for number, row in _rows(lines[start:], delimiter, path, start)
        ]
    except csv.Error as error:
        raise InputError(f"{path} is not a well-formed table: {error}") from error


def _unzipped(path: Path) -> bytes:
    data = path.read_bytes()
    try:
        return gzip.decompress(data) if path.suffix.lower() == ".gz" else data
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a whole gzip file: {error}") from error


def _object(line: str, path: Path, number: int) -> dict[str, Any]:
    try:
        row = json.loads(line, parse_int=str, parse_float=str)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path}:{number}: this line is not JSON: {error}") from error
    if not isinstance(row, dict):
        raise InputError(f'{path}:{number}: a line must be an object like {{"file": "a.png", "label": "1"}}')
    keyed = {_key(key): value for key, value in row.items()}
    if "strokes" in keyed or "nodes" in keyed:  # Only in ink and graphs are numbers numbers.
        numeric = {_key(key): value for key, value in json.loads(line).items()}
        keyed |= {key: numeric[key] for key in numeric if key not in ("label", "file", "text")}
    return keyed


def _key(name: str) -> str:
    return name.strip().lower()


def _find_header(lines: list[str], path: Path) -> tuple[int, str]:
    for start, line in enumerate(lines):
        for delimiter in DELIMITERS:
            keys = set(map(_key, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))))
            if "label" in keys and keys.intersection(_PATTERN_KEYS):
                return start, delimiter
    raise InputError(f"{path} has no header row with the columns label and one of {', '.join(_PATTERN_KEYS)}")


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
    keys = [_key(name) for name in next(table)]
    for row in table:
        cells = [cell.strip() for cell in row]
        # Dropping the rest would turn the label 1,5 into 1.
        if any(cells[len(keys) :]):
            raise InputError(
                f"{path}:{start + table.line_num}: this row has more cells than the header; "
                f"put quotes around a value that holds {delimiter!r}"
            )
        if any(cells) and list(map(_key, cells)) != keys:
            yield table.line_num, dict(zip(keys, cells, strict=False))


def row_example(row: Mapping[str, Any], path: Path, number: int) -> Example:
    """A `file` is relative to the folder of `path`, which with `number` also names the row."""
    if "label" not in row or not isinstance(row["label"], str | Real | None):
        raise InputError(f"{path}:{number}: this row needs a label, which is text or a number")
    label: Any = row["label"]
    file = row.get("file")
    if file and isinstance(file, str):
        return Example(path.parent / file.strip().replace("\\", "/"), label, file)
    try:
        pattern = _pattern(row)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}:{number}: {error}") from None
    extras = {key: row[key] for key in _EXTRA_KEYS if row.get(key)} if row.get("strokes") else {}
    return Example(pattern, label, f"{path.name}:{number}", extras)


def _pattern(row: Mapping[str, Any]) -> Any:
    strokes, text, tree = row.get("strokes"), row.get("text"), row.get("tree")
    if strokes or strokes == []:
        return as_ink(json.loads(strokes) if isinstance(strokes, str) else strokes)
    if isinstance(row.get("nodes"), list):
        from patrec_syntax.graphs.files.node_link import from_node_link

        return from_node_link(dict(row))
    if tree and not text:
        return as_tree(tree)
    if isinstance(text, str) or (isinstance(text, list) and all(isinstance(item, str) for item in text)):
        return "" if text == "ε" else text
    raise InputError(f"this row needs a pattern: one of {', '.join(_PATTERN_KEYS)}")
