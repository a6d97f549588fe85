"""Error-correcting grammatical inference (Rulot and Vidal): an acyclic automaton that grows with each string.

Each node reads one symbol. A string is aligned with the nearest path, keeps the nodes that it matches, and
gets new nodes for the rest.
"""

from collections import Counter
from itertools import pairwise

import numpy as np

from patrec_base import Array, Kernel, helper, limits, past_limit
from patrec_base.progress import track
from patrec_syntax.inference.algorithms.correcting.errors import NOTHING, Channel
from patrec_syntax.regular.automaton import Automaton
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.layout import JUMP

_START, _END = 0, 1
_COARSENESS = 1.5
"""Rare edits have their log probabilities rounded to multiples of this, so that they can share a rule."""


class Growth:
    """The nodes and edges after all of a corpus, and the edits that its later strings needed.

    >>> np.exp(Growth(Corpus.of(["abc", "xbz"])).exact().totals(Corpus.of(["abz", "ac"]))).tolist()
    [0.25, 0.0]
    """

    def __init__(self, corpus: Corpus, seed: int = 0) -> None:
        self._corpus = corpus
        self._symbols = [NOTHING, NOTHING]
        self._order = np.array([_START, _END])
        self._edges = np.zeros((2, 0), np.int64)
        self._uses: dict[tuple[int, int], float] = {}
        tally = Counter[tuple[int, int]]()
        shuffled = np.random.default_rng(seed).permutation(len(corpus)).tolist()
        for turn, index in enumerate(track(shuffled, "Aligning strings")):
            string = corpus.symbols[corpus.bounds[index] : corpus.bounds[index + 1]]
            steps = self._aligned(string) if turn else [(symbol, NOTHING) for symbol in string.tolist()]
            # The errors of the later strings are the best guide to those of strings yet to come.
            if turn and 2 * turn >= len(corpus) - 1:
                tally.update((seen, NOTHING if node < 0 else self._symbols[node]) for seen, node in steps)
            self._add(steps, float(corpus.weights[index]))
        self.channel = Channel(corpus, tally)

    @property
    def nodes(self) -> int:
        return len(self._symbols) - 2

    def exact(self) -> Automaton:
        """One state a node. It accepts the strings, and whatever else their shared parts combine to."""
        source, target, weight, final = self._moves()
        symbol = np.array(self._symbols)[self._order][target]
        return Automaton(self._corpus.alphabet, source, symbol, target, weight, final).normalized()

    def tolerant(self) -> Automaton:
        """With the edits as arcs, so that it accepts every string.

        State `2n - 1` reads node `n`'s symbol, another or none. State `2n` reads extra symbols and moves on.
        """
        source, target, weight, final = self._moves()
        moves = Automaton((), source, source, target, weight, final).normalized()
        channel, alphabet = self.channel, np.arange(len(self._corpus.alphabet))
        meant, extra = np.array(self._symbols)[self._order[1:-1]], _coarse(channel.extra)
        readings = _coarse(channel.readings(alphabet, alphabet))
        readings[alphabet, alphabet] = channel.kept
        table = np.vstack([channel.missing, readings])[:, meant]
        symbol, node = (grid.ravel() for grid in np.mgrid[JUMP : len(alphabet), 1 : len(final)])
        added, after = (grid.ravel() for grid in np.mgrid[: len(alphabet), : len(final)])
        onward, ends = max(1 - extra.sum(), 0.1), np.zeros(2 * len(final) - 1)
        ends[::2] = moves.final * onward
        return Automaton(
            self._corpus.alphabet,
            np.concatenate([2 * node - 1, 2 * after, 2 * source]),
            np.concatenate([symbol, added, np.full(len(source), JUMP)]),
            np.concatenate([2 * node, 2 * after, 2 * target - 1]),
            np.concatenate([table.ravel(), extra[added], moves.weight * onward]),
            ends,
        ).normalized()

    def _moves(self) -> tuple[Array, Array, Array, Array]:
        """Each edge's source, target and count, and each node's count of ending, with the nodes in order."""
        source, target = self._order.argsort()[self._edges]
        uses, ends = np.fromiter(self._uses.values(), np.float64), self._edges[1] == _END
        final = np.bincount(source[ends], uses[ends], self.nodes + 1)
        return source[~ends], target[~ends], uses[~ends], final

    def _aligned(self, string: Array) -> list[tuple[int, int]]:
        """The nearest path, as pairs of a symbol and a node. Either may be `NOTHING`."""
        cells = len(self._order) * (len(string) + 1)
        if cells > limits.chart:
            raise past_limit("the strings are too long and too unlike each other to align", "chart")
        source, target = self._order.argsort()[self._edges]
        by_target = target.argsort(kind="stable")
        first = target[by_target].searchsorted(np.arange(len(self._order) + 1))
        graph = first, source[by_target], np.array(self._symbols)[self._order]
        seen, places = np.empty((2, len(self._order) + len(string)), np.int64)
        work = cells + len(source) * len(string)
        count = _align(string, graph, np.empty(cells, np.int32), seen, places, work=work)
        nodes = np.append(self._order, NOTHING)[places[:count]]
        return list(zip(seen[:count].tolist(), nodes.tolist(), strict=True))[::-1]

    def _add(self, steps: list[tuple[int, int]], repeats: float) -> None:
        path, anchors, anchor, known = [_START], [], _START, len(self._symbols)
        for seen, node in steps:
            if seen != NOTHING and node != NOTHING and self._symbols[node] == seen:
                path.append(anchor := node)
            elif seen != NOTHING:
                path.append(len(self._symbols))
                anchors.append(anchor)
                self._symbols.append(seen)
        places = self._order.argsort()[anchors] + 1
        self._order = np.insert(self._order, places, np.arange(known, len(self._symbols)))
        edges = list(pairwise([*path, _END]))
        new = np.array([edge for edge in edges if edge not in self._uses], np.int64).reshape(-1, 2)
        self._edges = np.hstack([self._edges, new.T])
        for edge in edges:
            self._uses[edge] = self._uses.get(edge, 0.0) + repeats


def _coarse(probabilities: Array) -> Array:
    return np.exp(np.round(np.log(probabilities) / _COARSENESS) * _COARSENESS)


@Kernel
def _align(string: Array, graph: tuple[Array, Array, Array], table: Array, seen: Array, places: Array) -> int:
    """Row `n` of the table has the edits from each prefix to a path up to node `n`. Gives the steps."""
    first, sources, symbols = graph
    width, last = len(string) + 1, len(symbols) - 1
    for column in range(width):
        table[column] = column
    # The end's row serves for the least of each node's predecessors.
    least = table[last * width :]
    for node in range(1, last):
        for column in range(width):
            least[column] = len(symbols) + width
        for edge in range(first[node], first[node + 1]):
            before = table[sources[edge] * width :]
            for column in range(width):
                least[column] = min(least[column], before[column])
        row = table[node * width :]
        row[0] = least[0] + 1
        for column in range(1, width):
            paired = least[column - 1] + (string[column - 1] != symbols[node])
            row[column] = min(paired, least[column] + 1, row[column - 1] + 1)
    column, count = width - 1, 0
    node = _nearest(graph, table, width, last, column)
    while node or column:
        cost, changed = table[node * width + column], column and string[column - 1] != symbols[node]
        before_both = _nearest(graph, table, width, node, column - 1) if node and column else -1
        if before_both >= 0 and table[before_both * width + column - 1] + changed == cost:
            seen[count], places[count], node, column = string[column - 1], node, before_both, column - 1
        elif column and table[node * width + column - 1] + 1 == cost:
            seen[count], places[count], column = string[column - 1], NOTHING, column - 1
        else:
            seen[count], places[count], node = NOTHING, node, _nearest(graph, table, width, node, column)
        count += 1
    return count


@helper
def _nearest(graph: tuple[Array, Array, Array], table: Array, width: int, node: int, column: int) -> int:
    """The predecessor that is nearest to a prefix, and among equals the oldest."""
    first, sources, _ = graph
    best: int = sources[first[node]]
    for edge in range(first[node] + 1, first[node + 1]):
        if table[sources[edge] * width + column] < table[best * width + column]:
            best = sources[edge]
    return best
