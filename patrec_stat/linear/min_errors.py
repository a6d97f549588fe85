"""Criteria for classes that overlap: the piecewise quadratic one, and the count of misclassified rows.

The first is convex. Minimising the second is NP-hard, so it is approached through ever sharper smooth steps,
and finished by exact searches along lines.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np
from scipy.optimize import minimize
from sklearn.utils import check_random_state

from patrec_stat.arrays import Floats, Ints, typical_gap
from patrec_stat.fitting.convergence import Outcome
from patrec_stat.fitting.options import Count, NonNegative, Seed
from patrec_stat.linear.base import LinearDetector, count_errors, leads, pull
from patrec_stat.scoring.layers import logistic

# From the rows' leads (rows × classes) to the total cost, and to how fast each lead lowers it.
Criterion = Callable[[Floats], tuple[float, Floats]]
_SHARPNESSES = (2, 4, 8, 16, 32)


class MinimumErrors(LinearDetector, name="min-errors"):
    """Minimises the "count" of errors, or the "quadratic" sum of the squared shortfalls from a margin of 1.

    `ridge` weighs the squared weights in each smooth descent, which takes up to `max_iter` steps. The count
    is then searched along `lines` random lines.
    """

    criterion: Literal["count", "quadratic"] = "count"
    ridge: NonNegative = 0.1
    max_iter: Count = 500
    lines: Count = 200
    random_state: Seed = 0

    def _machine(self, X: Floats, y: Ints) -> tuple[Floats, Outcome]:
        start = np.zeros((X.shape[1], y.max() + 1))
        weights, outcome = descend(shortfall, start, X, y, self.ridge, self.max_iter)
        return (self._fewest(weights, X, y) if self.criterion == "count" else weights), outcome

    def _fewest(self, weights: Floats, X: Floats, y: Ints) -> Floats:
        tried = [weights]
        for sharpness in _SHARPNESSES:
            tried.append(
                descend(_smooth_count(sharpness), tried[-1], X, y, self.ridge, self.max_iter // 10 + 1)[0]
            )
        weights = min(tried, key=lambda candidate: count_errors(X @ candidate, y))
        random = check_random_state(self.random_state)
        for _ in range(self.lines):
            direction = random.standard_normal(weights.shape)
            weights = weights + _best_move(X @ weights, X @ direction, y) * direction
        # The count leaves the scale free, and a temperature fitted on folds needs it the same in each.
        return weights * (typical_gap(X @ tried[0]) / typical_gap(X @ weights))


def shortfall(gaps: Floats) -> tuple[float, Floats]:
    """The piecewise quadratic criterion: a lead of 1 or more costs nothing."""
    short = np.maximum(1 - gaps, 0)
    return float(np.vdot(short, short)), 2 * short


def descend(
    criterion: Criterion, start: Floats, X: Floats, y: Ints, ridge: float, steps: int
) -> tuple[Floats, Outcome]:
    """Weights that minimise a criterion and a ridge on all but the offsets, by L-BFGS."""

    def cost(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(start.shape)
        total, slopes = criterion(leads(X @ weights, y))
        gradient = -pull(X, y, slopes)
        gradient[:-1] += 2 * ridge * weights[:-1]
        return total + ridge * float(np.vdot(weights[:-1], weights[:-1])), gradient.ravel()

    found = minimize(
        cost, start.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": steps, "ftol": 1e-7}
    )
    complaint = f"the criterion still falls after {steps} steps" if found.status == 1 else ""
    return found.x.reshape(start.shape), Outcome(found.nit, complaint)


def _smooth_count(sharpness: float) -> Criterion:
    def criterion(gaps: Floats) -> tuple[float, Floats]:
        worst = np.arange(len(gaps)), gaps.argmin(axis=1)
        wrong = logistic(-sharpness * gaps[worst])
        slopes = np.zeros_like(gaps)
        slopes[worst] = sharpness * wrong * (1 - wrong)
        return float(wrong.sum()), slopes

    return criterion


def _best_move(scores: Floats, change: Floats, y: Ints) -> float:
    """The t for which `scores + t × change` has the fewest errors, or 0 if none has fewer.

    Each row is right on one interval of t, so a sweep over the intervals' ends finds it.
    """
    gaps, slopes = leads(scores, y), leads(change, y)
    with np.errstate(divide="ignore", invalid="ignore"):
        crossings = -gaps / slopes
    opens = np.fmax.reduce(np.where(slopes > 0, crossings, -np.inf), axis=1, initial=-1e6)
    closes = np.fmin.reduce(np.where(slopes < 0, crossings, np.inf), axis=1, initial=1e6)
    ends = np.concatenate([closes[opens < closes], opens[opens < closes]])
    if not len(ends):
        return 0.0
    order = np.argsort(ends, kind="stable")
    most = np.cumsum(np.where(order < len(ends) / 2, -1, 1)).argmax()
    move = float(ends[order[most : most + 2]].mean())
    return move if count_errors(scores + move * change, y) < count_errors(scores, y) else 0.0
