"""The kinds of pattern, and opening a file of any of them."""

import json
import os
from pathlib import Path
from typing import Any, Literal

from lark import Tree

from patrec.ink import Ink, as_ink
from patrec_base import InputError, read_text
from patrec_syntax import Lattice
from patrec_syntax.graphs.files import SUFFIXES as GRAPH_SUFFIXES
from patrec_syntax.inference.samples import is_graph
from patrec_syntax.inputs.files import read_entries
from patrec_syntax.inputs.trees import FlatTree

Kind = Literal["string", "tree", "graph", "ink", "image"]

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".heic", ".pgm", ".pbm")
TEXT_SUFFIXES = (".txt", ".tree", ".trees")
SUFFIXES = (*TEXT_SUFFIXES, *GRAPH_SUFFIXES, ".inkml", ".hocr")
"""Of the files that hold a pattern other than an image."""


class Unreadable(InputError):
    """A sound input in which there is nothing to recognise, such as a blank page. The message says why."""


def kind_of(x: Any) -> Kind:
    """The kind of an opened pattern. Text counts as a string, though a tree grammar reads it as a tree."""
    if isinstance(x, str | Lattice):
        return "string"
    if isinstance(x, list | tuple):
        return "string" if all(isinstance(item, str) or hasattr(item, "denominator") for item in x) else "ink"
    if isinstance(x, Ink | dict):
        return "ink"
    if isinstance(x, Tree | FlatTree):
        return "tree"
    return "graph" if is_graph(x) else "image"


def opened(x: Any) -> Any:
    """The pattern in a file, if `x` is a path, and otherwise `x`. An image stays a path."""
    if not isinstance(x, os.PathLike):
        return x
    first, *others = read_patterns(Path(x)) or [""]
    if others:
        raise InputError(f"{os.fspath(x)} holds {len(others) + 1} patterns, where one was expected")
    return first


def read_patterns(path: Path, as_text: bool = False) -> list[Any]:
    """The patterns in a file. One of no known ending is an image, or with `as_text` one pattern a line."""
    suffix = path.suffix.lower()
    if suffix == ".inkml":
        from patrec.ink.inkml import read_inkml

        return [read_inkml(path)]
    if suffix == ".hocr":
        from patrec.ocr.hocr import read_hocr

        return [read_hocr(path)]
    if suffix == ".json" and (ink := _ink_in(path)) is not None:
        return [ink]
    if suffix in SUFFIXES or (as_text and suffix not in IMAGE_SUFFIXES):
        return [entry.pattern for entry in read_entries(path)]
    return [path]


def _ink_in(path: Path) -> Ink | None:
    """None if the JSON is a graph's."""
    try:
        value = json.loads(read_text(path))
        first = value[0] if isinstance(value, list) and value else value
        return None if isinstance(first, dict) and "nodes" in first else as_ink(value)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} holds neither ink nor a graph as JSON: {error}") from None
