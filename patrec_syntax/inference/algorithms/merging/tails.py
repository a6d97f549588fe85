"""Which prefixes have the same k-tails: the strings of at most k symbols that complete them to a sample."""

import numpy as np

from patrec_base import Array
from patrec_syntax.inference.algorithms.merging.prefix_tree import PrefixTree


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
