"""Turning margins and votes into probabilities, by maximum likelihood on held-out folds.

Margins get one temperature, and votes one amount of smoothing. Neither changes which class wins.
"""

import warnings
from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

import numpy as np
from scipy.optimize import minimize_scalar
from sklearn.exceptions import ConvergenceWarning

from patrec_stat.arrays import Floats, Ints, Mask, log_softmax, softmax, typical_gap
from patrec_stat.scoring.layers import Logarithm, Rescale
from patrec_stat.scoring.stage import Stage, run

FitPart = Callable[[Mask | Ints | slice], list[Stage]]
Calibrator = Callable[[Floats, Ints], Stage]
Setting = TypeVar("Setting")

_FOLDS = 4
_ENOUGH_ROWS = 1000


def held_out(fit: FitPart, X: Floats, y: Ints) -> tuple[Floats, Ints]:
    """Scores of rows by models that did not see them, and those rows' classes.

    `fit` is told which rows to learn from, and they always include every class. So the only sample of a class
    is never held out, and if every class has just one, the rows are scored by the model that saw them.
    """
    folds = np.empty_like(y)
    folds[np.argsort(y, kind="stable")] = np.arange(len(y)) % _FOLDS
    folds[np.bincount(y)[y] == 1] = -1
    tests = [folds == fold for fold in np.unique(folds[folds >= 0])]
    tests = tests[: -(-_ENOUGH_ROWS * _FOLDS // len(y))]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        if not tests:
            return run(fit(slice(None)), X), y
        scores = [run(fit(~test), X[test]) for test in tests]
    return np.concatenate(scores, dtype=np.float64), np.concatenate([y[test] for test in tests])


def best_setting(
    settings: Iterable[Setting], fit: Callable[[Floats, Ints, Setting], list[Stage]], X: Floats, y: Ints
) -> Setting:
    """The setting whose held-out log scores, once softened, have the least Brier score."""

    def fit_part(setting: Setting, part: Mask | Ints | slice) -> list[Stage]:
        return fit(X[part], y[part], setting)

    def brier(setting: Setting) -> float:
        scores, truth = held_out(partial(fit_part, setting), X, y)
        errors = softmax(softening(scores, truth)(scores))
        errors[np.arange(len(truth)), truth] -= 1
        return float(np.square(errors).sum())

    return min(settings, key=brier)


def temperature(margins: Floats, y: Ints, log_priors: Floats | float = 0.0) -> Rescale:
    """The factor that makes margins the best log probabilities, once `log_priors` are added to them."""
    unit = typical_gap(margins)
    scale = _likeliest(lambda factor: margins * (factor / unit) + log_priors, y, 1e-3, 1e3) / unit
    return Rescale(np.full(margins.shape[1], scale), np.zeros(margins.shape[1]))


def softening(scores: Floats, y: Ints) -> Rescale:
    """A temperature for scores that are log probabilities already. It adds doubt and never removes any."""
    fitted = temperature(scores, y)
    return Rescale(np.minimum(fitted.scale, 1), fitted.shift)


def smoothing(shares: Floats, y: Ints) -> Logarithm:
    """The amount to add to each share of a vote that makes the shares the best probabilities."""
    return Logarithm(_likeliest(lambda amount: np.log(shares + amount), y, 1e-6, 1e2))


def _likeliest(scores: Callable[[float], Floats], y: Ints, low: float, high: float) -> float:
    # As in Platt's method, one imagined error keeps a faultless fold from asking for certainty.
    doubt = 1 / (len(y) + 2)

    def loss(exponent: float) -> float:
        logs = log_softmax(scores(np.exp(exponent)))
        runner_up = np.sort(logs, axis=1)[:, -2]
        return -float((1 - doubt) * logs[np.arange(len(y)), y].mean() + doubt * runner_up.mean())

    return float(np.exp(minimize_scalar(loss, bounds=np.log([low, high]), options={"xatol": 1e-2}).x))
