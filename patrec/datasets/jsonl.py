"""Tables of labels as JSON Lines. Outside ink and graphs, a value stays the text that it was."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from patrec.datasets.examples import Example
from patrec.datasets.rows import as_key, row_example
from patrec_base import InputError


def jsonl_examples(text: str, path: Path) -> list[Example]:
    """One example for each line that is not blank."""
    return [row_example(row, path, number) for number, row in _rows(text, path)]


def jsonl_patterns(text: str, path: Path) -> list[Any]:
    """The rows need no labels."""
    return [row_example(row | {"label": None}, path, number).pattern for number, row in _rows(text, path)]


def _rows(text: str, path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    # Files that were joined keep a byte-order mark each.
    lines = enumerate((line.lstrip("\ufeff") for line in text.split("\n")), 1)
    return ((number, _row(line, path, number)) for number, line in lines if line.strip())


def _row(line: str, path: Path, number: int) -> dict[str, Any]:
    try:
        row = _keyed(json.loads(line, parse_int=str, parse_float=str))
        if "strokes" in row or "nodes" in row:
            numeric = _keyed(json.loads(line))
            row |= {key: numeric[key] for key in numeric if key not in ("label", "file", "text")}
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}:{number}: this line is not JSON of one example: {error}") from error
    if isinstance(row.get("label"), bool):
        row["label"] = json.dumps(row["label"])
    return row


def _keyed(row: Any) -> dict[str, Any]:
    if not isinstance(row, dict):
        raise ValueError('it must be an object like {"file": "a.png", "label": "1"}')
    return {as_key(key): value for key, value in row.items()}
