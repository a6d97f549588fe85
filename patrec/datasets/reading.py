"""Choosing the reader for DATA."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from patrec.datasets.arrays import read_npz
from patrec.datasets.competitions import read_abbadingo
from patrec.datasets.delimited import read_delimited
from patrec.datasets.examples import Example
from patrec.datasets.folders import read_folder
from patrec.datasets.iam import read_cxl
from patrec.datasets.jsonl import read_jsonl
from patrec.datasets.rows import row_example
from patrec_base import InputError

_Item: TypeAlias = Example | tuple[Any, Any] | Mapping[str, Any]
Data: TypeAlias = str | os.PathLike[str] | Iterable[_Item] | Mapping[Any, Iterable[Any]]

_READERS: dict[str, Callable[[Path], list[Example]]] = {
    ".jsonl": read_jsonl,
    ".jsonl.gz": read_jsonl,
    ".csv": read_delimited,
    ".csv.gz": read_delimited,
    ".tsv": read_delimited,
    ".tsv.gz": read_delimited,
    ".npz": read_npz,
    ".cxl": read_cxl,
}


def read_examples(data: Data) -> list[Example]:
    """The examples at a path, in a list of `(pattern, label)` pairs, or in a dict of patterns by class.

    Raises InputError if there are none.
    """
    if isinstance(data, str | os.PathLike):
        examples, name = _read(Path(data)), os.fspath(data)
    else:
        examples, name = [_example(item, number) for number, item in enumerate(_items(data))], "the data"
    if not examples:
        raise InputError(f"there are no examples in {name}")
    return examples


def _read(path: Path) -> list[Example]:
    if not path.exists():
        raise InputError(f"there is no file or folder {path}")
    if path.is_dir():
        return read_folder(path)
    for ending, reader in _READERS.items():
        if path.name.lower().endswith(ending):
            return reader(path)
    if examples := read_abbadingo(path):
        return examples
    if path.suffix.lower() == ".txt":  # As Excel names its tables with tabs.
        return read_delimited(path)
    raise InputError(
        f"{path} is not a data set: give a folder, an Abbadingo file with labels, "
        f"or a file that ends in {', '.join(_READERS)}"
    )


def _items(data: Any) -> Iterable[Any]:
    if not isinstance(data, Mapping):
        return _in_order(data) if isinstance(data, Iterable) else [None]
    return [(pattern, label) for label, patterns in data.items() for pattern in _in_order(patterns)]


def _in_order(patterns: Any) -> Iterable[Any]:
    if not isinstance(patterns, Iterable) or isinstance(patterns, str):
        raise InputError("in a dict of examples, each class has a list of patterns")
    # The order of a set of texts differs from run to run.
    return sorted(patterns, key=str) if isinstance(patterns, set | frozenset) else patterns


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
