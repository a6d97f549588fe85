"""The kinds of pattern, and opening a file of any of them."""

import json
import os
from pathlib import Path
from typing import Any, Literal

import numpy as np
from lark import Tree

from patrec.ink import Ink, as_ink
from patrec_base import Array, InputError, read_text
from patrec_syntax import Lattice
from patrec_syntax.graphs.files import SUFFIXES as GRAPH_SUFFIXES
from patrec_syntax.inference.samples import is_graph
from patrec_syntax.inputs.files import read_entries
from patrec_syntax.inputs.trees import FlatTree

Kind = Literal["string", "tree", "graph", "ink", "image"]

_COMMON = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".heic", ".avif")
IMAGE_SUFFIXES = (*_COMMON, ".jp2", ".pbm", ".pgm", ".ppm", ".tga")
TEXT_SUFFIXES = (".txt", ".tree", ".trees")
_HOCR_SUFFIXES = (".hocr", ".html", ".xhtml")
SUFFIXES = (*TEXT_SUFFIXES, *GRAPH_SUFFIXES, ".inkml", *_HOCR_SUFFIXES)
"""Of the files that hold a pattern other than an image."""
FILE_SUFFIXES = (*IMAGE_SUFFIXES, ".inkml", ".hocr", ".graphml", ".gxl")
"""A `str` that ends so is meant as a path, even if there is no such file."""

_LEAST_ROWS = 16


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
    if isinstance(x, np.ndarray) and _holds_points(x):
        return "ink"
    return "graph" if is_graph(x) else "image"


def _holds_points(x: Array) -> bool:
    """One stroke, or strokes of one length. Grey with alpha has such a shape too, but not such values."""
    if x.ndim not in (2, 3) or x.shape[-1] != 2 or x.dtype.kind not in "if":
        return False
    return x.ndim == 2 or len(x) < _LEAST_ROWS or not ((x >= 0) & (x <= 1)).all()


def given_ink(x: Any) -> Ink:
    """For a model that takes nothing else. `x` may be a path."""
    x = opened(x)
    is_points = isinstance(x, np.ndarray) and x.shape[-1:] in ((2,), (3,)) and x.dtype != np.uint8
    if kind_of(x) == "image" and not is_points:
        raise InputError("this model was trained on pen strokes, and cannot read an image")
    return as_ink(x)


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
    if suffix in _HOCR_SUFFIXES:
        from patrec.ocr.hocr import read_hocr

        return [read_hocr(path)]
    if suffix == ".json" and (ink := _ink_in(path)) is not None:
        return [ink]
    if suffix in SUFFIXES or (as_text and suffix not in IMAGE_SUFFIXES):
        return [entry.pattern for entry in read_entries(path)]
    return [path]


def _ink_in(path: Path) -> Ink | None:
    """None if the JSON is a graph's."""
    text = read_text(path)
    try:
        value = json.loads(text)
        first = value[0] if isinstance(value, list) and value else value
        return None if isinstance(first, dict) and "nodes" in first else as_ink(value)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} holds neither ink nor a graph as JSON: {error}") from None
