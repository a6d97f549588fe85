"""The `.cxl` lists of the IAM graph database: GXL files, each with its class."""

import os
from pathlib import Path

from patrec.datasets.examples import Example
from patrec_base import InputError


def read_cxl(path: str | os.PathLike[str]) -> list[Example]:
    """Each pattern is the path of a graph file."""
    from patrec_syntax.graphs.files.gxl import read_list

    examples = []
    for file, label in read_list(Path(path)):
        if label is None:
            raise InputError(f"{os.fspath(path)} gives no class for {file.name}")
        examples.append(Example(file, label, str(file)))
    return examples
