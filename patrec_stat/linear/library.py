"""Linear methods that scikit-learn fits: Fisher's discriminant, the linear SVM and logistic regression."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from patrec_stat.arrays import Floats, Ints
from patrec_stat.conversion.classifiers import linear_scores
from patrec_stat.fitting.convergence import Outcome
from patrec_stat.fitting.library import fit_aside, fit_quietly
from patrec_stat.fitting.options import Count, NonNegative, Positive
from patrec_stat.linear.base import LinearDetector


class Fisher(LinearDetector, name="fisher"):
    """The projection S_w⁻¹(m₂ − m₁), in `coef_`, and the threshold that is best if the classes are Gaussian.

    `ridge` times the features' mean variance is added to the diagonal of the within-class covariance.
    """

    ridge: NonNegative = 0.01

    def _machine(self, X: Floats, y: Ints) -> tuple[Floats, Outcome]:
        covariance = _RidgedCovariance(self.ridge / (X.shape[1] - 1))
        # The library wants more rows than classes, and each row twice gives the same estimates.
        rows = np.tile(np.arange(len(y)), 2 if len(y) == y.max() + 1 else 1)
        return _fitted(LinearDiscriminantAnalysis("lsqr", covariance_estimator=covariance), X[rows], y[rows])


class LinearSVM(LinearDetector, name="svm-linear"):
    """Planes of widest margin. `C` is the price of crossing the margin, for rows scaled to length 1."""

    C: Positive = 3.0
    max_iter: Count = 1000

    def _machine(self, X: Floats, y: Ints) -> tuple[Floats, Outcome]:
        return _fitted(LinearSVC(C=self.C, dual=False, tol=1e-3, max_iter=self.max_iter), X, y)


class Logistic(LinearDetector, name="logistic"):
    """The maximum entropy model. `C` is the inverse of the ridge, for rows scaled to length 1."""

    C: Positive = 20.0
    max_iter: Count = 1000

    def _machine(self, X: Floats, y: Ints) -> tuple[Floats, Outcome]:
        model = LogisticRegression(max_iter=self.max_iter)
        # From version 1.10, scikit-learn takes the ridge itself and warns of its inverse.
        ridge = {"alpha": 1 / self.C} if hasattr(model, "alpha") else {"C": self.C}
        return _fitted(model.set_params(**ridge), X, y)


class _RidgedCovariance(BaseEstimator):  # type: ignore[misc]
    """Unlike the library's own shrinkage, a ridge also serves a class that has no spread at all."""

    def __init__(self, ridge: float) -> None:
        self.ridge = ridge

    def fit(self, X: Floats) -> Self:
        centred = X - X.mean(axis=0)
        self.covariance_ = centred.T @ centred / len(X) + self.ridge * np.eye(X.shape[1])
        return self


def _fitted(model: Any, X: Floats, y: Ints) -> tuple[Floats, Outcome]:
    fit = fit_aside if isinstance(model, LinearSVC) else fit_quietly
    functions = linear_scores(fit(model, X[:, :-1], y))
    steps = int(np.max(getattr(model, "n_iter_", 1)))
    complaint = (
        f"the weights still move after {steps} steps" if steps >= getattr(model, "max_iter", np.inf) else ""
    )
    return np.vstack([functions.weights, functions.bias]), Outcome(steps, complaint)
