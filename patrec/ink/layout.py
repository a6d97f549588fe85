"""How symbols sit on a line: their usual size and place, beside those of the symbols around.

Model files name this, so its scores must not change.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from patrec_base import Array, InputError

_MEASURES = 4
# In heights of a usual symbol: how far a symbol's say on where the line lies reaches, since lines wander.
_REACH = 3.0
_ROUNDS = 5
_LEAST_VARIANCE, _WILDEST = 0.005, 0.8
_IMAGINED = 5
"""Each symbol's spread starts from so many examples of the spread of all."""


@dataclass(frozen=True, eq=False)
class Layout:
    """How each symbol sits on a line. A row has its log width, log height, top and bottom."""

    means: Array
    variances: Array

    @classmethod
    def fitted(cls, lines: Sequence[tuple[Array, Array]], count: int) -> Self:
        """Each line is its symbols' boxes and their numbers, which are below `count`.

        Where lines lie and how symbols sit on them are estimated in turn. With no line, all sit alike.
        """
        means, variances = np.zeros((count, _MEASURES)), np.ones((count, _MEASURES))
        if not lines:
            return cls(means, variances)
        labels = np.concatenate([own for _, own in lines])
        seen = np.bincount(labels, minlength=count)[:, None]
        for _ in range(_ROUNDS):
            errors = np.vstack([_errors(boxes, means[own], variances[own]) for boxes, own in lines])
            sums, squares = (
                np.column_stack([np.bincount(labels, column, count) for column in (errors**power).T])
                for power in (1, 2)
            )
            means += 0.8 * sums / (seen + 1)  # The line moves too, so a whole step could overshoot.
            variances = (squares + _IMAGINED * (errors**2).mean(axis=0)) / (seen + _IMAGINED)
            variances += means.var(axis=0) / (seen + 1) + _LEAST_VARIANCE
        return cls(means, variances)

    @classmethod
    def stored(cls, table: Array, count: int) -> Self:
        """From the means stacked on the variances. Raises InputError unless they fit `count` symbols."""
        is_table = table.shape == (2, count, _MEASURES) and table.dtype.kind == "f"
        if not (is_table and np.abs(table).max() < 1e6 and table[1].min() > _LEAST_VARIANCE / 2):
            raise InputError("its layout of symbols is damaged")
        return cls(*table)

    def scores(self, boxes: Array, read: Array, posteriors: Array, apart: Array) -> Array:
        """The log likelihood of each box as each symbol, by Student's t, among the boxes that were `read`."""
        means = posteriors @ self.means
        variances = posteriors @ (self.variances + self.means**2) - means**2
        level, doubt = _level(_nearness(boxes, read) * apart, _measures(read) - means, variances)
        errors = (_measures(boxes) - level)[:, None] - self.means
        spreads = self.variances + doubt[:, None] / 2
        scores: Array = -(2.5 * np.log1p(errors**2 / spreads / 2) + np.log(spreads) / 2).sum(axis=2)
        return scores


def _measures(boxes: Array) -> Array:
    return np.hstack([np.log(boxes[:, 2:] - boxes[:, :2] + 0.15), boxes[:, 1::2]])


def _nearness(boxes: Array, others: Array) -> Array:
    across = boxes[:, ::2].mean(axis=1)[:, None] - others[:, ::2].mean(axis=1)
    nearness: Array = np.exp(-np.abs(across) / _REACH)
    return nearness


def _level(weights: Array, estimates: Array, variances: Array) -> tuple[Array, Array]:
    """For each row of weights: the line's size and place as the symbols estimate it, and its variance."""
    precisions = weights @ (1 / variances) + 1e-6
    return weights @ (estimates / variances) / precisions, 1 / precisions


def _errors(boxes: Array, means: Array, variances: Array) -> Array:
    """How far each symbol of a line is from where the others would put it."""
    estimates = _measures(boxes) - means
    level, _ = _level(_nearness(boxes, boxes) * (1 - np.eye(len(boxes))), estimates, variances)
    errors: Array = (estimates - level).clip(-_WILDEST, _WILDEST)
    return errors
