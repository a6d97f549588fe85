"""The derivations of a forest, best first, each found only when it is asked for (Huang and Chiang).

Given a token for each edge, derivations that spell the same string of tokens count as one, and only the best
of them is kept at each node. So k distinct readings cost about as much as k derivations.

The nodes on a cycle depend on each other, so they share one queue. It is ordered by how far a derivation
falls short of its node's best, which never decreases from a tail to its head.
"""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import numpy as np

from patrec_base import Array, collector_paused
from patrec_syntax.budget import Budget, Work
from patrec_syntax.forest.forest import Forest

# Strings are compared by a polynomial hash, which joins two strings in constant time.
_MODULUS = 2**127 - 1
_BASE = 0x2545F4914F6CDD1D9E3779B97F4A7C15
_EMPTY = (0, 1)
_STEPS_A_NODE, _STEPS_A_PUSH = 500, 400

Choice = tuple[int, int, int]
"""An edge, with the ranks of the derivations of its two tails."""
Requests = Iterator[tuple[int, int]]
"""A task that yields each (node, rank) that it needs first. Tasks are stacked by hand, to any depth."""


class _Ranked(NamedTuple):
    score: float
    choice: Choice
    spelling: tuple[int, int]


@dataclass
class _Queue:
    heap: list[tuple[float, int, float, Choice]] = field(default_factory=list)
    taken: list[Choice] = field(default_factory=list)
    """Choices whose successors are not in the heap yet."""
    parked: dict[int, list[Choice]] = field(default_factory=dict)
    """Choices that wait for the next derivation of a node on the same cycle."""
    spelled: set[tuple[int, tuple[int, int]]] = field(default_factory=set)


def ranked(
    forest: Forest, budget: Budget, tokens: Array | None = None, floor: float = -math.inf
) -> Iterator[tuple[float, Array]]:
    """Each derivation's score and its tags but 0, in post-order, down to a score of `floor`.

    A token of 0 spells nothing. If the tokens are negative, their order does not matter.
    """
    ranking = _Ranking(forest, budget, tokens)
    for rank in count():
        with collector_paused():
            found = ranking.find(forest.goal, rank)
        if found is None or found.score < floor:
            return
        yield found.score, ranking.tags(forest.goal, rank)


class _Ranking:
    def __init__(self, forest: Forest, budget: Budget, tokens: Array | None) -> None:
        self.found: dict[int, list[_Ranked]] = {-1: [_Ranked(0.0, (0, 0, 0), _EMPTY)]}
        self._forest = forest
        self._budget = budget
        self._queues: dict[int, _Queue] = {}
        self._arrivals = count()
        self._tokens = None if tokens is None else tokens.data
        self._heads, self._weights, self._tags = forest.heads.data, forest.weights.data, forest.tags.data
        self._lefts, self._rights = forest.tails[:, 0].data, forest.tails[:, 1].data
        self._best_edge, self._best_score = (
            forest.best_edge.data,
            np.concatenate([forest.best_score, [0.0]]).data,
        )

    def find(self, node: int, rank: int) -> _Ranked | None:
        """The node's next derivation. Each has the whole limit on work, since the caller says how many."""
        self._work, tasks = Work(), [self._extend(node, rank)]
        while tasks:
            if (request := next(tasks[-1], None)) is None:
                tasks.pop()
            else:
                tasks.append(self._extend(*request))
        return self.found[node][rank] if rank < len(self.found[node]) else None

    def _extend(self, node: int, rank: int) -> Requests:
        """Find the node's derivation of this rank, if it has one. Those before it are already found."""
        if rank == 0:
            self._work.spend(_STEPS_A_NODE)
            edge = self._best_edge[node]
            yield from self._first_of_tails(edge)
            self.found[node] = [_Ranked(self._best_score[node], (edge, 0, 0), self._spelling((edge, 0, 0)))]
            return
        component = int(self._forest.components.component[node])
        if component not in self._queues:
            yield from self._open(component)
        queue = self._queues[component]
        # No node needs more derivations than the one asked for, and a cycle could give it no end of them.
        surplus = []
        while len(self.found[node]) == rank:
            while queue.taken:
                yield from self._advance(queue, component, queue.taken.pop())
            if not queue.heap:
                break
            entry = heapq.heappop(queue.heap)
            if len(self.found[self._heads[entry[3][0]]]) > rank:
                surplus.append(entry)
            else:
                yield from self._first_of_tails(entry[3][0])
                self._take(queue, entry[2], entry[3])
        for entry in surplus:
            heapq.heappush(queue.heap, entry)

    def tags(self, node: int, rank: int) -> Array:
        tags, stack = [], [(node, rank)]
        while stack:
            node, rank = stack.pop()
            if node >= 0:
                edge, left, right = self.found[node][rank].choice
                tags.append(self._tags[edge])
                stack += (self._lefts[edge], left), (self._rights[edge], right)
        self._budget.spend(len(tags) // 4)
        return np.array([tag for tag in reversed(tags) if tag], np.int32)

    def _first_of_tails(self, edge: int) -> Requests:
        for tail in (self._lefts[edge], self._rights[edge]):
            if tail not in self.found:
                yield tail, 0

    def _open(self, component: int) -> Requests:
        queue = self._queues[component] = _Queue()
        order, bounds, _ = self._forest.components
        for node in order[bounds[component] : bounds[component + 1]].tolist():
            if node not in self.found:
                yield node, 0
            best = self.found[node][0]
            queue.taken.append(best.choice)
            queue.spelled.add((node, best.spelling))
            for edge in range(self._forest.first[node], self._forest.first[node + 1]):
                if edge != best.choice[0]:
                    self._push(queue, (edge, 0, 0))

    def _advance(self, queue: _Queue, component: int, choice: Choice) -> Requests:
        """Queue the choices that differ from this one by the next derivation of one tail."""
        edge, left, right = choice
        successors = [(self._rights[edge], right + 1, (edge, left, right + 1))]
        if right == 0:
            successors.append((self._lefts[edge], left + 1, (edge, left + 1, 0)))
        for tail, rank, successor in successors:
            if tail >= 0 and len(self.found[tail]) == rank:
                if self._forest.components.component[tail] == component:
                    queue.parked.setdefault(tail, []).append(successor)
                else:
                    yield tail, rank
            if len(self.found[tail]) > rank:
                self._push(queue, successor)

    def _push(self, queue: _Queue, choice: Choice) -> None:
        if self._budget.steps == math.inf:
            self._work.spend(_STEPS_A_PUSH)
        else:
            self._budget.spend()  # That ends the search as undecided, and not with an error.
        edge, left, right = choice
        score = (
            self._weights[edge]
            + self._score(self._lefts[edge], left)
            + self._score(self._rights[edge], right)
        )
        heapq.heappush(
            queue.heap, (self._best_score[self._heads[edge]] - score, next(self._arrivals), score, choice)
        )

    def _score(self, node: int, rank: int) -> float:
        return self.found[node][rank].score if rank else self._best_score[node]

    def _take(self, queue: _Queue, score: float, choice: Choice) -> None:
        head, spelling = self._heads[choice[0]], self._spelling(choice)
        queue.taken.append(choice)
        if self._tokens is not None:
            if (head, spelling) in queue.spelled:
                return
            queue.spelled.add((head, spelling))
        # Rounding must not make a tie look better than the derivation before it.
        self.found[head].append(_Ranked(min(score, self.found[head][-1].score), choice, spelling))
        for waiting in queue.parked.pop(head, ()):
            self._push(queue, waiting)

    def _spelling(self, choice: Choice) -> tuple[int, int]:
        """The hash of the string, and the base to the power of its length."""
        if self._tokens is None:
            return _EMPTY
        edge, left, right = choice
        value, power = self.found[self._lefts[edge]][left].spelling
        more, shift = self.found[self._rights[edge]][right].spelling
        if (token := self._tokens[edge]) > 0:
            more, shift = more * _BASE + token, shift * _BASE
        elif token:
            more += pow(_BASE, -token, _MODULUS)
        return (value * shift + more) % _MODULUS, power * shift % _MODULUS
