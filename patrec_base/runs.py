"""Runs of items that lie end to end in one array."""

import numpy as np

from patrec_base.kernels import Array


def ranges(sizes: Array) -> tuple[Array, Array]:
    """For runs of these sizes end to end: the run of each item, and its place in the run.

    >>> [part.tolist() for part in ranges(np.array([2, 3]))]
    [[0, 0, 1, 1, 1], [0, 1, 0, 1, 2]]
    """
    runs = np.arange(len(sizes)).repeat(sizes)
    return runs, np.arange(len(runs)) - (sizes.cumsum() - sizes)[runs]
