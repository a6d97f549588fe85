"""What an automaton that is only partly right can tell the next search."""

import numpy as np

from patrec_base import Array
from patrec_syntax.inference.algorithms.merging.dfa import Dfa
from patrec_syntax.inference.algorithms.merging.prefix_tree import PrefixTree

_SUFFIX_LENGTH = 8
_PRIOR = 0.2


def likeness(dfa: Dfa) -> Array:
    """For each two states, how well they agree on random suffixes: 1 if always, 0 if no better than most."""
    signs = np.append(dfa.accepting, False) * 2.0 - 1
    agreement = np.outer(signs, signs)
    total = agreement.copy()
    for _ in range(_SUFFIX_LENGTH):
        agreement = np.mean([agreement[column][:, column] for column in dfa.completed.T], axis=0)
        total += agreement
    usual, most = np.median(total), _SUFFIX_LENGTH + 1
    scaled: Array = np.clip((total - usual) / max(most - usual, 1e-9), 0, 1)
    return scaled


def suspicion(tree: PrefixTree, states: Array) -> Array:
    """For each node, how doubtful the edge is that leads to its state. About 1 is usual.

    The strings that take a wrong edge go on to need rare edges, made to fit them alone. So each edge's cost
    is shared among the strings that take it, and an edge is doubtful if those strings pay much afterwards.
    """
    edge = states[tree.parent] * len(tree.alphabet) + tree.symbol + 1
    edge[0] = 0
    own = tree.visits / np.bincount(edge, tree.visits)[edge].clip(min=1)
    later, usual = np.zeros((2, len(tree)))
    for level in reversed(tree.levels):
        np.add.at(later, tree.parent[level], later[level] + own[level])
        usual[level] = tree.visits[level] * later[level].sum() / max(tree.visits[level].sum(), 1)
    ratios = (np.bincount(edge, later) + _PRIOR) / (np.bincount(edge, usual) + _PRIOR)
    doubts: Array = ratios[edge]
    return doubts
