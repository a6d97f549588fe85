"""Learning the costs by leave-one-out, as in neighbourhood components analysis.

Under fixed correspondences each cost is linear in the weights. So rounds alternate: match held-out graphs
to the other prototypes, and then move the weights, not too far, to make their true classes likelier.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from patrec.classes.graphs.consensus import Consensus
from patrec.classes.graphs.prototypes import Matches, Prototypes
from patrec.classes.graphs.views import Encoded
from patrec_base import Array
from patrec_base.progress import track

# For each round: the share of the graphs that it holds out, the most that the log of a weight may move, and
# whether the consensus is found anew.
_ROUNDS = (
    [(1 / 3, 1.0, False)] * 2
    + [(1 / 3, 1.0, step % 3 == 0) for step in range(5)]
    + [(1, 0.5, False), (1, 0.5, True)]
)
PASSES = sum(share + anew / 2 for share, _, anew in _ROUNDS)
"""The work of learning, in matchings of every graph to every other."""
_FEWEST_HELD_OUT = 150
_FOLDS = 6
_FRIENDS, _RIVALS, _NEAREST = 10, 15, 60
_PULL = 0.1
"""Towards the weights at the start. It decides where the classes are apart under almost any."""


def learned_weights(prototypes: Prototypes, graphs: Sequence[Encoded], rng: np.random.Generator) -> Array:
    """`graphs` are the prototypes."""
    start = weights = prototypes.weights
    able, consensus = with_classmates(prototypes), None
    if not len(able) or len(prototypes.rule_weights) < 2:
        return start
    for share, step, anew in track(_ROUNDS, "Learning the costs"):
        prototypes = prototypes.weighted(weights)
        if anew:
            consensus = Consensus.among(prototypes, graphs, sum(graph.size for graph in graphs) ** 2 / 2)
            prototypes = consensus.applied(prototypes)
        chosen = rng.permutation(able)[: max(_FEWEST_HELD_OUT, round(share * len(able)))]
        terms, is_friend = [], []
        for own, others, matches in held_out(prototypes, consensus, graphs, chosen):
            is_same = prototypes.classes == prototypes.classes[own]
            nearest = _nearest(matches.costs, is_same)
            terms.append(others.terms(graphs[own], matches, nearest))
            is_friend.append(is_same[nearest])
        weights = _improved(weights, start, step, np.array(terms), np.array(is_friend), len(able))
    return weights


def with_classmates(prototypes: Prototypes) -> Array:
    """The prototypes that can be held out."""
    return (np.diff(prototypes.class_starts)[prototypes.classes] > 1).nonzero()[0]


def held_out(
    prototypes: Prototypes, consensus: Consensus | None, graphs: Sequence[Encoded], chosen: Array
) -> Iterator[tuple[int, Prototypes, Matches]]:
    """Each chosen prototype, matched to all as they would be without it. Its cost to itself is `inf`."""
    for fold in np.array_split(chosen, 1 + _FOLDS * len(chosen) // len(prototypes)):
        others = consensus.applied(prototypes, fold) if consensus else prototypes
        for own in fold.tolist():
            matches = others.match(graphs[own])
            matches.costs[own] = np.inf
            yield own, others, matches


def _nearest(costs: Array, is_same: Array) -> Array:
    """The prototypes that count, among which are some of the true class and some of others."""
    order = costs.argsort(kind="stable")[:-1]
    needed = np.concatenate([order[is_same[order]][:_FRIENDS], order[~is_same[order]][:_RIVALS]])
    return np.concatenate([needed, order[~np.isin(order, needed)]])[:_NEAREST]


def _improved(weights: Array, start: Array, step: float, terms: Array, is_friend: Array, count: int) -> Array:
    """`terms` has the shape (held-out graphs, nearest prototypes, weights). They stand for `count` graphs."""
    from scipy.optimize import minimize

    def loss(logs: Array) -> tuple[float, Array]:
        trial = np.exp(logs)
        scores = -(terms @ trial)
        friendly = np.where(is_friend, scores, -np.inf)
        total, right = (np.logaddexp.reduce(part, axis=1, keepdims=True) for part in (scores, friendly))
        slope = np.tensordot(np.exp(friendly - right) - np.exp(scores - total), terms, 2) * count / len(terms)
        penalty = _PULL * ((trial - start) ** 2).sum()
        return count * (total - right).mean() + penalty, trial * (slope + 2 * _PULL * (trial - start))

    logs = np.log(weights)
    bounds = np.column_stack([logs - step, logs + step])
    found: Array = np.exp(
        minimize(loss, logs, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 40}).x
    )
    return found
