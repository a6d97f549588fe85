"""The example in one row of a table, whatever the table's format."""

import json
import re
from collections.abc import Mapping
from numbers import Real
from pathlib import Path, PurePath
from typing import Any

from patrec.datasets.examples import Example
from patrec.datasets.paths import as_on_disk
from patrec.ink import as_ink
from patrec_base import InputError
from patrec_syntax.inputs.trees import as_tree

PATTERN_KEYS = ("file", "strokes", "text", "tree")
_EXTRA_KEYS = ("symbols", "tree", "stroke_types", "writer")
_UNNAMEABLE = re.compile(r"[\0\ud800-\udc7f\udd00-\udfff]")
"""The surrogates that are left stand for the bytes of a name that is not UTF-8."""


def as_key(name: str) -> str:
    """A column's name or a key, however it was typed."""
    return name.strip().lower()


def row_example(row: Mapping[str, Any], path: Path, number: int) -> Example:
    """A `file` is relative to the folder of `path`, which with `number` also names the row."""
    if "label" not in row or not isinstance(row["label"], str | Real | None):
        raise InputError(f"{path}:{number}: this row needs a label, which is text or a number")
    label: Any = row["label"]
    file = row.get("file")
    if file and isinstance(file, str | PurePath):
        file = str(file)
        if _UNNAMEABLE.search(file):
            raise InputError(f"{path}:{number}: {file!r:.80} cannot be the name of a file")
        return Example(as_on_disk(path.parent / file.strip().replace("\\", "/")), label, file)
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
    raise InputError(f"this row needs a pattern: one of {', '.join(PATTERN_KEYS)}")
