"""Learning the costs by leave-one-out, as in neighbourhood components analysis.

Under fixed correspondences each cost is linear in the weights. So rounds alternate: match held-out graphs
to the other prototypes, and then move the weights, not too far, to make their true classes likelier.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from patrec.classes.graphs.consensus import Consensus
from patrec.classes.graphs.prototypes import Matches, Prototypes
from patrec.classes.graphs.views import Encoded
from patrec_base import Array
from patrec_base.batches import spread
from patrec_base.progress import track


class _Round(NamedTuple):
    share: float
    """Of the graphs, that it holds out."""
    step: float
    """The most that the log of a weight may move."""
    renews_consensus: bool


class _Trials(NamedTuple):
    """For each held-out graph, and each of the prototypes that are looked at for it."""

    unmatched: Array
    changes: Array
    """The two halves of `Prototypes.terms`."""
    is_friend: Array
    stands_for: Array
    """The log of the number of prototypes."""


_ROUNDS = [
    *(_Round(1 / 3, 1.0, number in (2, 5)) for number in range(7)),
    _Round(1, 0.5, False),
    _Round(1, 0.5, True),
]
PASSES = sum(one.share + one.renews_consensus / 2 for one in _ROUNDS)
"""The work of learning, in matchings of every graph to every other."""
_FEWEST_HELD_OUT = 150
_FOLDS = 6
_FRIENDS, _RIVALS, _NEAREST, _FARTHER = 10, 15, 48, 32
_PULL = 0.1
"""Towards the weights at the start. It decides where the classes are apart under almost any."""


def learned_weights(prototypes: Prototypes, graphs: Sequence[Encoded], rng: np.random.Generator) -> Array:
    """`graphs` are the prototypes."""
    start = weights = prototypes.weights
    able, consensus = with_classmates(prototypes), None
    if not len(able) or len(prototypes.rule_weights) < 2:
        return start
    for share, step, renews_consensus in track(_ROUNDS, "Learning the costs"):
        prototypes = prototypes.weighted(weights)
        if renews_consensus:
            consensus = Consensus.among(prototypes, graphs, sum(graph.size for graph in graphs) ** 2 / 2)
            prototypes = consensus.applied(prototypes)
        chosen = rng.permutation(able)[: max(_FEWEST_HELD_OUT, round(share * len(able)))]
        work = partial(_trial, HeldOut(prototypes, consensus, graphs, chosen))
        rows = spread(work, list(zip(chosen.tolist(), rng.random(len(chosen)), strict=True)), "Holding out")
        trials = _Trials(*map(np.array, zip(*rows, strict=True)))
        weights = _improved(weights, start, step, trials, len(able))
    return weights


def with_classmates(prototypes: Prototypes) -> Array:
    """The prototypes that can be held out."""
    return (np.diff(prototypes.class_starts)[prototypes.classes] > 1).nonzero()[0]


class HeldOut:
    """Matches each chosen prototype to all, as they would be without it. Its cost to itself is `inf`."""

    def __init__(
        self, prototypes: Prototypes, consensus: Consensus | None, graphs: Sequence[Encoded], chosen: Array
    ) -> None:
        self.graphs = graphs
        self.others: dict[int, Prototypes] = {}
        for fold in np.array_split(chosen, 1 + _FOLDS * len(chosen) // len(prototypes)):
            others = consensus.applied(prototypes, fold) if consensus else prototypes
            self.others |= dict.fromkeys(fold.tolist(), others)

    def matches(self, own: int) -> Matches:
        matches = self.others[own].match(self.graphs[own])
        matches.costs[own] = np.inf
        return matches

    def scores(self, own: int) -> Array:
        return self.others[own].scores(self.matches(own).costs)


def _trial(held_out: HeldOut, turn: tuple[int, float]) -> tuple[Array, ...]:
    """One row of each of `_Trials`, for a prototype and a random number."""
    own, chance = turn
    others, matches = held_out.others[own], held_out.matches(own)
    is_friend = others.classes == others.classes[own]
    seen, stands_for = _looked_at(matches.costs, is_friend, chance)
    return *others.terms(held_out.graphs[own], matches, seen), is_friend[seen], stands_for


def _looked_at(costs: Array, is_friend: Array, chance: float) -> tuple[Array, Array]:
    """The nearest prototypes, with some of the true class and some of others, and a sample of the rest.

    Without that sample it would seem best to ignore whatever made the nearest rivals near.
    """
    order = costs.argsort(kind="stable")[:-1]
    needed = np.concatenate([order[is_friend[order]][:_FRIENDS], order[~is_friend[order]][:_RIVALS]])
    near, rest = np.split(np.concatenate([needed, order[~np.isin(order, needed)]]), [_NEAREST])
    count = min(_FARTHER, len(rest))
    stride = len(rest) / count if count else 1.0
    far = rest[((np.arange(count) + chance) * stride).astype(int)]
    return np.concatenate([near, far]), np.log([1.0] * len(near) + [stride] * count)


def _improved(weights: Array, start: Array, step: float, trials: _Trials, count: int) -> Array:
    """The trials stand for `count` graphs."""
    from scipy.optimize import minimize

    def loss(logs: Array) -> tuple[float, Array]:
        tried = np.exp(logs)
        # Matches that cease to pay are dropped. A loss blind to that can lead to where none pays.
        saved = np.maximum(-(trials.changes @ tried), 0.0)
        scores = trials.stands_for + saved - trials.unmatched @ tried
        friendly = np.where(trials.is_friend, scores, -np.inf)
        total, right = (np.logaddexp.reduce(part, axis=1, keepdims=True) for part in (scores, friendly))
        shares = (np.exp(friendly - right) - np.exp(scores - total)) * count / len(scores)
        slope = np.tensordot(shares, trials.unmatched, 2)
        slope += np.tensordot(shares * (saved > 0), trials.changes, 2)
        penalty = _PULL * ((tried - start) ** 2).sum()
        return count * (total - right).mean() + penalty, tried * (slope + 2 * _PULL * (tried - start))

    logs = np.log(weights)
    bounds = np.column_stack([logs - step, logs + step])
    best = minimize(loss, logs, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 40})
    return np.asarray(np.exp(best.x))
