"""The vote of the k nearest stored points."""

import numpy as np

from patrec_stat.arrays import Floats, Ints, squared_norms
from patrec_stat.scoring.stage import Stage


class Neighbours(Stage):
    """The share kᵢ/k of each class among the `k` nearest points."""

    kind = "neighbours"
    points: Floats
    labels: Ints
    classes: int
    k: int

    def __call__(self, rows: Floats) -> Floats:
        distances = squared_norms(self.points) - 2 * rows @ self.points.T
        nearest = np.argpartition(distances, self.k - 1, axis=1)[:, : self.k]
        shares: Floats = np.eye(self.classes)[self.labels[nearest]].mean(axis=1)
        return shares

    def width(self, inputs: int) -> int:
        self.require_shape(self.points, None, inputs)
        self.require_shape(self.labels, len(self.points))
        self.require_indices(self.labels, self.classes)
        self.require(0 < self.k <= len(self.points), "at least k points")
        return self.classes
