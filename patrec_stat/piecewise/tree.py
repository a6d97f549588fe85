"""A tree of planes, each started from the bisector of the closest pair of rows of different classes."""

from typing import ClassVar

import numpy as np

from patrec_stat.arrays import Floats, Ints, slices, squared_distances, with_ones
from patrec_stat.fitting.calibration import Calibrator, smoothing
from patrec_stat.fitting.detector import Detector
from patrec_stat.fitting.options import Count
from patrec_stat.fitting.scaling import normalising
from patrec_stat.piecewise.base import bisector, planes_stage, refined
from patrec_stat.scoring.stage import Stage
from patrec_stat.trees.grower import Test, flattened, grow
from patrec_stat.trees.information import merits

_ROWS_AT_ONCE = 256
# Closer than this, in squared units of a typical row's length, two rows are the same row.
_SAME = 1e-12


class PlaneTree(Detector, name="piecewise-tree"):
    """Grows until each leaf is pure, or at `max_depth`, or holds only rows that cannot be told apart."""

    max_depth: Count | None = None

    _calibrator: ClassVar[Calibrator] = smoothing

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        scaling = normalising(X)
        chooser = _Planes(with_ones(scaling(X)), y)
        tree = flattened(grow(chooser, y, self.max_depth))
        return [scaling, planes_stage(np.array(chooser.planes)), tree] if chooser.planes else [tree]


class _Planes:
    """Chooses each node's plane. A row's nearest rival stays so for as long as no plane parts the two."""

    def __init__(self, X: Floats, y: Ints) -> None:
        self.planes: list[Floats] = []
        self._X, self._y = X, y
        self._rivals, self._gaps = np.full(len(y), -1), np.zeros(len(y))

    def __call__(self, rows: Ints, weights: Floats) -> Test | None:
        self._find_rivals(rows[~np.isin(self._rivals[rows], rows)], rows)
        first = rows[self._gaps[rows].argmin()]
        if np.isinf(self._gaps[first]):
            return None
        X, y, second = self._X[rows], self._y[rows], self._rivals[first]
        start = bisector(self._X[first, :-1], self._X[second, :-1])
        # Each class is to go to the side where most of it lies, but the pair's classes go apart.
        sides = np.bincount(y, np.sign(X @ start)) > 0
        sides[self._y[[first, second]]] = True, False
        tried = np.array([start, refined(start / np.linalg.norm(start[:-1]), X, sides[y].astype(np.intp))])
        values = X @ tried.T
        best = merits((values > 0).astype(np.intp), y, weights, least=1).gains.argmax()
        self.planes.append(tried[best])
        return Test(len(self.planes) - 1, np.zeros(1), values[:, best])

    def _find_rivals(self, asking: Ints, rows: Ints) -> None:
        points = self._X[rows]
        for block in slices(len(asking), _ROWS_AT_ONCE):
            part = asking[block]
            distances = squared_distances(self._X[part], points)
            distances[(self._y[part, None] == self._y[rows]) | (distances < _SAME * points.shape[1])] = np.inf
            self._rivals[part], self._gaps[part] = rows[distances.argmin(axis=1)], distances.min(axis=1)
