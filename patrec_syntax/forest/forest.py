"""The packed forest: a weighted hypergraph in which each derivation is a tree of edges under the goal."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from patrec_base import Array
from patrec_syntax.digraphs import Components, components


@dataclass(frozen=True, eq=False)
class Forest:
    """The edges of node `v` are those from `first[v]` up to `first[v + 1]`. There may be cycles."""

    goal: int
    first: Array
    heads: Array
    tails: Array
    """Shape (edges, 2), with -1 for no tail."""
    weights: Array
    """Logarithms."""
    tags: Array
    """What each edge means to the parser that made it."""
    best_edge: Array
    """For each node, the last edge of its best derivation. Following these never goes round a cycle."""
    best_score: Array

    @classmethod
    def of(cls, goal: int, edges: Array, weights: Array, is_best: Array, best_score: Array) -> "Forest":
        """`edges` has the columns head, left tail, right tail and tag, and its rows are in any order."""
        order = np.argsort(edges[:, 0], kind="stable")
        edges = edges.take(order, axis=0)
        heads = edges[:, 0].copy()
        first = np.zeros(len(best_score) + 1, np.int64)
        np.cumsum(np.bincount(heads, minlength=len(best_score)), out=first[1:])
        best = is_best[order].nonzero()[0]
        best_edge = np.zeros(len(best_score), np.int64)
        best_edge[heads[best]] = best
        return cls(
            goal,
            first,
            heads,
            edges[:, 1:3].copy(),
            weights[order],
            edges[:, 3].copy(),
            best_edge,
            best_score,
        )

    @cached_property
    def components(self) -> Components:
        """The nodes that take part in some derivation, tails before heads."""
        return components(2 * self.first, self.tails.ravel(), np.array([self.goal], np.int32))

    @cached_property
    def is_cyclic(self) -> Array:
        """For each component, whether a node in it can be derived from itself."""
        component = np.concatenate([self.components.component, [-1]])
        own = component[self.heads]
        cyclic = np.zeros(len(self.components.bounds), np.bool_)
        cyclic[own[(own == component[self.tails[:, 0]]) | (own == component[self.tails[:, 1]])]] = True
        return cyclic[:-1]

    @property
    def has_one_derivation(self) -> bool:
        return bool(np.diff(self.first)[self.components.order].max() == 1)

    def count(self) -> int | float:
        """How many derivations there are: an exact integer, or infinity."""
        if self.is_cyclic.any():
            return math.inf
        first, lefts, rights = self.first.data, self.tails[:, 0].data, self.tails[:, 1].data
        counts = [1] * len(self.first)  # The extra entry stands for a missing tail.
        for node in self.components.order.tolist():
            count = 0
            for edge in range(first[node], first[node + 1]):
                count += counts[lefts[edge]] * counts[rights[edge]]
            counts[node] = count
        return counts[self.goal]
