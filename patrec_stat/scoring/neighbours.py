"""The vote of the k nearest stored points."""

from functools import cached_property

import numpy as np

from patrec_stat.arrays import Floats, Ints
from patrec_stat.scoring.search import Search, sketch_axes
from patrec_stat.scoring.stage import Stage


class Neighbours(Stage):
    """The share kᵢ/k of each class among the `k` nearest points. `axes` are for the search's sketches."""

    kind = "neighbours"
    points: Floats
    labels: Ints
    axes: Floats
    classes: int
    k: int

    def __call__(self, rows: Floats) -> Floats:
        nearest, _ = self._search.nearest(rows, self.k)
        cells = self.labels[nearest] + self.classes * np.arange(len(rows))[:, None]
        return np.bincount(cells.ravel(), minlength=len(rows) * self.classes).reshape(len(rows), -1) / self.k

    def compile(self) -> None:
        self._search.compile()

    def width(self, inputs: int) -> int:
        self.require_shape(self.points, None, inputs)
        self.require_shape(self.labels, len(self.points))
        self.require_indices(self.labels, self.classes)
        self.require(0 < self.k <= len(self.points) >= self.classes, "at least k points, and one a class")
        self.require(self.axes.ndim == 2 and self.axes.shape[1] <= len(self.axes) == inputs, "axes that fit")
        products = self.axes.T @ self.axes
        self.require(np.allclose(products, np.eye(len(products)), rtol=0, atol=1e-10), "orthonormal axes")
        return self.classes

    @cached_property
    def _search(self) -> Search:
        return Search(self.points, self.axes)


def vote_of_neighbours(points: Floats, labels: Ints, k: int) -> Neighbours:
    """The stage for these points, with its own copy of them, in single precision if that loses nothing."""
    with np.errstate(over="ignore"):
        single = points.astype(np.float32, order="C")
    kept = single if np.array_equal(single, points) else points.astype(np.float64, order="C")
    return Neighbours(kept, labels, sketch_axes(points), int(labels.max()) + 1, min(k, len(points)))
