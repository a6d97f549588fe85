"""Naive Bayes on binned features, as a sum of step functions, so that looking up is a matrix product."""

from functools import cached_property

import numpy as np

from patrec_stat.arrays import Floats, in_chunks
from patrec_stat.scoring.stage import Stage

_NUMBERS_IN_CHUNK = 2**16


class Staircase(Stage):
    """`bias`, plus for each feature the entry of `tables` (bins × features × classes) for its bin.

    A value's bin is the number of its feature's `edges` (edges × features, rising) that it exceeds. A missing
    value adds its feature's row of `missing` instead.
    """

    kind = "staircase"
    takes_missing = True
    edges: Floats
    tables: Floats
    missing: Floats
    bias: Floats

    def __call__(self, rows: Floats) -> Floats:
        return in_chunks(self._scores, rows, _NUMBERS_IN_CHUNK // self.tables[..., 0].size)

    def width(self, inputs: int) -> int:
        self.require_shape(self.tables, None, inputs, None)
        self.require_shape(self.edges, len(self.tables) - 1, inputs)
        self.require_shape(self.missing, *self.tables.shape[1:])
        self.require_shape(self.bias, self.tables.shape[2])
        return len(self.bias)

    def _scores(self, rows: Floats) -> Floats:
        rises, ground = self._steps
        taken = np.concatenate([np.isnan(rows)[:, None], rows[:, None] > self.edges], axis=1)
        scores: Floats = taken.reshape(len(rows), -1).astype(np.float64).dot(rises) + ground
        return scores

    @cached_property
    def _steps(self) -> tuple[Floats, Floats]:
        """What being missing and passing each edge add to the score of the lowest bins, and that score."""
        rises = np.concatenate([self.missing - self.tables[0], *np.diff(self.tables, axis=0)])
        return rises, self.bias + self.tables[0].sum(axis=0)
