"""ALERGIA (Carrasco and Oncina): merging the states of a prefix tree whose futures look alike.

Two states are compatible if, all the way down, no symbol's frequencies differ by more than Hoeffding's
bound allows. The bound is taken in its relative-entropy form, which also tells a rare symbol from an absent
one. The most frequent blue state goes first, and joins the compatible red state that predicts it best.
"""

import math
from typing import NamedTuple

import numpy as np

from patrec_base import Array, Kernel, helper
from patrec_syntax.inference.algorithms.merging.prefix_tree import PrefixTree
from patrec_syntax.regular.automaton import Automaton
from patrec_syntax.regular.corpus import Corpus

_MOST_PAIRS = 300
"""Pairs of states that one test looks at, nearest first."""
_FAINT = 0.002
"""Below a blue state, what has less than this share of its strings is not looked at."""
_PRIOR = 10.0
"""A red state predicts as if it had also seen so many symbols at their usual frequencies."""
_STEPS_PER_CALL = 20_000_000
_NONE = 0


class _Tree(NamedTuple):
    """Edge `e` first leads to node `e`. A node's edges are a linked list, sorted by symbol."""

    first: Array
    sibling: Array
    symbol: Array
    target: Array
    uses: Array
    visits: Array
    stops: Array
    usual: Array
    """The frequency of each symbol in the whole sample, and last of stopping."""


class _Fringe(NamedTuple):
    reds: Array
    """How many there are, and then the nodes."""
    is_red: Array
    pending: Array
    """Room for pairs of nodes."""


def alergia(corpus: Corpus, alpha: float, most_states: int = 1000, lone_start: bool = False) -> Automaton:
    """A deterministic automaton. A smaller `alpha` merges more, and past `most_states` all is merged.

    A `lone_start` is merged with nothing, so strings can only begin as those of the corpus do.
    """
    tree = _tree_of(corpus)
    size = len(tree.first)
    pending = np.zeros(2 * size + 2 * _MOST_PAIRS, np.int64)
    fringe = _Fringe(np.zeros(most_states + 1, np.int64), np.zeros(size, np.bool_), pending)
    fringe.reds[0], fringe.is_red[0] = 1, True
    while _merge_some(tree, fringe, math.log(2 / alpha), 1 + lone_start, work=100 * size):
        pass
    reds = fringe.reds[1 : fringe.reds[0] + 1].tolist()
    number, arcs = {node: state for state, node in enumerate(reds)}, []
    for node in reds:
        edge = tree.first[node]
        while edge:
            arcs.append((number[node], tree.symbol[edge], number[tree.target[edge]], tree.uses[edge]))
            edge = tree.sibling[edge]
    return Automaton.of(corpus.alphabet, arcs, tree.stops[reds]).normalized()


def _tree_of(corpus: Corpus) -> _Tree:
    prefixes = PrefixTree.of(list(corpus), corpus.alphabet, corpus.weights.round().astype(np.int64))
    nodes, children = np.arange(len(prefixes)), prefixes.first_children()
    first = np.where(children[:-1] < children[1:], children[:-1], _NONE).astype(np.int64)
    sibling = np.where(np.append(prefixes.parent[1:], -2) == prefixes.parent, nodes + 1, _NONE)
    visits, stops = prefixes.visits.astype(np.float64), prefixes.stops().astype(np.float64)
    usual = np.append(corpus.frequencies(), corpus.weights.sum()) + 1
    return _Tree(first, sibling, prefixes.symbol, nodes, visits.copy(), visits, stops, usual / usual.sum())


@Kernel
def _merge_some(tree: _Tree, fringe: _Fringe, bound: float, first_rank: int) -> bool:
    """Gives whether there is more to do."""
    reds, steps = fringe.reds, 0
    while steps < _STEPS_PER_CALL:
        edge = _most_frequent_blue(tree, fringe)
        if edge == _NONE:
            return False
        limit = bound if reds[0] < len(reds) - 1 else math.inf
        # Nor does a blue state join one that predicts it much worse than chance does.
        blue, chosen, record = tree.target[edge], -1, -limit / 2
        for rank in range(first_rank, reds[0] + 1):
            evidence = _evidence(tree, reds[rank], blue, limit, fringe.pending)
            if evidence > record:
                chosen, record = reds[rank], evidence
        if chosen < 0:
            reds[0] += 1
            reds[reds[0]], fringe.is_red[blue] = blue, True
        else:
            tree.target[edge] = chosen
            _fold(tree, chosen, blue, fringe.pending)
        steps += _MOST_PAIRS * reds[0]
    return True


@helper
def _most_frequent_blue(tree: _Tree, fringe: _Fringe) -> int:
    chosen, record = _NONE, 0.0
    for rank in range(1, fringe.reds[0] + 1):
        edge = tree.first[fringe.reds[rank]]
        while edge != _NONE:
            if tree.uses[edge] > record and not fringe.is_red[tree.target[edge]]:
                chosen, record = edge, tree.uses[edge]
            edge = tree.sibling[edge]
    return chosen


@helper
def _evidence(tree: _Tree, red: int, blue: int, bound: float, pending: Array) -> float:
    """How much better than chance the red state predicts the blue one's strings, or -inf if they differ."""
    faint, evidence, done, queued = tree.visits[blue] * _FAINT, 0.0, 0, 2
    pending[0], pending[1] = red, blue
    while done < queued:
        red, blue = pending[done], pending[done + 1]
        done += 2
        sizes = tree.visits[red], tree.visits[blue]
        evidence += _event(tree.stops[red], tree.stops[blue], sizes, tree.usual[len(tree.usual) - 1], bound)
        ours, theirs = tree.first[red], tree.first[blue]
        while evidence > -math.inf and (ours != _NONE or theirs != _NONE):
            in_red = ours != _NONE and (theirs == _NONE or tree.symbol[ours] <= tree.symbol[theirs])
            in_blue = theirs != _NONE and (ours == _NONE or tree.symbol[theirs] <= tree.symbol[ours])
            red_count, blue_count = tree.uses[ours] * in_red, tree.uses[theirs] * in_blue
            evidence += _event(
                red_count, blue_count, sizes, tree.usual[tree.symbol[ours if in_red else theirs]], bound
            )
            if in_red and blue_count > faint and queued < 2 * _MOST_PAIRS:
                pending[queued], pending[queued + 1] = tree.target[ours], tree.target[theirs]
                queued += 2
            ours, theirs = tree.sibling[ours] if in_red else ours, tree.sibling[theirs] if in_blue else theirs
        if evidence == -math.inf:
            break
    return evidence


@helper
def _event(red: float, blue: float, sizes: tuple[float, float], usual: float, bound: float) -> float:
    """One symbol's part of the evidence, given its counts in two states."""
    share = (red + blue) / (sizes[0] + sizes[1])
    gap = red / sizes[0] - blue / sizes[1]
    # Relative entropy is at most chi-squared, which needs no logs.
    if gap * gap * sizes[0] * sizes[1] > bound * (sizes[0] + sizes[1]) * share * (1 - share) + 1e-12:
        surprise = _divergence(red, sizes[0], share) + _divergence(blue, sizes[1], share)
        if surprise > bound:
            return -math.inf
    return blue * math.log((red / usual + _PRIOR) / (sizes[0] + _PRIOR)) if blue else 0.0


@helper
def _divergence(count: float, size: float, share: float) -> float:
    present = count * math.log(count / (size * share)) if count else 0.0
    rest = size - count
    return present + (rest * math.log(rest / (size * (1 - share))) if rest else 0.0)


@helper
def _fold(tree: _Tree, red: int, blue: int, pending: Array) -> None:
    """Add the counts of the tree under `blue` along the same paths from `red`, and hang on what is new."""
    pending[0], pending[1], waiting = red, blue, 2
    while waiting:
        waiting -= 2
        red, blue = pending[waiting], pending[waiting + 1]
        tree.visits[red] += tree.visits[blue]
        tree.stops[red] += tree.stops[blue]
        before, ours, theirs = _NONE, tree.first[red], tree.first[blue]
        while theirs != _NONE:
            while ours != _NONE and tree.symbol[ours] < tree.symbol[theirs]:
                before, ours = ours, tree.sibling[ours]
            later = tree.sibling[theirs]
            if ours != _NONE and tree.symbol[ours] == tree.symbol[theirs]:
                tree.uses[ours] += tree.uses[theirs]
                pending[waiting], pending[waiting + 1] = tree.target[ours], tree.target[theirs]
                waiting += 2
            else:
                if before == _NONE:
                    tree.first[red] = theirs
                else:
                    tree.sibling[before] = theirs
                tree.sibling[theirs], before = ours, theirs
            theirs = later
