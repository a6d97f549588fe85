"""What each feature's best test tells about the class, in nats, at one node of a tree."""

from dataclasses import dataclass
from math import log

import numpy as np
from scipy.special import xlogy

from patrec_base import Kernel, helper
from patrec_stat.arrays import Floats, Ints, slices
from patrec_stat.fitting.binning import MISSING, between, contingency

_VALUES_AT_ONCE = 2**20


@dataclass(frozen=True)
class Merits:
    """For each feature, its test's information gain (−inf with no test), and the entropy of the split."""

    gains: Floats
    split_entropies: Floats


def merits(branches: Ints, y: Ints, weights: Floats, least: float) -> Merits:
    """Merits of tests that send rows down `branches` (rows × features). Two must each get `least` weight.

    As in C4.5, rows that lack the feature add no gain, and count as one more branch in the split's entropy.
    """
    table = contingency(branches, y, (max(branches.max(), 0) + 1, y.max() + 1), weights)
    known, sizes = table[:-1], table.sum(axis=2)
    gains = (information(known.sum(axis=0)) - information(known).sum(axis=0)) / weights.sum()
    usable = (sizes[:-1] >= least).sum(axis=0) >= 2
    return Merits(np.where(usable, gains, -np.inf), information(sizes.T) / weights.sum())


def information(counts: Floats) -> Floats:
    """The entropy of the counts along the last axis, times their sum."""
    totals = counts.sum(axis=-1)
    nats: Floats = xlogy(totals, totals) - xlogy(counts, counts).sum(axis=-1)
    return nats


def best_thresholds(values: Floats, y: Ints, weights: Floats, least: float) -> Floats:
    """For each feature, the threshold of most gain that leaves `least` weight on both sides, or infinity."""
    below, above = np.full((2, values.shape[1]), np.inf)
    sides = np.empty((2, y.max() + 1))
    for part in slices(values.shape[1], _VALUES_AT_ONCE // len(values)):
        columns = np.ascontiguousarray(values.T[part])
        order = np.argsort(columns, axis=1)
        _scan(columns, order, y, weights, least, sides, below[part], above[part], work=4 * values.size)
    return between(below, above)


def two_way(values: Floats, thresholds: Floats) -> Ints:
    """The branch of each value under its feature's threshold."""
    return np.where(np.isnan(values), MISSING, values > thresholds)


@helper
def _xlogx(x: float) -> float:
    return x * log(x) if x > 1e-12 else 0.0


@Kernel
def _scan(
    columns: Floats,
    order: Ints,
    y: Ints,
    weights: Floats,
    least: float,
    sides: Floats,
    below: Floats,
    above: Floats,
) -> None:
    """Move rows from right to left in rising order, and note the neighbours of the best place to stop."""
    for feature in range(len(columns)):
        for label in range(sides.shape[1]):
            sides[0, label] = sides[1, label] = 0.0
        left, right, known, best = 0.0, 0.0, 0, np.inf
        for row in range(len(y)):
            if columns[feature, row] == columns[feature, row]:
                sides[1, y[row]] += weights[row]
                right += weights[row]
                known += 1
        for place in range(known - 1):
            row, following = order[feature, place], order[feature, place + 1]
            sides[0, y[row]] += weights[row]
            sides[1, y[row]] -= weights[row]
            left, right = left + weights[row], right - weights[row]
            if columns[feature, row] < columns[feature, following] and min(left, right) >= least:
                remaining = _xlogx(left) + _xlogx(right)
                for label in range(sides.shape[1]):
                    remaining -= _xlogx(sides[0, label]) + _xlogx(sides[1, label])
                if remaining < best - 1e-9:
                    best = remaining
                    below[feature], above[feature] = columns[feature, row], columns[feature, following]
