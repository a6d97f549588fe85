"""Turning margins and votes into probabilities, by maximum likelihood on held-out folds.

Margins get one temperature, and votes one amount of smoothing. Neither changes which class wins.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize_scalar

from patrec_stat.arrays import Floats, Ints, log_softmax
from patrec_stat.scoring.layers import Logarithm, Rescale
from patrec_stat.scoring.stage import Stage, run

Fit = Callable[[Floats, Ints], list[Stage]]
_FOLDS = 3


def held_out(fit: Fit, X: Floats, y: Ints) -> tuple[Floats, Ints]:
    """Scores of rows by models that did not see them, and those rows' classes."""
    folds = np.empty_like(y)
    folds[np.argsort(y, kind="stable")] = np.arange(len(y)) % _FOLDS
    folds[np.bincount(y)[y] == 1] = -1
    tests = [folds == fold for fold in np.unique(folds[folds >= 0])]
    scores = [run(fit(X[~test], y[~test]), X[test]) for test in tests] or [run(fit(X, y), X)]
    return np.concatenate(scores), np.concatenate([y[test] for test in tests] or [y])


def temperature(margins: Floats, y: Ints) -> Rescale:
    """The factor that makes margins the best log probabilities."""
    unit = float(np.ptp(margins, axis=1).mean()) or 1.0
    scale = _likeliest(lambda factor: margins * (factor / unit), y, 1e-2, 1e4) / unit
    return Rescale(np.full(margins.shape[1], scale), np.zeros(margins.shape[1]))


def smoothing(shares: Floats, y: Ints) -> Logarithm:
    """The amount to add to each share of a vote that makes the shares the best probabilities."""
    return Logarithm(_likeliest(lambda amount: np.log(shares + amount), y, 1e-6, 1.0))


def _likeliest(scores: Callable[[float], Floats], y: Ints, low: float, high: float) -> float:
    # As in Platt's method, one imagined error keeps a faultless fold from asking for certainty.
    doubt = 1 / (len(y) + 2)

    def loss(exponent: float) -> float:
        logs = log_softmax(scores(np.exp(exponent)))
        return -float((1 - doubt) * logs[np.arange(len(y)), y].mean() + doubt * logs.mean())

    return float(np.exp(minimize_scalar(loss, bounds=np.log([low, high]), options={"xatol": 1e-2}).x))
