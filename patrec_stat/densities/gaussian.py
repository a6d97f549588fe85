"""The Bayes classifier for Gaussian classes, regularised as in Friedman's discriminant analysis."""

from typing import Literal

import numpy as np
from scipy.linalg import solve_triangular

from patrec_base import InputError
from patrec_stat.arrays import Floats, Ints, precision
from patrec_stat.densities.base import DensityDetector
from patrec_stat.fitting.calibration import FitPart, best_setting
from patrec_stat.fitting.options import Fraction
from patrec_stat.fitting.scaling import normalising
from patrec_stat.scoring.gaussians import DiagonalGaussians, Gaussians
from patrec_stat.scoring.layers import Dense
from patrec_stat.scoring.stage import Stage

_SHRINKAGES = (1e-4, 1e-2, 0.05, 0.2, 0.5, 0.8)
_LEAST_VARIANCE = 1e-10


class GaussianBayes(DensityDetector, name="bayes"):
    """One Gaussian a class, with a "full" or "diagonal" covariance of its own, or one "shared" by all.

    Each covariance moves by the fraction `shrinkage` towards a diagonal one in proportion to the features'
    squared ranges. `None` chooses the fraction on held-out folds; `shrinkage_` is the one used.
    """

    covariance: Literal["full", "shared", "diagonal"] = "full"
    shrinkage: Fraction | None = None

    def _ending(self, fit: FitPart, X: Floats, y: Ints) -> list[Stage]:
        chosen = self.shrinkage is None
        self.shrinkage_ = (
            best_setting(_SHRINKAGES, self._gaussians, X, y) if chosen else self.shrinkage or 0.0
        )
        return super()._ending(fit, X, y)

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        return self._gaussians(X, y, self.shrinkage_)

    def _gaussians(self, X: Floats, y: Ints, shrinkage: float) -> list[Stage]:
        scale = normalising(X, np.sqrt(X.shape[1])).scale
        log_shares = np.log(np.bincount(y) / len(y))
        means = np.array([X[y == label].mean(axis=0) for label in range(len(log_shares))])
        residuals = (X - means[y]) * scale
        ridge = shrinkage * (np.square(residuals).mean() or 1) + _LEAST_VARIANCE
        residuals *= np.sqrt(1 - shrinkage)
        if self.covariance == "shared":
            return [_shared(means, scale[:, None] * _whitener(residuals, ridge), log_shares)]
        groups = [residuals[y == label] for label in range(len(means))]
        if self.covariance == "diagonal":
            variances = np.array([np.square(group).mean(axis=0) for group in groups]) + ridge
            precisions = np.maximum(scale**2 / variances, np.finfo(float).tiny)
            return [DiagonalGaussians(means, precisions, log_shares - 0.5 * np.log(variances).sum(axis=1))]
        whiteners = np.array([_whitener(group, ridge) for group in groups])
        bias = log_shares + np.log(whiteners.diagonal(axis1=1, axis2=2)).sum(axis=1)
        return [Gaussians(means, (scale[:, None] * whiteners).astype(precision(X.shape[1])), bias)]


def _whitener(residuals: Floats, ridge: float) -> Floats:
    """The upper triangular W for which WW′ is the inverse of the residuals' covariance plus the ridge."""
    identity = np.eye(residuals.shape[1])
    try:
        root = np.linalg.cholesky(residuals.T @ residuals / len(residuals) + ridge * identity)
    except np.linalg.LinAlgError:
        raise InputError("a class's covariance is singular; raise the option shrinkage") from None
    return np.transpose(solve_triangular(root, identity, lower=True))


def _shared(means: Floats, whitener: Floats, log_shares: Floats) -> Dense:
    """With one covariance the quadratic term is the same for all classes, and a linear function is left."""
    centre = means.mean(axis=0)
    whitened = (means - centre) @ whitener
    weights = whitener @ whitened.T
    return Dense(weights, log_shares - 0.5 * np.square(whitened).sum(axis=1) - centre @ weights)
