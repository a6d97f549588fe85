"""Finding the few wild rows, such as a sensor's fill value, beside which all others would look the same."""

import numpy as np

from patrec_stat.arrays import Floats, Ints, Mask

_FEWEST_ROWS = 20
_ROWS_FOR_RANGE = 2000
_TAIL = 0.01


def wild_rows(X: Floats, y: Ints, reach: float) -> Mask:
    """Those that lie outside the others by over `reach` times the widest feature's usual range.

    Where they are half of a class or more, they are what the class is like, and are not wild.
    """
    is_wild = np.zeros(len(X), bool)
    if len(X) < _FEWEST_ROWS or reach == np.inf or X.dtype.kind != "f":
        return is_wild
    sample = np.sort(np.nan_to_num(X[:: -(-len(X) // _ROWS_FOR_RANGE)]), axis=0)
    tail = 1 + int(_TAIL * len(sample))
    low, high = sample[[tail, ~tail]].astype(np.float64)
    if margin := reach * (high - low).max():
        for feature in np.flatnonzero(
            (np.fmin.reduce(X) < low - margin) | (np.fmax.reduce(X) > high + margin)
        ):
            is_wild |= (X[:, feature] < low[feature] - margin) | (X[:, feature] > high[feature] + margin)
    is_rare: Mask = 2 * np.bincount(y, is_wild) < np.bincount(y)
    return is_wild & is_rare[y]
