"""Choosing the reader for DATA."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeAlias

from patrec.datasets.arrays import read_npz
from patrec.datasets.examples import Example
from patrec.datasets.folders import read_folder
from patrec.datasets.tables import read_delimited, read_jsonl
from patrec_base import InputError

Data: TypeAlias = str | os.PathLike[str] | Iterable[Example]

_READERS: dict[str, Callable[[Path], list[Example]]] = {
    ".jsonl": read_jsonl,
    ".jsonl.gz": read_jsonl,
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".npz": read_npz,
}


def read_examples(data: Data) -> list[Example]:
    """The examples in a folder of classes, a table or an `.npz` file. Raises InputError if there are none."""
    if isinstance(data, str | os.PathLike):
        examples, name = _read(Path(data)), os.fspath(data)
    else:
        examples, name = list(data), "the data"
    if not all(isinstance(example, Example) for example in examples):
        raise InputError("data is a path, or a list of patrec.datasets.Example")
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
    raise InputError(f"{path} is not a data set: give a folder, or a file that ends in {', '.join(_READERS)}")
