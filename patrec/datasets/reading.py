"""Choosing the reader for DATA."""

import os
import sys
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from patrec.datasets.arrays import read_npz
from patrec.datasets.competitions import abbadingo_examples
from patrec.datasets.compressed import read_table_text
from patrec.datasets.delimited import NoHeader, delimited_examples
from patrec.datasets.examples import Example
from patrec.datasets.folders import read_folder
from patrec.datasets.iam import read_cxl
from patrec.datasets.jsonl import jsonl_examples, jsonl_patterns
from patrec.datasets.rows import row_example
from patrec.patterns import FILE_SUFFIXES, SUFFIXES, read_patterns
from patrec_base import InputError, decode, read_text
from patrec_syntax.inputs.spelling import as_typed

_Item: TypeAlias = Example | tuple[Any, Any] | Mapping[str, Any]
Data: TypeAlias = str | os.PathLike[str] | Iterable[_Item] | Mapping[Any, Iterable[Any]]

_TABLES = {".jsonl": jsonl_examples, ".csv": delimited_examples, ".tsv": delimited_examples}
_OTHERS = {".npz": read_npz, ".cxl": read_cxl}


def read_examples(data: Data) -> list[Example]:
    """The examples at a path, in a list of `(pattern, label)` pairs, or in a dict of patterns by class.

    The path `-` is standard input. Raises InputError if there are none.
    """
    if isinstance(data, str | os.PathLike):
        examples, name = list(map(_composed, _read(Path(data)))), os.fspath(data)
    else:
        examples, name = _from_items(list(_items(data))), "the data"
    if not examples:
        raise InputError(f"there are no examples in {name}")
    return examples


def table_patterns(path: Path) -> list[Any] | None:
    """Those of a table, whose header and labels are no text to recognise. None if it is not named as one."""
    if (ending := _ending(path)) not in _TABLES:
        return None
    if ending == ".jsonl":
        return jsonl_patterns(read_table_text(path), path)
    try:
        return [example.pattern for example in delimited_examples(read_table_text(path), path)]
    except NoHeader:
        return read_patterns(path, as_text=True)


def _ending(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _read(path: Path) -> list[Example]:
    if path == Path("-"):
        return _by_content(decode(sys.stdin.buffer.read(), "standard input"), Path("<stdin>"))
    if not path.exists():
        raise InputError(f"there is no file or folder {path}")
    if path.is_dir():
        return read_folder(path)
    if reader := _OTHERS.get(path.suffix.lower()):
        return reader(path)
    if table := _TABLES.get(_ending(path)):
        return table(read_table_text(path), path)
    if not _is_binary(path):
        with suppress(NoHeader):
            return _by_content(read_text(path), path)
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f"{path} is a workbook; save its sheet as CSV")
    raise InputError(
        f"{path} is not a data set: give a folder, a table with a header, an Abbadingo file with labels, "
        f"or a file that ends in {', '.join([*_TABLES, *_OTHERS])}"
    )


def _is_binary(path: Path) -> bool:
    """By its start, since it may be a large archive. A pipe cannot be read twice, and is taken for text."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(512)
    return not start.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) and b"\0" in start


def _by_content(text: str, path: Path) -> list[Example]:
    if text.lstrip().startswith("{"):
        return jsonl_examples(text, path)
    return abbadingo_examples(text, path) or delimited_examples(text, path)


def _composed(example: Example) -> Example:
    """A label in a file is often a folder's name, or was copied from one."""
    return example if example.label.isascii() else replace(example, label=as_typed(example.label))


def _items(data: Any) -> Iterable[Any]:
    if not isinstance(data, Mapping):
        return _in_order(data) if isinstance(data, Iterable) else [None]
    return [(pattern, label) for label, patterns in data.items() for pattern in _in_order(patterns)]


def _in_order(patterns: Any) -> Iterable[Any]:
    if not isinstance(patterns, Iterable) or isinstance(patterns, str):
        raise InputError("in a dict of examples, each class has a list of patterns")
    # The order of a set of texts differs from run to run.
    return sorted(patterns, key=str) if isinstance(patterns, set | frozenset) else patterns


def _from_items(items: list[Any]) -> list[Example]:
    """Where most texts name files, all do, as `glob` gives them. The `text` of a row stays text."""
    examples = [_example(item, number) for number, item in enumerate(items)]
    texts = {
        number: one.pattern
        for number, one in enumerate(examples)
        if isinstance(one.pattern, str) and not isinstance(items[number], Mapping)
    }
    if sum(map(_names_file, texts.values())) > len(texts) / 2:
        for number, text in texts.items():
            examples[number] = replace(examples[number], pattern=Path(text))
    return examples


def _names_file(text: str) -> bool:
    ending = text[-10:].lower()
    return ending.endswith(FILE_SUFFIXES) or (ending.endswith(SUFFIXES) and os.path.isfile(text))  # noqa: PTH113


def _example(item: Any, number: int) -> Example:
    if isinstance(item, Mapping):
        return row_example(item, Path("row"), number)
    if isinstance(item, tuple | list) and len(item) == 2 and not isinstance(item[1], list | tuple):
        item = Example(*item)
    if not isinstance(item, Example):
        raise InputError(
            "data is a path, a dict of patterns by class, or a list of rows, Examples or "
            "(pattern, label) pairs, such as zip(patterns, labels)"
        )
    return item if item.name else replace(item, name=f"example {number}")
