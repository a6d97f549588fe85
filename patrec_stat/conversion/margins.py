"""The `decision_function` of scikit-learn's margin classifiers. Two classes get the columns −f and f."""

from itertools import combinations
from typing import Any

import numpy as np

from patrec_stat.arrays import Floats
from patrec_stat.conversion.support import Converters, refusal
from patrec_stat.scoring.columns import Pairwise
from patrec_stat.scoring.kernels import KernelSums
from patrec_stat.scoring.layers import Dense
from patrec_stat.scoring.stage import Stage


def linear_margins(model: Any) -> Dense:
    weights = np.atleast_2d(as_dense(model.coef_)).T
    signs = np.array([-1.0, 1.0]) if weights.shape[1] == 1 else np.ones(weights.shape[1])
    return Dense(np.ascontiguousarray(weights * signs), model.intercept_ * signs)


def pair_margins(model: Any) -> KernelSums | Dense:
    """The margin of each pair of classes under an `SVC`, positive for the first of the pair."""
    ends = np.cumsum([0, *model.n_support_])
    duals = as_dense(model.dual_coef_)
    weights = np.zeros((ends[-1], len(model.intercept_)))
    for pair, (first, second) in enumerate(combinations(range(len(ends) - 1), 2)):
        for own, row in ((first, second - 1), (second, first)):
            weights[ends[own] : ends[own + 1], pair] = duals[row, ends[own] : ends[own + 1]]
    # With two classes, the library turns the margin round.
    sign = -1.0 if len(ends) == 3 else 1.0
    points, weights, bias = as_dense(model.support_vectors_), sign * weights, sign * model.intercept_
    if model.kernel == "linear":
        return Dense(points.T @ weights, bias)
    kernel = (model.kernel, float(model._gamma), float(model.coef0), int(model.degree))
    return KernelSums(points, weights, bias, *kernel)


def as_dense(array: Any) -> Floats:
    """A copy in double precision, of a sparse matrix too."""
    return np.array(array.toarray() if hasattr(array, "toarray") else array, dtype=np.float64, order="C")


def _machines(model: Any) -> list[Stage]:
    if model.kernel not in ("linear", "rbf", "poly", "sigmoid") or model.decision_function_shape != "ovr":
        raise refusal(model, "it needs one of the built-in kernels, and decision_function_shape='ovr'")
    classes = len(model.classes_)
    return [pair_margins(model), Pairwise(classes, votes=classes > 2)]


_LINEAR = (
    "LinearDiscriminantAnalysis",
    "LinearSVC",
    "LogisticRegression",
    "Perceptron",
    "RidgeClassifier",
    "SGDClassifier",
)
MARGINS: Converters = {
    **dict.fromkeys(_LINEAR, lambda model: [linear_margins(model)]),
    "NuSVC": _machines,
    "SVC": _machines,
}
