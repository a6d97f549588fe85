"""The `.cxl` lists of the IAM graph database: GXL files, each with its class."""

from pathlib import Path

from patrec.datasets.examples import Example
from patrec.datasets.paths import as_on_disk
from patrec_base import InputError


def read_cxl(path: Path) -> list[Example]:
    """Each pattern is the path of a graph file."""
    from patrec_syntax.graphs.files.gxl import read_list

    examples = []
    for file, label in read_list(path):
        if label is None:
            raise InputError(f"{path} gives no class for {file.name}")
        examples.append(Example(as_on_disk(file), label, str(file)))
    return examples
