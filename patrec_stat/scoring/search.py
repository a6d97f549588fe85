"""Exact nearest-neighbour search, which filters the points before it matches any.

A point's sketch is its place along a few principal axes, and the length of what those leave out. Sketches
are never farther apart than their points, so one small matrix product rules out nearly every point.
In a few dimensions a k-d tree does better, once a large batch has had it compiled.
"""

from functools import cached_property

import numpy as np

from patrec_stat.arrays import Floats, Ints, principal_axes, slices, squared_norms
from patrec_stat.scoring.matching import Cells, cells_of, nothing_found, sift, walk

_FEATURES_FOR_TREE = 5
_DEEPEST_TREE = 64
_VARIANCE_IN_SKETCH = 0.92
_WORTH_SKETCHING = 64
_ROWS_FOR_AXES = 3000
_GROUP = 16
_BOUNDS_IN_CHUNK = 2**20
_NUMBERS_IN_MATCH = 2**16
# Matching a pair alone costs about this many times its share of a matrix product.
_COST_OF_MATCH = 30


def sketch_axes(points: Floats) -> Floats:
    """Orthonormal axes (features × axes) that hold most of the variance, or none if it takes too many."""
    features = points.shape[1]
    if features > _WORTH_SKETCHING:
        sample = points[:: -(-len(points) // _ROWS_FOR_AXES)].astype(np.float64)
        variances, axes = principal_axes(sample - sample.mean(axis=0))
        count = 1 + np.searchsorted(np.cumsum(variances), _VARIANCE_IN_SKETCH * variances.sum())
        if count < features / 3:
            return np.ascontiguousarray(axes[:, :count])
    return np.empty((features, 0))


class Search:
    """Finds the nearest of fixed points. With no `axes`, a sketch is the whole point in single precision."""

    def __init__(self, points: Floats, axes: Floats) -> None:
        self._points, self._axes = points, axes
        self._suits_tree = points.shape[1] <= _FEATURES_FOR_TREE
        self._centre = points.mean(axis=0, dtype=np.float64)
        self._unit = float(np.abs(points - self._centre).max()) or 1.0
        sketches = self._sketches(points)
        # Each bound gives way by more than single precision can round it.
        self._slack = 4e-7 * (sketches.shape[1] + 4)
        # Padding fills the last groups with points that are too far to be anyone's neighbours.
        self._table = np.zeros((sketches.shape[1] + 1, -(-len(points) // _GROUP) * _GROUP), np.float32)
        self._table[-1] = np.finfo(np.float32).max
        self._table[:-1, : len(points)] = -2 * sketches.T
        self._table[-1, : len(points)] = (1 - self._slack) * squared_norms(sketches)

    def nearest(self, rows: Floats, k: int) -> tuple[Ints, Floats]:
        """Indices and squared distances (rows × k) of the nearest points, in order. Ties go to the first."""
        if self._suits_tree and walk.compiles(0):
            return self._walk(rows, k)
        size = max(1, _BOUNDS_IN_CHUNK // len(self._points))
        if len(rows) <= size:
            return self._nearest(rows, k)
        found = [self._nearest(rows[part], k) for part in slices(len(rows), size)]
        indices, distances = zip(*found, strict=True)
        return np.concatenate(indices), np.concatenate(distances)

    def compile(self) -> None:
        """Start the kernel that suits these points. With `axes`, one would gain too little."""
        if self._suits_tree:
            self._walk(self._points[:0], 1)
        elif not self._axes.size:
            bounds = np.empty((0, 1, 1), np.float32)
            self._sift(self._points[:0], bounds, np.empty((0, 1), np.float32), np.empty(0), 1)

    def _nearest(self, rows: Floats, k: int) -> tuple[Ints, Floats]:
        groups = self._table.shape[1] // _GROUP
        sketches = self._sketches(rows)
        lengths = squared_norms(sketches)
        if groups < k or not lengths.max() < 1e30:
            return self._best(
                rows, *np.divmod(np.arange(len(rows) * len(self._points)), len(self._points)), k
            )
        bounds = self._bounds(sketches).reshape(len(rows), _GROUP, groups)
        least = np.minimum.reduce(bounds, axis=1)
        if self._axes.size:
            reach = self._reach(rows, bounds, least, k) / self._unit**2 - (1 - self._slack) * lengths
        else:
            # Whole points give bounds that are the distances themselves, but for the slack.
            kth = np.partition(least, k - 1, axis=1)[:, k - 1]
            reach = (kth + 10 * self._slack * lengths) / (1 - 4 * self._slack)
            if sift.compiles(0):
                return self._sift(rows, bounds, least, reach, k)
        asking, group = np.divmod(np.flatnonzero(least <= reach[:, None]), groups)
        pair, member = np.nonzero(bounds[asking, :, group] <= reach[asking, None])
        if self._axes.size and len(pair) > len(rows) * (4 * k + len(self._points) / _COST_OF_MATCH):
            return self._unsketched.nearest(rows, k)
        return self._best(rows, asking[pair], member * groups + group[pair], k)

    def _best(self, rows: Floats, asking: Ints, candidates: Ints, k: int) -> tuple[Ints, Floats]:
        """Each row's k nearest among pairs of a row and a point, which come in the rows' order."""
        distances = self._match(rows, asking, candidates)
        order = np.lexsort((candidates, distances, asking))
        best = order[asking.searchsorted(np.arange(len(rows)))[:, None] + np.arange(k)]
        return candidates[best], distances[best]

    def _walk(self, rows: Floats, k: int) -> tuple[Ints, Floats]:
        found = nothing_found(len(rows), k)
        stack = np.empty(_DEEPEST_TREE, np.intp), np.empty(_DEEPEST_TREE)
        walk(np.ascontiguousarray(rows, np.float64), self._cells, *stack, found, work=np.inf)
        return found

    def _sift(
        self, rows: Floats, bounds: Floats, least: Floats, reach: Floats, k: int
    ) -> tuple[Ints, Floats]:
        found = nothing_found(len(rows), k)
        sift(np.ascontiguousarray(rows, np.float64), self._points, bounds, least, reach, found, work=np.inf)
        return found

    def _bounds(self, sketches: Floats) -> Floats:
        """Lower bounds on squared distances (rows × points), less the squared length of the row's sketch."""
        augmented = np.ones((len(sketches), len(self._table)), np.float32)
        augmented[:, :-1] = sketches
        return augmented @ self._table

    def _reach(self, rows: Floats, bounds: Floats, least: Floats, k: int) -> Floats:
        """A squared distance that holds k points: the farthest of the likeliest points of k groups."""
        asking = np.arange(len(rows)).repeat(k)
        group = least.argpartition(k - 1, axis=1)[:, :k].ravel()
        guesses = bounds[asking, :, group].argmin(axis=1) * least.shape[1] + group
        reach: Floats = self._match(rows, asking, guesses).reshape(-1, k).max(axis=1)
        return reach

    def _match(self, rows: Floats, asking: Ints, candidates: Ints) -> Floats:
        """The true squared distance of each pair."""
        distances = np.empty(len(asking))
        for part in slices(len(asking), _NUMBERS_IN_MATCH // rows.shape[1]):
            gaps = rows.take(asking[part], axis=0).astype(np.float64, copy=False)
            gaps -= self._points.take(candidates[part], axis=0)
            distances[part] = squared_norms(gaps)
        return distances

    def _sketches(self, rows: Floats) -> Floats:
        centred: Floats = (rows - self._centre) / self._unit
        if not self._axes.size:
            return centred
        along = centred @ self._axes
        rest = np.sqrt(np.maximum(squared_norms(centred) - squared_norms(along), 0))
        return np.concatenate([along, rest[:, None]], axis=1)

    @cached_property
    def _unsketched(self) -> "Search":
        """For rows unlike the points, which the sketches filter badly."""
        return Search(self._points, self._axes[:, :0])

    @cached_property
    def _cells(self) -> Cells:
        return cells_of(self._points)
