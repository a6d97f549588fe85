"""Names for the kinds of array that this package passes around, and small operations on their rows."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]

# One zero would kill a parse. This floor survives a cast to float32.
FLOOR = 1e-30
_LOG_FLOOR = np.array(np.log(FLOOR))
PRODUCTS_IN_CALL = 2**27
"""What a kernel may do before it returns to Python."""
_FEW_NUMBERS = 128
_FEW_FEATURES = 8


def in_chunks(function: Callable[[Floats], Floats], rows: Floats, size: int) -> Floats:
    """Apply a function to `size` rows at a time, so that what it makes on the way stays in the cache."""
    if len(rows) <= (size or 1):
        return function(rows)
    return np.concatenate([function(rows[part]) for part in slices(len(rows), size)])


def slices(count: int, size: int) -> list[slice]:
    """Consecutive parts of `count` items, of `size` each or at least one. Between them Ctrl-C is heard."""
    size = size or 1
    return [slice(start, start + size) for start in range(0, count, size)]


def log_softmax(scores: Floats) -> Floats:
    """Shift each row of logarithms so that its probabilities sum to 1."""
    shifted: Floats = scores - scores.max(axis=1, keepdims=True)
    shifted -= np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return shifted


def softmax(scores: Floats) -> Floats:
    """The probabilities that rows of logarithms stand for, in double precision and raised to the floor."""
    if scores.size <= _FEW_NUMBERS:
        # Here the time goes on calling NumPy, and this way makes the fewest calls.
        logs = scores.astype(np.float64)
        logs -= np.logaddexp.reduce(logs, axis=1, keepdims=True)
        shares: Floats = np.exp(np.maximum(logs, _LOG_FLOOR))
        return shares
    if scores.shape[1] == 2:
        # Two classes need one exponential a row.
        odds = np.subtract(scores[:, 1], scores[:, 0], dtype=np.float64)
        np.exp(odds.clip(_LOG_FLOOR, -_LOG_FLOOR, out=odds), out=odds)
        first = 1 / (1 + odds)
        return np.array([first, first * odds]).T
    # NumPy reduces along short rows slowly, and across long ones fast.
    columns = np.array(scores.T, dtype=np.float64, order="C")
    columns -= columns.max(axis=0)
    np.exp(np.maximum(columns, _LOG_FLOOR, out=columns), out=columns)
    columns /= columns.sum(axis=0)
    return columns.T


def typical_gap(scores: Floats) -> float:
    """The mean lead of each row's largest score over its second, or 1 if there is never any."""
    return float(np.diff(np.sort(scores, axis=1)[:, -2:]).mean()) or 1.0


def squared_norms(rows: Floats) -> Floats:
    """The squared length of each vector along the last axis."""
    norms: Floats = np.vecdot(rows, rows)
    return norms


def squared_distances(rows: Floats, points: Floats) -> Floats:
    """From each row to each point (rows × points). Centre both first, or the rounding may swamp them."""
    distances: Floats = rows @ (-2 * points.T)
    distances += squared_norms(points)
    distances += squared_norms(rows)[:, None]
    return np.maximum(distances, 0, out=distances)


def with_ones(rows: Floats) -> Floats:
    """Augmented rows: a last column of ones lets a plane's offset be one more weight."""
    return np.concatenate([rows, np.ones((len(rows), 1), rows.dtype)], axis=1)


def spread(rows: Floats) -> Floats:
    """Each column's standard deviation, or 1 for a constant column, so that it is safe to divide by."""
    deviations = rows.std(axis=0)
    return np.where(deviations > 1e-10 * np.abs(rows).max(axis=0, initial=0), deviations, 1.0)


def principal_axes(rows: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues of the rows' second moments about 0, largest first, and their eigenvectors as columns."""
    if len(rows) < rows.shape[1]:
        _, singular, axes = np.linalg.svd(rows, full_matrices=False)
        return singular**2 / len(rows), axes.T
    values, axes = np.linalg.eigh(rows.T @ rows / len(rows))
    return np.maximum(values[::-1], 0), axes[:, ::-1]


def precision(features: int) -> type[np.floating[Any]]:
    """The type for a large model's arrays. Single precision doubles the speed, unless features are few."""
    return np.float64 if features <= _FEW_FEATURES else np.float32
