"""Choosing the prototypes that are worth a parse."""

import numpy as np

from patrec_base import Array


def shortlist(costs: Array, owners: Array, prototypes: int, classes: int) -> Array:
    """The places of so many cheapest prototypes, and of the cheapest of each of so many cheapest classes.

    `owners` has each prototype's class. A prototype that costs infinity is never chosen.

    >>> shortlist(np.array([1.0, 2, 3, 9, 8, 10]), np.array([0, 0, 0, 1, 1, 2]), 2, 2).tolist()
    [0, 1, 4]
    """
    order = np.argsort(costs)
    order = order[costs[order] < np.inf]
    first = np.full(owners.max() + 1, len(order))
    np.minimum.at(first, owners[order], np.arange(len(order)))
    leaders = np.sort(first)[:classes]
    return np.union1d(order[:prototypes], order[leaders[leaders < len(order)]])
