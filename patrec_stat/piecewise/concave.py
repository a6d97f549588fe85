"""Concave functions: a class is a union of peaks, and a peak is an intersection of half-spaces."""

import numpy as np

from patrec_stat.arrays import Floats, Ints, squared_distances
from patrec_stat.fitting.options import Count
from patrec_stat.piecewise.base import Subclasses, planes_stage
from patrec_stat.piecewise.machine import PiecewiseMachine
from patrec_stat.scoring.columns import Extremes, largest_by_owner
from patrec_stat.scoring.stage import Stage


class ConcaveMachine(PiecewiseMachine, name="piecewise-concave"):
    """A class's score is the maximum over its peaks of the minimum over each peak's `n_planes` planes.

    Each subclass is a peak. Its planes start as the bisectors between its prototype and the nearest ones of
    other classes, and an error moves the two planes that decided.
    """

    n_subclasses: Count = 8
    n_planes: Count = 8

    def _pieces(self, X: Floats, y: Ints, subclasses: Subclasses) -> list[Stage]:
        owners, functions = subclasses.owners, subclasses.functions()
        distances = squared_distances(subclasses.prototypes, subclasses.prototypes)
        distances[owners[:, None] == owners] = np.inf
        # A peak with fewer rivals than planes takes them again, and training may then part the copies.
        available = np.isfinite(distances).sum(axis=1, keepdims=True)
        ranks = np.arange(min(self.n_planes, available.max())) % available
        rivals = np.take_along_axis(distances.argsort(axis=1, kind="stable"), ranks, axis=1)
        machine = self._corrected(functions[:, None] - functions[rivals], X, y, owners)
        peaks = Extremes(np.arange(rivals.size).reshape(rivals.shape), largest=False)
        return [planes_stage(np.concatenate(machine)), peaks, largest_by_owner(owners)]
