"""Tables of scores and their alphabets, as detectors and their frameworks hand them over."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from patrec_base import Array, InputError

LARGEST = 1e100
"""No sum of logs this size overflows. A lower log, or a higher cost, is a stand-in for "impossible"."""


def as_numbers(scores: Any) -> Array:
    """Floats, of single precision if they came with no more. A tensor may be on any device."""
    try:
        if hasattr(scores, "detach"):
            scores = scores.detach().cpu()
            scores = scores.float() if "bfloat16" in str(getattr(scores, "dtype", "")) else scores
        values = np.asarray(scores)
        if values.dtype.kind in "USc":
            raise TypeError(
                "they are complex"
                if values.dtype.kind == "c"
                else "they are text; the alphabet comes after them"
            )
        if values.dtype.kind == "O":
            values = np.array([float(value) for value in values.flat]).reshape(values.shape)
        is_narrow = values.dtype.kind == "f" and values.itemsize <= 4
        values = values.astype(np.float32 if is_narrow else np.float64, casting="same_kind", copy=False)
        return values if values.ndim else values.reshape(1)
    except (TypeError, ValueError, OverflowError, RuntimeError) as fault:
        raise InputError(f"the scores are not a table of numbers: {fault}") from None


def require_finite(highest: Array) -> None:
    if not float(highest.max(initial=0)) < LARGEST:
        raise InputError("the scores hold NaN, infinity or a number too large to add up")


def is_row(symbols: object) -> bool:
    """Whether this can be symbols in an order."""
    if type(symbols) in (list, tuple, str):  # The usual kinds need none of the slow tests.
        return True
    is_other = isinstance(symbols, Mapping | bytes | bytearray | set | frozenset)
    return isinstance(symbols, Iterable) and not is_other and getattr(symbols, "ndim", 1) == 1


def in_order(alphabet: Iterable[object]) -> Iterable[object]:
    """The names of a table's columns."""
    if not is_row(alphabet):
        raise InputError(
            f"the alphabet lists the columns' symbols in order; this {type(alphabet).__name__} does not"
        )
    return alphabet


def as_text(symbol: object) -> str:
    """TensorFlow and HDF5 give their strings as bytes."""
    return symbol.decode(errors="replace") if isinstance(symbol, bytes) else str(symbol)
