"""One labelled pattern."""

from collections.abc import Mapping, Sized
from dataclasses import dataclass, field
from math import isnan, isqrt
from typing import Any

import numpy as np

from patrec_base import InputError

EXAMPLE_BYTES = 500
"""About what an example takes in memory, beside its pattern."""


@dataclass(frozen=True, eq=False)
class Example:
    """`pattern` is a file's Path, or any pattern that `recognize` takes. `name` identifies it in output.

    A label that is empty, None or NaN marks a pattern that has no right reading. A number as a label becomes
    its text, and a flat row of numbers becomes a square image.
    """

    pattern: Any
    label: str
    name: str = ""
    extras: Mapping[str, Any] = field(default_factory=dict)
    """Beside ink, `symbols` gives each symbol's strokes, and `tree` the components."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", _as_text(self.label))
        if isinstance(row := self.pattern, np.ndarray) and row.ndim == 1 and row.dtype.kind in "buif":
            side = isqrt(len(row))
            if side * side == len(row):
                object.__setattr__(self, "pattern", row.reshape(side, side))


def _as_text(label: Any) -> str:
    if getattr(label, "shape", None) in ((), (1,)):
        label = label.item()
    if isinstance(label, bytes):
        return label.decode(errors="replace")
    if not isinstance(label, str) and (isinstance(label, Sized) or hasattr(label, "__array_interface__")):
        raise InputError(f"a label is text or a number, not {type(label).__name__}; it follows its pattern")
    if isinstance(label, float) and label.is_integer():
        return str(int(label))
    return "" if label is None or (isinstance(label, float) and isnan(label)) else str(label)
