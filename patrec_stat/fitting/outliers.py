"""Finding the few wild rows, such as a sensor's fill value, beside which all others would look the same."""

import numpy as np

from patrec_stat.arrays import Floats, Ints, Mask

_FEWEST_ROWS = 20
_ROWS_FOR_RANGE = 2000
_TAIL = 0.01
_CLUSTER_ROWS, _CLUSTER_SHARE = 3, 0.05


def wild_rows(X: Floats, y: Ints, reach: float) -> Mask:
    """Those that lie far out, unless they are a cluster of their class, or half of it."""
    if len(X) < _FEWEST_ROWS or reach == np.inf or X.dtype.kind != "f":
        return np.zeros(len(X), bool)
    is_far = _far_rows(X, reach)
    far, sizes = np.bincount(y, is_far), np.bincount(y)
    is_chance: Mask = far < np.minimum(np.maximum(_CLUSTER_SHARE * sizes, _CLUSTER_ROWS), sizes / 2)
    return is_far & is_chance[y]


def _far_rows(X: Floats, reach: float) -> Mask:
    """Those that lie outside the others by over `reach` times the widest feature's usual range."""
    sample = np.sort(np.nan_to_num(X[:: -(-len(X) // _ROWS_FOR_RANGE)]), axis=0)
    tail = 1 + int(_TAIL * len(sample))
    low, high = sample[[tail, ~tail]].astype(np.float64)
    # A sparse feature has no usual range, and its rare values are all that it tells.
    margin = np.where(low < high, reach * (high - low).max(), np.inf)
    low, high = low - margin, high + margin
    suspects = (np.fmin.reduce(X) < low) | (np.fmax.reduce(X) > high)
    is_far: Mask = ((X[:, suspects] < low[suspects]) | (X[:, suspects] > high[suspects])).any(axis=1)
    return is_far
