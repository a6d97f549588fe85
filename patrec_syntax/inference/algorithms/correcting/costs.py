"""Learning edit costs from strings that are alike (Ristad and Yianilos).

Each string is paired with its nearest neighbour. The edits between the two are counted over all alignments,
weighted by their probability, and the counts give new probabilities: expectation maximisation.
"""

from collections import defaultdict

import numpy as np

from patrec_base import Array
from patrec_base.progress import track
from patrec_syntax.inference.algorithms.correcting.errors import NOTHING, Channel
from patrec_syntax.inference.algorithms.correcting.prototypes import Prototypes
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.regular.automaton import Automaton
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.layout import JUMP

_ROUNDS = 4
_MOST_PAIRS = 300
_MOST_CANDIDATES = 500
_CELLS_TO_SEARCH = 5e8
_CELLS_TO_COUNT = 2e6
_LONGEST = 500
"""Of a longer string, only the beginning is aligned."""

Pair = tuple[Array, Array]


def learned_edits(corpus: Corpus, groups: Array | None = None, seed: int = 0, effort: float = 1.0) -> Edits:
    """The costs of the edits that turn a string into its neighbour: in its own group, if there are groups."""
    groups = np.zeros(len(corpus), np.int64) if groups is None else groups
    pairs = _neighbours(_beginnings(corpus), groups, np.random.default_rng(seed), effort)
    channel = Channel(corpus, {})
    for _ in track(range(_ROUNDS), "Learning edit costs"):
        tally = defaultdict[tuple[int, int], float](float)
        for seen, meant in pairs:
            _count(channel, seen, meant, tally)
        channel = Channel(corpus, tally)
    return channel.edits()


def _beginnings(corpus: Corpus) -> Corpus:
    return Corpus.of((string[:_LONGEST] for string in corpus), corpus.alphabet)


def _neighbours(corpus: Corpus, groups: Array, random: np.random.Generator, effort: float) -> list[Pair]:
    """Some of the strings, each with the nearest in its group that differs from it."""
    size, searched, counted = len(corpus.alphabet), 0, 0
    candidates: dict[int, Prototypes] = {}
    pairs = []
    for index in random.permutation(len(corpus))[: round(_MOST_PAIRS * effort) + 1]:
        if (group := int(groups[index])) not in candidates:
            members = random.permutation((groups == group).nonzero()[0])[:_MOST_CANDIDATES]
            candidates[group] = Prototypes.of(corpus.select(members))
        others, seen = candidates[group], _string(corpus, index)
        distances = others.distances(seen[:, None] != np.arange(size), np.ones(len(seen)), np.ones(size))
        if distances.any():
            meant = _string(others.corpus, int(np.where(distances > 0, distances, np.inf).argmin()))
            pairs += [(seen, meant), (meant, seen)]
            counted += len(seen) * len(meant)
        searched += len(seen) * len(others.corpus.symbols)
        if searched > _CELLS_TO_SEARCH * effort or counted > _CELLS_TO_COUNT * effort:
            break
    return pairs


def _string(corpus: Corpus, index: int) -> Array:
    return corpus.symbols[corpus.bounds[index] : corpus.bounds[index + 1]]


def _count(channel: Channel, seen: Array, meant: Array, tally: dict[tuple[int, int], float]) -> None:
    """Add the expected edits. The paths of an automaton with a state for each prefix are the alignments."""
    rows, read = np.unique(seen, return_inverse=True)
    columns, column = np.unique(meant, return_inverse=True)
    # The last row and the last column stand for nothing.
    table = np.zeros((len(rows) + 1, len(columns) + 1))
    table[:-1, :-1] = channel.readings(rows, columns)
    table[:-1, -1], table[-1, :-1] = channel.extra[rows], channel.missing[columns]
    symbol, source = (grid.ravel() for grid in np.mgrid[JUMP : len(rows), : len(meant)])
    extra, looping = (grid.ravel() for grid in np.mgrid[: len(rows), : len(meant) + 1])
    cells = np.append(symbol, extra), np.append(column[source], np.full(len(extra), -1))
    names = tuple(channel.alphabet[row] for row in rows)
    sources, targets = np.append(source, looping), np.append(source + 1, looping)
    final = np.arange(len(meant) + 1) == len(meant)
    alignments = Automaton(names, sources, cells[0], targets, table[cells], final.astype(np.float64))
    one = Corpus(names, read.astype(np.int32), np.array([0, len(seen)]), np.ones(1))
    expected = np.zeros_like(table)
    np.add.at(expected, cells, alignments.counts(one).arcs)
    for row, counts in zip([*rows.tolist(), NOTHING], expected.tolist(), strict=True):
        for other, count in zip([*columns.tolist(), NOTHING], counts, strict=True):
            if count:
                tally[row, other] += count
