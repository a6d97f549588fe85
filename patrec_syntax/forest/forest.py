"""The packed forest: a weighted hypergraph in which each derivation is a tree of edges under the goal."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from patrec_base import Array, Kernel, limits, past_limit
from patrec_syntax.budget import Work, slices
from patrec_syntax.digraphs import Components, components

_STEPS_A_PRODUCT = 20
_LONG = 1 << 2000
"""Counts below this take no time or room to speak of."""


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
        size, first = len(edges), np.zeros(len(best_score) + 1, np.int64)
        np.cumsum(np.bincount(edges[:, 0], minlength=len(best_score)), out=first[1:])
        columns = (
            np.empty(size, np.int32),
            np.empty((size, 2), np.int32),
            np.empty(size),
            np.empty(size, np.int32),
        )
        best_edge, free = np.zeros(len(best_score), np.int64), first.copy()
        given = np.ascontiguousarray(edges, np.int32), np.ascontiguousarray(weights, np.float64), is_best
        for begin, end in slices(size, 2 * size):
            _sort(given, begin, end, free, columns, best_edge, work=size)
        return cls(goal, first, *columns, best_edge, best_score)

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
        work, words = Work("there are too many derivations to count"), 0
        work.spend(_STEPS_A_PRODUCT * len(self.heads))
        for node in self.components.order.data:
            count, edges = 0, range(first[node], first[node + 1])
            for edge in edges:
                count += counts[lefts[edge]] * counts[rights[edge]]
            counts[node] = count
            if count > _LONG:
                work.spend(sum(_effort(counts[lefts[edge]], counts[rights[edge]]) for edge in edges))
                if (words := words + count.bit_length() // 128) > limits.chart:
                    raise past_limit("there are too many derivations to count", "chart")
        return counts[self.goal]


def unwound(left: Array, right: Array, tag: Array, goal: int, size: int) -> Array:
    """The tags of a node's derivation, each after those of its tails. `size` guesses how many there are."""
    while True:
        tags, stack = np.empty((2, size), np.int32)
        first = _unwind(left, right, tag, goal, tags, stack, work=size)
        if first >= 0:
            return tags[first:].copy()
        if (size := 4 * size) > limits.chart:
            raise past_limit("the best derivation is too large", "chart")


def _effort(first: int, second: int) -> float:
    """The steps of a long multiplication (Karatsuba's)."""
    short, long = sorted([first.bit_length() / 64 + 1, second.bit_length() / 64 + 1])
    return float(long * short**0.6)


@Kernel
def _sort(
    given: tuple[Array, Array, Array],
    begin: int,
    end: int,
    free: Array,
    columns: tuple[Array, Array, Array, Array],
    best_edge: Array,
) -> None:
    """A counting sort: put each of some edges in the first free place of its head."""
    (edges, scores, is_best), (heads, tails, weights, tags) = given, columns
    for edge in range(begin, end):
        head = edges[edge, 0]
        place = free[head]
        free[head] = place + 1
        heads[place], weights[place], tags[place] = head, scores[edge], edges[edge, 3]
        tails[place, 0], tails[place, 1] = edges[edge, 1], edges[edge, 2]
        if is_best[edge]:
            best_edge[head] = place


@Kernel
def _unwind(left: Array, right: Array, tag: Array, goal: int, tags: Array, stack: Array) -> int:
    """Write the tags backwards from the end of `tags`. Give where they begin, or -1 if they do not fit."""
    first, depth = len(tags), 1
    stack[0] = goal
    while depth:
        if first == 0 or depth == len(stack):
            return -1
        depth -= 1
        node = stack[depth]
        if tag[node]:
            first -= 1
            tags[first] = tag[node]
        for tail in (left[node], right[node]):
            if tail >= 0:
                stack[depth] = tail
                depth += 1
    return first
