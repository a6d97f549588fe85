"""Decision trees and their ensembles, as flat arrays of two-way tests."""

from functools import cached_property

import numpy as np

from patrec_base import Kernel
from patrec_stat.arrays import Floats, Ints
from patrec_stat.scoring.stage import Stage

# A test costs about three of a kernel's usual steps, and a usual tree has a dozen on the way to a leaf.
_WORK_IN_TREE = 36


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
        rows = np.ascontiguousarray(rows, dtype=np.float64)
        sums = np.zeros((len(rows), self.values.shape[1]))
        forks = np.empty((self._depth, 2))
        tests = (self.features, self.thresholds, self.children, self.shares)
        _add_leaves(
            rows,
            self.roots,
            *tests,
            self.values,
            forks,
            sums,
            work=len(rows) * len(self.roots) * _WORK_IN_TREE,
        )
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
    def _depth(self) -> int:
        depth, level = 0, self.roots
        while len(level := self.children[level[level >= 0]].ravel()):
            depth += 1
        return depth


@Kernel
def _add_leaves(
    rows: Floats,
    roots: Ints,
    features: Ints,
    thresholds: Floats,
    children: Ints,
    shares: Floats,
    values: Floats,
    forks: Floats,
    sums: Floats,
) -> None:
    """`forks` is a stack of the branches, with their weights, that an incomplete row has yet to take."""
    for root in roots:
        for row in range(len(rows)):
            node, weight, waiting = root, 1.0, 0
            while True:
                while node >= 0:
                    value = rows[row, features[node]]
                    if value != value:
                        forks[waiting, 0], forks[waiting, 1] = children[node, 1], weight * (1 - shares[node])
                        waiting += 1
                        weight *= shares[node]
                    node = children[node, 1 if value > thresholds[node] else 0]
                for column in range(values.shape[1]):
                    sums[row, column] += weight * values[~node, column]
                if not waiting:
                    break
                waiting -= 1
                node, weight = int(forks[waiting, 0]), forks[waiting, 1]
