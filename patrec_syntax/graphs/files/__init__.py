"""Reading graphs from GraphML, GXL, `.cxl` lists, GML and node-link JSON.

networkx is imported only when a file is read, so `SUFFIXES` is cheap to ask for.
"""

import os
from importlib import import_module
from pathlib import Path
from typing import Any

from patrec_base import InputError

_READERS = {
    ".graphml": ("graphml", "read_graphml"),
    ".gxl": ("gxl", "read_gxl"),
    ".cxl": ("gxl", "read_listed"),
    ".gml": ("gml", "read_gml"),
    ".json": ("node_link", "read_json"),
    ".jsonl": ("node_link", "read_json_lines"),
}
SUFFIXES = tuple(_READERS)
"""In lower case. A file's own may be in any case."""


def read_graphs(path: str | os.PathLike[str]) -> list[Any]:
    """The graphs in a file, in order. Each is of the simplest networkx class that holds it.

    Raises:
        InputError: the file is damaged, holds no graph, or has an edge that no networkx class can hold.
    """
    file = Path(path)
    if file.suffix.lower() not in _READERS:
        raise InputError(f"{file} is not a graph file: its name should end in one of {', '.join(SUFFIXES)}")
    if file.is_file() and not file.stat().st_size:
        raise InputError(f"{file} is empty")
    module, function = _READERS[file.suffix.lower()]
    reader = getattr(import_module(f"{__name__}.{module}"), function)
    try:
        graphs = list(reader(file))
    except RecursionError:
        raise InputError(f"{file} is nested too deeply") from None
    if not graphs:
        raise InputError(f"{file} holds no graph")
    return graphs


def read_graph(path: str | os.PathLike[str]) -> Any:
    """The only graph in a file."""
    graphs = read_graphs(path)
    if len(graphs) > 1:
        raise InputError(f"{os.fspath(path)} holds {len(graphs)} graphs, where one was expected")
    return graphs[0]


def as_graph(x: Any) -> Any:
    """A networkx graph, from itself, from the path of a graph file, or from its text."""
    if isinstance(x, os.PathLike) or (isinstance(x, str) and x.lower().endswith(SUFFIXES)):
        return read_graph(x)
    if isinstance(x, str):
        from patrec_syntax.graphs import text

        return text.read_graph(x)
    if not hasattr(x, "is_multigraph"):
        raise InputError(
            f"expected a networkx graph, a graph file or a graph's text, and not {type(x).__name__}"
        )
    return x
