"""The k-tails method (Biermann and Feldman).

A prefix's k-tails are the strings of at most k symbols that complete it to a sample. Prefixes with the same
k-tails become one state. A larger k gives a smaller language, down to the samples themselves.
"""

from bisect import bisect_left
from numbers import Integral

import numpy as np

from patrec_base import Array, InputError
from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.merging.prefix_tree import PrefixTree
from patrec_syntax.inference.algorithms.merging.quotient import finished, quotient
from patrec_syntax.inference.task import String, Task
from patrec_syntax.regular.corpus import Corpus

_USUAL = 2


def learn(task: Task[String], *, k: int | None = None) -> Grammar:
    """By default `k` is 2, or the least above that which rejects all the negatives."""
    if k is not None and not (isinstance(k, Integral) and k >= 0):
        raise InputError(f"k is a whole number, 0 or more, not {k!r}")
    tree, negatives = PrefixTree.of(task.positives, task.alphabet), Corpus.of(task.negatives, task.alphabet)

    def fits(length: int) -> bool:
        return (
            not negatives or quotient(tree, states_by_tails(tree, length)).bests(negatives).max() == -np.inf
        )

    if k is None:
        low = high = _USUAL
        while not fits(high):
            low, high = high + 1, 2 * high
        k = bisect_left(range(high), True, low, key=fits)
    elif not fits(k):
        raise InputError(f"with k={k}, k-tails accepts a negative sample; raise k, or leave it out")
    return finished(task, quotient(tree, states_by_tails(tree, k)), f"k-tails with k={k}")


def states_by_tails(tree: PrefixTree, k: int) -> Array:
    """Numbers the prefixes by a 64-bit hash of their k-tails, in order of first appearance."""
    # A set of tails hashes to the sum of a scrambled hash for each first symbol, and the empty set to 0.
    ends = (tree.stops() > 0).astype(np.uint64)
    salt = _scrambled(tree.symbol[1:].astype(np.uint64) + np.uint64(1))
    tails = ends
    for _ in range(min(k, len(tree.levels))):
        shorter, tails = tails[1:], ends.copy()
        live = shorter.nonzero()[0]
        np.add.at(tails, tree.parent[live + 1], _scrambled(shorter[live] + salt[live]))
    _, first, classes = np.unique(tails, return_index=True, return_inverse=True)
    return first.argsort().argsort().take(classes)


def _scrambled(values: Array) -> Array:
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1):
        values = (values ^ values >> np.uint64(shift)) * np.uint64(factor)
    return values
