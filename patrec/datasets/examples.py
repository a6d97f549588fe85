"""One labelled pattern, and how the label of a line is cut into symbols."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import isqrt
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Example:
    """`pattern` is an image's path, an array or a text. `name` identifies the example in output.

    An empty label marks a pattern that has no right reading. A number as a label becomes its text, and a
    flat row of numbers becomes a square image.
    """

    pattern: Path | NDArray[Any] | str
    label: str
    name: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", _as_text(self.label))
        if isinstance(row := self.pattern, np.ndarray) and row.ndim == 1 and row.dtype.kind in "buif":
            side = isqrt(len(row))
            if side * side == len(row):
                object.__setattr__(self, "pattern", row.reshape(side, side))


def _as_text(label: Any) -> str:
    if isinstance(label, np.generic):
        label = label.item()
    if isinstance(label, bytes):
        return label.decode(errors="replace")
    if isinstance(label, float) and label.is_integer():
        return str(int(label))
    return "" if label is None else str(label)


def label_symbols(labels: Iterable[str]) -> list[tuple[str, ...]]:
    """Cut the labels of lines: all at spaces if any has one, and otherwise by character.

    >>> label_symbols(["12", "3"])
    [('1', '2'), ('3',)]
    >>> label_symbols(["sin 1", "12"])
    [('sin', '1'), ('12',)]
    """
    words = [label.split() for label in labels]
    spaced = any(len(parts) > 1 for parts in words)
    return [tuple(parts if spaced else "".join(parts)) for parts in words]
