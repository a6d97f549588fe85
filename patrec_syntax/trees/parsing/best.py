"""The chart of a tree when only the best derivation is wanted: Viterbi's algorithm, with one edge a node."""

import math
from array import array
from collections.abc import Mapping

import numpy as np

from patrec_base import Array
from patrec_syntax.digraphs import components_of
from patrec_syntax.forest.forest import Forest
from patrec_syntax.forest.scoring import beats
from patrec_syntax.parsing.events import CLOSE, KIND_BITS, KIND_MASK, READ
from patrec_syntax.trees.parsing.automaton import TreeAutomaton
from patrec_syntax.trees.parsing.chart import OPENING, Chart, Key


def chain_order(chains: Mapping[str, Mapping[str, int]]) -> dict[str, int] | None:
    """A rank for each nonterminal, above those that it rewrites to. None if such rules form a cycle."""
    names = list(dict.fromkeys([*chains, *(head for heads in chains.values() for head in heads)]))
    number = {name: index for index, name in enumerate(names)}
    component = components_of([[number[head] for head in chains.get(name, ())] for name in names]).component
    ranks = dict(zip(names, (-component).tolist(), strict=True))
    return None if any(ranks[name] == ranks[head] for name in chains for head in chains[name]) else ranks


class BestChart(Chart):
    """A node has all its edges before it is used, so each is scored at once, and only the best is kept."""

    def __init__(self, automaton: TreeAutomaton, ranks: dict[str, int], rules: Array, arcs: Array) -> None:
        """`rules` and `arcs` are their scores."""
        super().__init__(automaton)
        self._ranks = ranks
        self._weights = {CLOSE: rules.data, READ: arcs.data}
        self._scores = array("d", [0.0] * self.size)

    def forest(self, goal: int) -> Forest:
        """Enough of one for `best_tags` and the goal's score."""
        nodes, (heads, *_, tags) = np.arange(self.size + 1), self.edges.T
        tails, scores = self.edges[:, 1:3].copy(), np.frombuffer(self._scores)
        return Forest(goal, nodes, heads, tails, np.zeros(self.size), tags.copy(), nodes[:-1], scores)

    def add(self, nodes: dict[Key, int], key: Key, left: int, right: int, tag: int) -> None:
        scores, weights = self._scores, self._weights.get(tag & KIND_MASK)
        score = (
            (weights[tag >> KIND_BITS] if weights else 0.0)
            + scores[left]
            + (scores[right] if right > 0 else 0.0)
        )
        head = nodes.setdefault(key, self.size)
        if head == self.size:
            self.size += 1
            self._edges.extend((head, left, right, tag))
            scores.append(score)
        elif score > scores[head] and beats(score, scores[head]):
            self._edges[4 * head + 1 : 4 * head + 4] = array("i", (left, right, tag))
            scores[head] = score

    def chain(self, derived: dict[str, int]) -> None:
        if not self._ranks:
            return
        edges = []
        for head, tail, tag in self.chained(derived):
            edges.append((head, tail, tag))
            if head not in derived:
                self.add(derived, head, OPENING, tail, tag)
                self._scores[-1] = -math.inf
        for head, tail, tag in sorted(edges, key=lambda edge: self._ranks[edge[0]]):
            self.add(derived, head, OPENING, tail, tag)
