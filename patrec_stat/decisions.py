"""Bayes decision rules: minimum error, minimum risk, the likelihood ratio, and Chow's rejection.

They serve detectors and the choice between grammars alike. In a loss matrix, the row is the true class and
the column is the decision.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from patrec_base import InputError
from patrec_stat.arrays import Floats, Ints, log_softmax

REJECTED = -1


def decide(
    log_posteriors: ArrayLike, loss: ArrayLike | None = None, reject_below: float | None = None
) -> Ints:
    """The index of the class to choose for each row of `log_posteriors` (rows × classes), or `REJECTED`.

    Rows need not be normalised. The choice has the least risk under `loss`, or the least chance of error
    without one, and ties go to the first class. A row is rejected when the chosen class has a probability
    under `reject_below`, or when every class is impossible.

    >>> scores = np.log([[0.7, 0.3], [0.1, 0.9]])
    >>> decide(scores).tolist(), decide(scores, reject_below=0.8).tolist()
    ([0, 1], [-1, 1])
    >>> decide(scores, loss=[[0, 1], [5, 0]]).tolist()
    [1, 1]
    """
    scores = _log_scores(log_posteriors)
    shares = posteriors(scores)
    choices = scores.argmax(axis=1) if loss is None else _least(risks(shares, loss))
    refused = np.isneginf(scores).all(axis=1)
    if reject_below is not None:
        if not 0 <= reject_below <= 1:
            raise InputError(f"reject_below is a probability, from 0 to 1, and cannot be {reject_below}")
        refused |= shares[np.arange(len(shares)), choices] < reject_below
    return np.where(refused, REJECTED, choices)


def posteriors(log_likelihoods: ArrayLike, priors: ArrayLike | None = None) -> Floats:
    """Bayes' rule on each row (rows × classes). Where every class is impossible, all get 0.

    >>> posteriors(np.log([[0.05, 0.5]]), priors=[1 / 3, 2 / 3]).round(3).tolist()
    [[0.048, 0.952]]
    """
    scores = _log_scores(log_likelihoods)
    if priors is not None:
        scores = scores + np.log(checked_priors(priors, scores.shape[1]))
    possible = ~np.isneginf(scores).all(axis=1)
    shares = np.zeros_like(scores)
    shares[possible] = np.exp(log_softmax(scores[possible]))
    return shares


def risks(probabilities: Floats, loss: ArrayLike) -> Floats:
    """The conditional risk of each decision (rows × decisions): its loss, averaged over the true class."""
    return probabilities @ checked_loss(loss, probabilities.shape[1])


@dataclass(frozen=True)
class RatioTest:
    """The likelihood ratio of the first class to the second, and the threshold that it has to reach."""

    ratio: float
    threshold: float

    @property
    def decision(self) -> int:
        """0 for the first class and 1 for the second."""
        return 0 if self.ratio >= self.threshold else 1


def likelihood_ratio(likelihoods: ArrayLike, priors: ArrayLike, loss: ArrayLike | None = None) -> RatioTest:
    """The rule of least risk for two classes, as p(x|1) / p(x|2) against P₂(λ₂₁ − λ₂₂) / (P₁(λ₁₂ − λ₁₁)).

    >>> test = likelihood_ratio([0.95, 0.01], priors=[0.005, 0.995])
    >>> round(test.ratio), round(test.threshold), test.decision
    (95, 199, 1)
    """
    densities = _numbers(likelihoods, "likelihoods")
    if densities.shape != (2,) or not (densities >= 0).all() or not 0 < densities.sum() < np.inf:
        raise InputError("a likelihood ratio needs two likelihoods, finite, not negative and not both 0")
    costs = 1 - np.eye(2) if loss is None else checked_loss(loss, 2)
    regrets = np.fliplr(costs).diagonal() - costs.diagonal()
    if not (regrets > 0).all():
        raise InputError("a likelihood ratio needs each wrong decision to cost more than the right one")
    first, second = checked_priors(priors, 2) * regrets
    ratio = densities[0] / densities[1] if densities[1] else np.inf
    return RatioTest(float(ratio), float(second / first))


def checked_loss(loss: ArrayLike, classes: int) -> Floats:
    """A loss matrix as an array. Raises InputError unless it is finite and square, one row a class."""
    costs = _numbers(loss, "the loss matrix")
    if costs.shape != (classes, classes) or not np.isfinite(costs).all():
        raise InputError(
            f"the loss matrix must be {classes} × {classes} finite numbers, "
            "with a row for each true class and a column for each decision"
        )
    return costs


def checked_priors(priors: ArrayLike, classes: int) -> Floats:
    """Priors scaled to sum to 1. Raises InputError unless there is a positive number for each class."""
    weights = _numbers(priors, "priors")
    if weights.shape != (classes,) or not (np.isfinite(weights) & (weights > 0)).all():
        raise InputError(f"priors must be {classes} positive numbers, one for each class")
    scaled: Floats = weights / weights.sum()
    return scaled


def _least(values: Floats) -> Ints:
    """The first least value in each row. Sums that differ only by rounding count as tied."""
    slack = 1e-12 * np.abs(least := values.min(axis=1, keepdims=True))
    first: Ints = (values <= least + slack).argmax(axis=1)
    return first


def _log_scores(values: ArrayLike) -> Floats:
    scores = _numbers(values, "log probabilities")
    if scores.ndim != 2 or not scores.shape[1] or not (scores < np.inf).all():
        raise InputError("log probabilities must be a table of rows × classes, with no NaN and no +inf")
    return scores


def _numbers(values: ArrayLike, name: str) -> Floats:
    try:
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers") from error
