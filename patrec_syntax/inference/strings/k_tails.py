"""The k-tails method (Biermann and Feldman).

A prefix's k-tails are the strings of at most k symbols that complete it to a sample. Prefixes with the same
k-tails become one state. A larger k gives a smaller language, down to the samples themselves.
"""

from bisect import bisect_left

import numpy as np

from patrec_base import InputError
from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.merging.prefix_tree import PrefixTree
from patrec_syntax.inference.algorithms.merging.quotient import merged_grammar, quotient
from patrec_syntax.inference.algorithms.merging.tails import states_by_tails
from patrec_syntax.inference.task import String, Task, whole_number
from patrec_syntax.regular.corpus import Corpus

_USUAL = 2
_FIRST = 100


def learn(task: Task[String], *, k: int | None = None) -> Grammar:
    """By default `k` is 2, or the least above that which rejects all the negatives."""
    tree, negatives = PrefixTree.of(task.positives, task.alphabet), Corpus.of(task.negatives, task.alphabet)

    def fits(length: int) -> bool:
        if not negatives:
            return True
        # A small k is slow to read with, and soon found out.
        automaton, first = quotient(tree, states_by_tails(tree, length)), np.arange(len(negatives)) < _FIRST
        return all(automaton.bests(some).max() == -np.inf for some in (negatives.select(first), negatives))

    if k is None:
        low = high = _USUAL
        while not fits(high):
            low, high = high + 1, 2 * high
        k = bisect_left(range(high), True, low, key=fits)
    elif not fits(whole_number("k", k, 0)):
        raise InputError(f"with k={k}, k-tails accepts a negative sample; raise k, or leave it out")
    return merged_grammar(task, tree, states_by_tails(tree, k), f"k-tails with k={k}")
