"""Names for the kinds of array that this package passes around, and small operations on their rows."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]


def in_chunks(function: Callable[[Floats], Floats], rows: Floats, size: int) -> Floats:
    """Apply a function to `size` rows at a time, so that what it makes on the way stays in the cache."""
    size = max(size, 1)
    if len(rows) <= size:
        return function(rows)
    return np.concatenate([function(rows[start : start + size]) for start in range(0, len(rows), size)])


def log_softmax(scores: Floats) -> Floats:
    """Shift each row of logarithms so that its probabilities sum to 1."""
    shifted: Floats = scores - scores.max(axis=1, keepdims=True)
    shifted -= np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return shifted


def squared_norms(rows: Floats) -> Floats:
    """The squared length of each vector along the last axis."""
    norms: Floats = np.vecdot(rows, rows)
    return norms


def spread(rows: Floats) -> Floats:
    """Each column's standard deviation, or 1 for a constant column, so that it is safe to divide by."""
    deviations = rows.std(axis=0)
    return np.where(deviations > 1e-10 * np.abs(rows).max(axis=0, initial=0), deviations, 1.0)
