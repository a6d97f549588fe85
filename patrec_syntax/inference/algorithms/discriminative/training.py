"""Maximum conditional likelihood with a margin (boosted MMI), by L-BFGS on expected counts.

The unknowns are shifts of the log weights, with a Gaussian prior that pulls them towards the given weights.
The weights of one state, or of one left side, keep their sum, so probabilities stay probabilities.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np

from patrec_base import Array, InputError
from patrec_base.progress import track
from patrec_syntax.inference.algorithms.discriminative.weights import Weights
from patrec_syntax.inference.task import whole_number

_RIVALS = 4
_HOPELESS = 7.0
"""A class that trails by this much, after temperature and margin, is no rival."""
_NEGLIGIBLE = 0.005
_LARGEST_SHIFT = 8.0
_FIRST_STEP = 8.0
"""L-BFGS first tries a step of length 1, which this scales."""


@dataclass(frozen=True)
class Regimen:
    """How far training may go."""

    scale: float = 0.25
    """Multiplies the log scores. Below 1, strings that are already right still count."""
    margin: float = 3.0
    """By how much the true class should lead, in scaled scores."""
    freedom: float = 0.9
    """The prior's standard deviation for the shift of a log weight."""
    rounds: int = 14

    def __post_init__(self) -> None:
        whole_number("rounds", self.rounds)
        for name, value in vars(self).items():
            is_number = isinstance(value, Real) and math.isfinite(value)
            if not is_number or value < 0 or (value == 0 and name != "margin"):
                raise InputError(f"`{name}` must be a positive number, not {value!r}")


def trained(classes: Sequence[Weights], truth: Array, regimen: Regimen) -> list[Array]:
    """New weights for each class. `truth` has the class of each sample."""
    from scipy.optimize import minimize

    objective, point = _Objective(classes, truth, regimen), np.zeros(sum(len(one.initial) for one in classes))
    # Classes that are off the shortlist gain unchecked, so it is drawn up again midway.
    stages = 2 if len(classes) > _RIVALS + 2 and regimen.rounds > 1 else 1
    rounds, turns = regimen.rounds // stages, track(range(regimen.rounds), "Telling the classes apart")
    options = {"maxiter": rounds, "maxfun": rounds + 2, "maxls": 4, "ftol": 1e-3}

    def advance(_: Array) -> None:
        next(turns, None)

    for _ in range(stages):
        objective.enlist(point, _RIVALS if stages > 1 else None)
        point = minimize(objective, point, jac=True, method="L-BFGS-B", callback=advance, options=options).x
    list(turns)
    return objective.weights(point)


class _Objective:
    def __init__(self, classes: Sequence[Weights], truth: Array, regimen: Regimen) -> None:
        self._classes, self._regimen = classes, regimen
        self._is_true = truth[:, None] == np.arange(len(classes))
        shares = (self._is_true.sum(axis=0) + 1) / (len(truth) + len(classes))
        self._offsets = np.log(shares) - regimen.margin * self._is_true
        self._cuts = np.cumsum([len(one.initial) for one in classes])[:-1]
        self._contests = np.zeros_like(self._is_true)

    def __call__(self, point: Array) -> tuple[float, Array]:
        """The loss and its gradient."""
        weights, scale = self.weights(point), self._regimen.scale
        scores = self._scores(weights, self._contests)
        rows = self._contests.any(axis=1)
        shares = np.zeros_like(scores)
        totals = np.logaddexp.reduce(scores[rows], axis=1)
        shares[rows] = np.exp(scores[rows] - totals[:, None]) - self._is_true[rows]
        slopes = [self._slope(*each) for each in zip(self._classes, weights, shares.T, strict=True)]
        loss = (totals - scores[rows][self._is_true[rows]]).sum() + _FIRST_STEP**2 * (point @ point) / 2
        return float(loss), _FIRST_STEP * (scale * np.concatenate(slopes) + _FIRST_STEP * point)

    def weights(self, point: Array) -> list[Array]:
        parts = np.split(point * _FIRST_STEP * self._regimen.freedom, self._cuts)
        return [_shifted(one, one.spread(part)) for one, part in zip(self._classes, parts, strict=True)]

    def enlist(self, point: Array, most: int | None) -> None:
        """Add each sample's class to the contests, with all its rivals or so many of the close ones."""
        scores = self._scores(self.weights(point), np.ones_like(self._is_true))
        own, others = scores[self._is_true][:, None], np.where(self._is_true, -np.inf, scores)
        rivals = (others > -np.inf) & (own > -np.inf)
        if most is not None:
            ranks = (-others).argsort(axis=1, kind="stable").argsort(axis=1)
            rivals &= (ranks < most) & (others > own - _HOPELESS)
        self._contests |= rivals | (self._is_true & rivals.any(axis=1, keepdims=True))

    def _scores(self, weights: Sequence[Array], wanted: Array) -> Array:
        scores = np.full(wanted.shape, -np.inf)
        for index, (one, own) in enumerate(zip(self._classes, weights, strict=True)):
            rows = wanted[:, index].nonzero()[0]
            scores[rows, index] = one.totals(own, rows)
        scaled: Array = self._regimen.scale * scores + self._offsets
        return scaled

    def _slope(self, one: Weights, weights: Array, shares: Array) -> Array:
        rows = (np.abs(shares) > _NEGLIGIBLE).nonzero()[0]
        counts = one.counts(weights, rows, shares[rows])
        # What one weight gains, its competitors lose.
        counts -= weights * (np.bincount(one.heads, counts) / _sums(one, weights))[one.heads]
        return self._regimen.freedom * one.gathered(counts)


def _shifted(one: Weights, shifts: Array) -> Array:
    weights = one.initial * np.exp(shifts.clip(-_LARGEST_SHIFT, _LARGEST_SHIFT))
    kept: Array = weights * (_sums(one, one.initial) / _sums(one, weights))[one.heads]
    return kept


def _sums(one: Weights, weights: Array) -> Array:
    return np.maximum(np.bincount(one.heads, weights), np.finfo(float).tiny)
