"""The search for a shortest string with two derivations.

Ambiguity is undecidable, so the search is bounded. For each label of the grammar's network and each length,
it collects the strings derived, as a decision diagram. The automata are deterministic, so a string that
arrives twice has two trees; a cycle is one way for that to happen. Work is taken in order of the shortest
sentence that it can be part of (A*, with exact outside estimates), so the first find is a shortest one.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from patrec_syntax.budget import Budget, OutOfBudget
from patrec_syntax.lint.diagrams import EMPTY_STRING, Diagrams, Overlap, Pattern
from patrec_syntax.strings.network import END, Network

LONGEST = 200
"""No longer sentence is tried. That bounds the depth to which operations on diagrams recurse."""

_NOTHING = -1
"""A label that derives only the empty string, to pad an edge to two tails."""


@dataclass(frozen=True)
class Finding:
    """`pattern` is a shortest sentence with two derivations, if one was found."""

    pattern: Pattern | None
    cleared: int | None
    """No sentence up to this length has two. None if no sentence at all has."""


class _Edge(NamedTuple):
    """`head` derives what `left` does, then what `right` does. A state derives the rest of its rule."""

    head: int
    left: int
    right: int


def find_ambiguity(network: Network, budget: Budget) -> Finding:
    """The network must have no jumps."""
    return _Search(network, budget).run()


class _Search:
    def __init__(self, network: Network, budget: Budget) -> None:
        self._budget = budget
        self._diagrams = Diagrams(budget)
        self._terminals = range(END + 1, network.terminals)
        self._below: dict[int, list[_Edge]] = defaultdict(list)
        self._above: dict[int, list[_Edge]] = defaultdict(list)
        for edge in _edges(network):
            self._below[edge.head].append(edge)
            for tail in {edge.left, edge.right}:
                self._above[tail].append(edge)
        self._left_out_long = False
        self._contexts = self._shortest_contexts(network.owner[network.top], self._shortest_strings())
        self._derived: dict[int, dict[int, int]] = defaultdict(dict)
        """By label and length, the strings so far."""
        self._waiting: dict[tuple[int, int], list[tuple[int, int]]] = {}
        """By label and length, pairs of diagrams whose concatenation is still to be added."""
        self._agenda: list[tuple[int, int, int, int]] = []
        self._arrivals = count()

    def run(self) -> Finding:
        sentence = 0
        try:
            self._offer(_NOTHING, 0, EMPTY_STRING, EMPTY_STRING)
            for terminal in self._terminals:
                self._offer(terminal, 1, self._diagrams.terminal(terminal), EMPTY_STRING)
            while self._agenda:
                sentence, length, _, label = heapq.heappop(self._agenda)
                self._spread(label, length, self._collect(label, length))
        except Overlap as overlap:
            before, after = self._contexts[label]
            return Finding(before + overlap.pattern + after, sentence - 1)
        except OutOfBudget:
            return Finding(None, sentence - 1)
        return Finding(None, LONGEST if self._left_out_long else None)

    def _offer(self, label: int, length: int, left: int, right: int) -> None:
        self._budget.spend()
        if label not in self._contexts:
            return
        sentence = length + sum(map(len, self._contexts[label]))
        if self._fits(sentence):
            if (label, length) not in self._waiting:
                heapq.heappush(self._agenda, (sentence, length, next(self._arrivals), label))
            self._waiting.setdefault((label, length), []).append((left, right))

    def _collect(self, label: int, length: int) -> int:
        """Add the waiting strings to those of the label, and give the diagram of the new ones."""
        union, derived = self._diagrams.disjoint_union, self._derived[label]
        new, *more = (self._diagrams.concatenate(*pair) for pair in self._waiting.pop((label, length)))
        for diagram in more:
            new = union(new, diagram)
        derived[length] = union(derived[length], new) if length in derived else new
        return new

    def _spread(self, label: int, length: int, new: int) -> None:
        """Only new strings are passed on, so that each derivation arrives exactly once."""
        for head, left, right in self._above[label]:
            for more, other in self._derived[right if label == left else left].items():
                self._offer(head, length + more, *((new, other) if label == left else (other, new)))

    def _shortest_strings(self) -> dict[int, Pattern]:
        """Knuth's generalisation of Dijkstra's algorithm."""
        shortest: dict[int, Pattern] = {}
        heap: list[tuple[int, int, Pattern]] = [(0, _NOTHING, ())]
        heap += [(1, terminal, (1 << terminal,)) for terminal in self._terminals]
        while heap:
            length, label, pattern = heapq.heappop(heap)
            if label not in shortest and self._fits(length):
                shortest[label] = pattern
                for head, left, right in self._above[label]:
                    if left in shortest and right in shortest:
                        joined = shortest[left] + shortest[right]
                        heapq.heappush(heap, (len(joined), head, joined))
        return shortest

    def _shortest_contexts(
        self, start: int, shortest: dict[int, Pattern]
    ) -> dict[int, tuple[Pattern, Pattern]]:
        """For each label, the least that must stand before and after it in a sentence."""
        contexts: dict[int, tuple[Pattern, Pattern]] = {}
        heap: list[tuple[int, int, Pattern, Pattern]] = [(0, start, (), ())]
        while heap:
            length, label, before, after = heapq.heappop(heap)
            if label not in contexts and self._fits(length):
                contexts[label] = before, after
                for _, left, right in self._below[label]:
                    if left in shortest and right in shortest:
                        first, second = shortest[left], shortest[right]
                        heapq.heappush(heap, (length + len(second), left, before, second + after))
                        heapq.heappush(heap, (length + len(first), right, before + first, after))
        return contexts

    def _fits(self, length: int) -> bool:
        self._left_out_long |= length > LONGEST
        return length <= LONGEST


def _edges(network: Network) -> Iterator[_Edge]:
    for nonterminal, (state, _) in network.entries.items():
        yield _Edge(nonterminal, state, _NOTHING)
    for state in range(network.top + 3, len(network.owner)):
        if network.exits[state]:
            yield _Edge(state, _NOTHING, _NOTHING)
        for symbol, target in network.moves[state]:
            yield _Edge(state, symbol, target)
