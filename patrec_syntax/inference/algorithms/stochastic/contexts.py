"""Stochastic k-testable automata (García and Vidal), or n-grams: a state is the last k - 1 symbols.

With backing off, each state gives some of its probability to a jump to the next shorter context, by the
absolute discounting of Kneser and Ney.
"""

from collections.abc import Sequence

import numpy as np

from patrec_base import Array
from patrec_syntax.regular.automaton import Automaton
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.layout import JUMP

_UNSEEN = 0.5
"""The count, in the empty context, of a symbol that the corpus lacks."""


def k_testable(corpus: Corpus, k: int, backs_off: bool = False) -> Automaton:
    """Without backing off, it accepts the strings whose ends, and pieces of length `k`, are the corpus's."""
    size = len(corpus.alphabet)
    # Each string is followed by a mark, which is also what the next one is preceded by.
    following = np.insert(corpus.symbols.astype(np.int64), corpus.bounds[1:], size)
    contexts = _contexts(following, size, k)
    weights = corpus.weights.repeat(corpus.lengths + 1)
    columns: list[Sequence[Array]] = []
    for length in range(k - 1, -1 if backs_off else k - 2, -1):
        state, target = contexts[length], np.roll(contexts[min(length + 1, k - 1)], -1)
        _, seen, event = np.unique(state * (size + 1) + following, return_index=True, return_inverse=True)
        counts = np.bincount(event, weights)
        # A shorter context counts an event once for each longer one in which it occurs.
        weights = np.bincount(seen, minlength=len(following)).astype(np.float64)
        discount = _discount(counts) if backs_off and length else 0.0
        columns.append((state[seen], following[seen], target[seen], counts - discount))
        if discount:
            jumps = np.full(len(seen), JUMP), contexts[length - 1][seen], np.full(len(seen), discount)
            columns.append((state[seen], *jumps))
    empty = contexts[0][0]
    if backs_off:
        (unseen,) = (corpus.frequencies() == 0).nonzero()
        columns.append(np.broadcast_arrays(empty, unseen, empty, _UNSEEN))
    source, symbol, target, weight = map(np.concatenate, zip(*columns, strict=True))
    ends = symbol == size
    final = np.bincount(source[ends], weight[ends], empty + 1)
    counted = Automaton(corpus.alphabet, source, symbol, target, weight, final).select(~ends)
    return counted.summed().normalized().trimmed()


def _contexts(following: Array, mark: int, k: int) -> list[Array]:
    """For each length below `k`, the state at each position. The longest come first, and the start is 0."""
    previous = np.roll(following, 1)
    numbers = [np.zeros(len(following), np.int64)]
    for _ in range(k - 1):
        earlier = np.where(previous == mark, 0, np.roll(numbers[-1], 1))
        numbers.append(np.unique(earlier * (mark + 1) + (previous + 1) % (mark + 1), return_inverse=True)[1])
    first = 0
    for states in reversed(numbers):
        states += first
        first = int(states.max()) + 1
    return numbers


def _discount(counts: Array) -> float:
    once, twice = (counts == 1).sum(), (counts == 2).sum()
    return min(float((once + 1) / (once + 2 * twice + 2)), 0.9)
