"""The best derivation of each node of a bare hypergraph: Viterbi's algorithm, and on cycles Bellman-Ford."""

import math
from typing import NamedTuple

import numpy as np

from patrec_base import Array, Kernel, helper
from patrec_syntax.digraphs import components
from patrec_syntax.forest.forest import Forest, unwound

_ROUNDS = 16
"""Round a cycle, between two looks at whether it gains."""
_ROUNDING = 1e-12


class Gaining(Exception):
    """A cycle weighs more than 1. `tags` are those of its edges."""

    def __init__(self, tags: Array) -> None:
        self.tags = tags


class _Graph(NamedTuple):
    first: Array
    tails: Array
    weights: Array
    order: Array
    bounds: Array
    is_cyclic: Array


def scored(goal: int, edges: Array, weights: Array, size: int) -> Forest | None:
    """The forest of `size` nodes with edges as `Forest.of` takes them. None if nothing derives the goal.

    Raises:
        Gaining: there is no best derivation.
    """
    scores = np.full(size + 1, -math.inf)
    scores[-1] = 0.0  # It stands for a missing tail.
    forest = Forest.of(goal, edges, weights, np.zeros(len(edges), np.bool_), scores[:-1])
    graph = _Graph(forest.first, forest.tails, forest.weights, *forest.components[:2], forest.is_cyclic)
    settled = 0
    while settled < len(graph.bounds) - 1:
        settled = _relax(graph, scores, forest.best_edge, settled, work=2 * len(edges))
        if weights.max(initial=0) > 0 and forest.is_cyclic.any():
            _refuse_gain(forest)
    if scores[goal] == -math.inf:
        return None
    return _pruned(forest, scores) if scores[graph.order].min() == -math.inf else forest


def best_tags(forest: Forest) -> Array:
    """The tags of the best derivation, in post-order, without the zeros."""
    left, right = forest.tails[forest.best_edge].T.copy()
    return unwound(left, right, forest.tags[forest.best_edge], forest.goal, 2 * len(forest.first))


def _refuse_gain(forest: Forest) -> None:
    """The best edges go round a cycle only if it gains, and in the end they go round any that does."""
    nodes = (forest.best_score > -math.inf).nonzero()[0]
    chosen = forest.best_edge[nodes]
    edges = np.column_stack([nodes, forest.tails[chosen], forest.tags[chosen]]).astype(np.int32)
    best = Forest.of(forest.goal, edges, forest.weights[chosen], nodes < 0, forest.best_score)
    component = components(2 * best.first, best.tails.ravel(), nodes.astype(np.int32)).component
    on_cycle = ((component[best.tails] == component[best.heads, None]) & (best.tails >= 0)).any(axis=1)
    if on_cycle.any():
        raise Gaining(best.tags[on_cycle])


def _pruned(forest: Forest, scores: Array) -> Forest:
    """Without the edges that need a node which nothing derives."""
    kept = np.flatnonzero(scores[forest.tails].min(axis=1) > -math.inf)
    edges = np.column_stack([forest.heads, forest.tails, forest.tags])[kept]
    is_best = forest.best_edge[forest.heads[kept]] == kept
    return Forest.of(forest.goal, edges, forest.weights[kept], is_best, forest.best_score)


@helper
def beats(score: float, best: float) -> bool:
    """Whether a score is better by more than rounding."""
    return min(score * (1 + _ROUNDING), score * (1 - _ROUNDING)) - _ROUNDING > best


@Kernel
def _relax(graph: _Graph, scores: Array, best_edge: Array, start: int) -> int:
    """Settle the components from `start` on. Returns the first that needs more rounds, or their number."""
    first, tails, weights, order, bounds, is_cyclic = graph
    for component in range(start, len(bounds) - 1):
        rounds, changed = 0, True
        while changed:
            if rounds == _ROUNDS:
                return component
            rounds, changed = rounds + 1, False
            for index in range(bounds[component], bounds[component + 1]):
                node = order[index]
                for edge in range(first[node], first[node + 1]):
                    left, right = tails[edge, 0], tails[edge, 1]
                    score = weights[edge] + scores[left] + scores[right]
                    if beats(score, scores[node]):
                        scores[node], best_edge[node] = score, edge
                        changed = is_cyclic[component]
    return len(bounds) - 1
