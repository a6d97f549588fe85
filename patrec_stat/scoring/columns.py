"""Stages that combine columns: extremes of groups, contests of pairs, products, and mixtures of scorers."""

from functools import cached_property

import numpy as np

from patrec_stat.arrays import Floats, Ints, softmax, with_ones
from patrec_stat.scoring.stage import Stage, run, width_after


class Extremes(Stage):
    """The largest, or else the least, of each group of columns. Each row of `groups` lists one group."""

    kind = "extremes"
    groups: Ints
    largest: bool

    def __call__(self, rows: Floats) -> Floats:
        extreme = np.maximum if self.largest else np.minimum
        columns: Floats = extreme.reduce(rows.T.take(self.groups, axis=0), axis=1)
        return columns.T

    def width(self, inputs: int) -> int:
        self.require_shape(self.groups, None, None)
        self.require_indices(self.groups, inputs)
        return len(self.groups)


def largest_by_owner(owners: Ints) -> Extremes:
    """The stage that gives each class the largest of the columns that it owns."""
    longest = np.bincount(owners).max()
    groups = [np.resize(np.flatnonzero(owners == owner), longest) for owner in range(owners.max() + 1)]
    return Extremes(np.array(groups), largest=True)


class Pairwise(Stage):
    """A score for each class from a margin for each pair (0, 1), (0, 2) … (1, 2) …, positive for the first.

    The score is the class's worst margin, which is positive only if it beats every other. With `votes` it is
    the number of wins, plus less than ⅓ that grows with the sum of the margins, as scikit-learn has it.
    """

    kind = "pairwise"
    classes: int
    votes: bool = False

    def __call__(self, rows: Floats) -> Floats:
        pairs, signs = self._contests
        margins = rows.T.take(pairs, axis=0) * signs
        if not self.votes:
            return np.transpose(np.minimum.reduce(margins, axis=1))
        wins, total = np.where(signs > 0, margins >= 0, margins > 0).sum(axis=1), margins.sum(axis=1)
        return np.transpose(wins + total / (3 * (np.abs(total) + 1)))

    def width(self, inputs: int) -> int:
        self.require(self.classes > 1 and 2 * inputs == self.classes * (self.classes - 1), "a column a pair")
        return self.classes

    @cached_property
    def _contests(self) -> tuple[Ints, Floats]:
        """For each class and each of its rivals, the pair's column and the sign that favours the class."""
        first, second = np.triu_indices(self.classes, 1)
        order = np.argsort(np.concatenate([first, second]), kind="stable").reshape(self.classes, -1)
        return order % len(first), np.where(order < len(first), 1.0, -1.0)[:, :, None]


class Products(Stage):
    """Monomials. Each row of `factors` lists the columns to multiply, where the index past the last is 1."""

    kind = "products"
    factors: Ints

    def __call__(self, rows: Floats) -> Floats:
        columns = np.ascontiguousarray(with_ones(rows).T)
        products = columns[self.factors[:, 0]]
        for factor in self.factors.T[1:]:
            products *= columns[factor]
        return products.T

    def width(self, inputs: int) -> int:
        self.require_shape(self.factors, None, None)
        self.require_indices(self.factors, inputs + 1)
        return len(self.factors)


class Mixture(Stage):
    """The mean of the posteriors of several chains of stages."""

    kind = "mixture"
    members: tuple[tuple[Stage, ...], ...]

    def __call__(self, rows: Floats) -> Floats:
        mean: Floats = np.mean([softmax(run(member, rows)) for member in self.members], axis=0)
        return mean

    def width(self, inputs: int) -> int:
        widths = {width_after(member, inputs) for member in self.members}
        self.require(len(widths) == 1, "members with the same classes")
        return widths.pop()
