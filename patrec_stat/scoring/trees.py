"""Decision trees and their ensembles, as flat arrays of two-way tests."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from patrec_base import Kernel, helper
from patrec_stat.arrays import Floats, Ints
from patrec_stat.scoring.stage import Stage

# A test costs about three of a kernel's usual steps, and a usual tree has a dozen on the way to a leaf.
_WORK_IN_TREE = 36
# Masking an index shows the compiler that it is not negative, which spares a check at every step.
_INDEX = 2**62 - 1


class Trees(Stage):
    """The sum over trees of the row of `values` that each one's leaf names.

    Test t sends a row to `children[t, 0]` if its feature is at most the threshold, and else to
    `children[t, 1]`. A row that lacks the feature goes both ways, `shares[t]` of it to the first. A child or
    a root is a later test, or ~v for the leaf with `values[v]`.
    """

    kind = "trees"
    takes_missing = True
    roots: Ints
    features: Ints
    thresholds: Floats
    children: Ints
    shares: Floats
    values: Floats

    def __call__(self, rows: Floats) -> Floats:
        if len(rows) == len(self.roots) == 1 and (leaf := self._leaf(rows)) is not None:
            return self.values[leaf : leaf + 1].copy()
        return self._sums(rows, work=len(rows) * len(self.roots) * _WORK_IN_TREE)

    def compile(self) -> None:
        self._sums(np.empty((0, 1)), work=np.inf)

    def _leaf(self, row: Floats) -> int | None:
        """One row's leaf in one tree, unless a value is missing. It takes less than calling a kernel does."""
        node, tests = self.roots.item(0), self._tests
        while node >= 0:
            feature, threshold, children = tests[node]
            if (value := row.item(feature)) != value:
                return None
            node = children[value > threshold]
        return int(~node)

    @cached_property
    def _tests(self) -> list[tuple[int, float, list[int]]]:
        return list(
            zip(self.features.tolist(), self.thresholds.tolist(), self.children.tolist(), strict=True)
        )

    def _sums(self, rows: Floats, work: float) -> Floats:
        rows = np.ascontiguousarray(rows, dtype=np.float64)
        sums = np.zeros((len(rows), self.values.shape[1]))
        places, forks = np.empty((2, len(rows)), np.intp), np.empty((self._depth + 1, 2))
        _add_trees(rows, self._arrays, places, forks, sums, work=work)
        return sums

    def width(self, inputs: int) -> int:
        self.require_shape(self.roots, None)
        self.require_shape(self.values, None, None)
        tests = self.features.size
        for array in (self.features, self.thresholds, self.shares):
            self.require_shape(array, tests)
        self.require_shape(self.children, tests, 2)
        self.require_indices(self.features, inputs)
        links = np.concatenate([self.roots, self.children.ravel()])
        self.require_indices(links, tests, lowest=-len(self.values))
        onward = (self.children < 0) | (self.children > np.arange(tests)[:, None])
        self.require(
            onward.all() and (np.bincount(links[links >= 0]) <= 1).all(), "trees, with no loop or join"
        )
        return int(self.values.shape[1])

    @cached_property
    def _arrays(self) -> "_Arrays":
        used = self.values != 0
        spans = np.column_stack([used.argmax(axis=1), used.shape[1] - used[:, ::-1].argmax(axis=1)])
        return _Arrays(
            self.roots, self.features, self.thresholds, self.children, self.shares, self.values, spans
        )

    @cached_property
    def _depth(self) -> int:
        depth, level = 0, self.roots
        while len(level := self.children[level[level >= 0]].ravel()):
            depth += 1
        return depth


class _Arrays(NamedTuple):
    """The stage's fields, and the span of columns outside which each row of values is 0."""

    roots: Ints
    features: Ints
    thresholds: Floats
    children: Ints
    shares: Floats
    values: Floats
    spans: Ints


@Kernel
def _add_trees(rows: Floats, trees: _Arrays, places: Ints, forks: Floats, sums: Floats) -> None:
    for root in trees.roots:
        if len(rows) == 1:
            # A lone row has no others to overlap with, and the plain walk is quicker.
            _add_branches(rows, trees, root, forks, sums, 0)
            continue
        _descend(rows, trees, root, places)
        for row in range(len(rows)):
            if places[0, row] < 0:
                _add_leaf(trees, ~places[0, row], 1.0, sums, row)
            else:
                _add_branches(rows, trees, places[0, row], forks, sums, row)


@helper
def _descend(rows: Floats, trees: _Arrays, root: int, places: Ints) -> None:
    """Leave in `places[0]` each row's leaf, or the test whose feature it lacks. `places[1]` lists the rest.

    All rows take one step before any takes the next, so the processor overlaps them and guesses no branch.
    """
    for row in range(len(rows)):
        places[0, row], places[1, row] = root, row
    moving = len(rows) if root >= 0 else 0
    while moving:
        count, moving = moving, 0
        for index in range(count):
            row = places[1, index] & _INDEX
            test = places[0, row] & _INDEX
            value = rows[row, trees.features[test] & _INDEX]
            if value == value:
                child = trees.children[test, int(value > trees.thresholds[test])]
                places[0, row], places[1, moving & _INDEX] = child, row
                moving += child >= 0


@helper
def _add_branches(rows: Floats, trees: _Arrays, start: int, forks: Floats, sums: Floats, row: int) -> None:
    """Add every leaf that a row can reach from a node. `forks` stacks nodes and weights."""
    forks[0, 0], forks[0, 1], waiting = start, 1.0, 1
    while waiting:
        waiting -= 1
        node, weight = int(forks[waiting, 0]), forks[waiting, 1]
        while node >= 0:
            value = rows[row, trees.features[node]]
            if value != value:
                forks[waiting, 0], forks[waiting, 1] = (
                    trees.children[node, 1],
                    weight * (1 - trees.shares[node]),
                )
                waiting += 1
                weight *= trees.shares[node]
            node = trees.children[node, int(value > trees.thresholds[node])]
        _add_leaf(trees, ~node, weight, sums, row)


@helper
def _add_leaf(trees: _Arrays, leaf: int, weight: float, sums: Floats, row: int) -> None:
    column = trees.spans[leaf, 0]
    while column < trees.spans[leaf, 1]:
        sums[row, column] += weight * trees.values[leaf, column]
        column += 1
