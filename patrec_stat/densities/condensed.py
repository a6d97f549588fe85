"""Nearest neighbours among condensed templates (after Wu, Ianakiev and Govindaraju, 2002).

A template attracts those of its class that are nearer to it than any template of another class is. One that
attracts many lies deep in its class, and the others there will do its work. The paper's second device, to
filter prototypes before matching them, is in `scoring.search`, in a form that never loses the nearest.
"""

import numpy as np

from patrec_stat.arrays import Floats, Ints, Mask, slices, squared_distances
from patrec_stat.densities.neighbours import NearestNeighbours
from patrec_stat.fitting.options import Count
from patrec_stat.scoring.search import Search, sketch_axes
from patrec_stat.scoring.stage import Stage

_ROWS_AT_ONCE = 512


class CondensedNeighbours(NearestNeighbours, name="knn-condensed"):
    """Drops the most attractive template until none attracts more than `capacity`. `kept_` lists the rest."""

    k: Count = 3
    capacity: Count = 16

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        centred, axes = X - X.mean(axis=0), sketch_axes(X)
        kept = np.ones(len(X), bool)
        for label in np.unique(y):
            own = y == label
            _, reach = Search(centred[~own], axes).nearest(centred[own], 1)
            kept[own] = _thinned(_attractions(centred[own], reach), max(self.capacity, self.k))
        self.kept_ = np.flatnonzero(kept)
        return super()._fit(X[kept], y[kept])


def _attractions(templates: Floats, reach: Floats) -> Mask:
    """Whether each template (rows) attracts each other (columns)."""
    parts = slices(len(templates), _ROWS_AT_ONCE)
    attracts = np.concatenate([squared_distances(templates[part], templates) < reach[part] for part in parts])
    np.fill_diagonal(attracts, False)
    return attracts


def _thinned(attracts: Mask, capacity: int) -> Mask:
    capacities = attracts.sum(axis=1)
    kept = np.ones(len(attracts), bool)
    while capacities[deepest := capacities.argmax()] > capacity:
        kept[deepest], capacities[deepest] = False, 0
        capacities -= attracts[:, deepest]
    return kept
