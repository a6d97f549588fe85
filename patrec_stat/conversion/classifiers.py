"""scikit-learn's classifiers that give probabilities, as stages that give their logarithms."""

from typing import Any

import numpy as np

from patrec_stat.arrays import FLOOR, Floats
from patrec_stat.conversion.margins import as_dense, linear_margins
from patrec_stat.conversion.support import Converters, refusal
from patrec_stat.conversion.trees import boosted_scores, voted_shares
from patrec_stat.scoring.gaussians import DiagonalGaussians, Gaussians, triangular
from patrec_stat.scoring.layers import Dense, Logarithm
from patrec_stat.scoring.neighbours import vote_of_neighbours
from patrec_stat.scoring.stage import Stage
from patrec_stat.scoring.staircase import Staircase


def linear_scores(model: Any) -> Dense:
    """Linear functions whose softmax is the posterior. For two classes they differ by the model's one."""
    margins = linear_margins(model)
    return Dense(margins.weights / 2, margins.bias / 2) if len(margins.bias) == 2 else margins


def network_layers(model: Any) -> list[Dense]:
    """The layers of an `MLPClassifier`. Its one logistic output for two classes becomes two scores."""
    *hidden, (weights, bias) = zip(map(as_dense, model.coefs_), map(as_dense, model.intercepts_), strict=True)
    if len(bias) == 1:
        weights, bias = weights * [0, 1], bias * [0, 1]
    elif model.out_activation_ != "softmax":
        raise refusal(model, "it gives several labels a row")
    return [*(Dense(matrix, shift, model.activation) for matrix, shift in hidden), Dense(weights, bias)]


def staircase(model: Any, edges: Floats) -> Staircase:
    """A `CategoricalNB` whose categories are the bins between `edges`."""
    tables = np.zeros((len(edges) + 1, model.n_features_in_, len(model.classes_)))
    for feature, logs in enumerate(model.feature_log_prob_):
        tables[:, feature] = np.pad(logs.T, ((0, len(tables) - logs.shape[1]), (0, 0)), mode="edge")
    return Staircase(edges, _floored(tables), np.zeros_like(tables[0]), _floored(model.class_log_prior_))


def _logistic(model: Any) -> list[Stage]:
    # Before release 1.8, these settings gave one logistic function a class and no softmax.
    if len(model.classes_) > 2 and (
        model.solver == "liblinear" or getattr(model, "multi_class", "") == "ovr"
    ):
        raise refusal(model, "it is one-against-the-rest; use a multinomial solver such as lbfgs")
    return [linear_scores(model)]


def _quadratic(model: Any) -> list[Stage]:
    whiteners = np.zeros((len(model.classes_), model.n_features_in_, model.n_features_in_))
    for whitener, axes, variances in zip(whiteners, model.rotations_, model.scalings_, strict=True):
        whitener[:, : len(variances)] = axes / np.sqrt(variances)
    log_determinants = np.array([np.log(variances).sum() for variances in model.scalings_])
    bias = np.log(np.maximum(model.priors_, FLOOR)) - log_determinants / 2
    return [Gaussians(as_dense(model.means_), triangular(whiteners), bias)]


def _gaussian(model: Any) -> list[Stage]:
    variances = as_dense(model.var_)
    bias = np.log(np.maximum(model.class_prior_, FLOOR)) - np.log(variances).sum(axis=1) / 2
    return [DiagonalGaussians(as_dense(model.theta_), 1 / variances, bias)]


def _multinomial(model: Any) -> list[Stage]:
    return [Dense(_floored(model.feature_log_prob_.T), _floored(model.class_log_prior_))]


def _bernoulli(model: Any) -> list[Stage]:
    present = model.feature_log_prob_.T
    tables = _floored(np.array([np.log1p(-np.exp(present)), present]))
    edges = np.full((1, len(present)), 0.5 if model.binarize is None else float(model.binarize))
    return [Staircase(edges, tables, np.zeros_like(present), _floored(model.class_log_prior_))]


def _categorical(model: Any) -> list[Stage]:
    # The library rounds a value down to its category.
    edges = np.nextafter(np.arange(1.0, model.n_categories_.max()), 0)
    return [staircase(model, np.tile(edges[:, None], model.n_features_in_))]


def _neighbours(model: Any) -> list[Stage]:
    if model.effective_metric_ != "euclidean" or model.weights not in ("uniform", None):
        raise refusal(model, "only the Euclidean metric with uniform weights is supported")
    return [vote_of_neighbours(as_dense(model._fit_X), model._y, model.n_neighbors), Logarithm()]


def _floored(logs: Floats) -> Floats:
    return np.maximum(as_dense(logs), np.log(FLOOR))


_VOTERS = ("DecisionTreeClassifier", "ExtraTreeClassifier", "ExtraTreesClassifier", "RandomForestClassifier")
CLASSIFIERS: Converters = {
    **dict.fromkeys(_VOTERS, lambda model: [voted_shares(model), Logarithm()]),
    "AdaBoostClassifier": lambda model: [boosted_scores(model)],
    "BernoulliNB": _bernoulli,
    "CategoricalNB": _categorical,
    "GaussianNB": _gaussian,
    "KNeighborsClassifier": _neighbours,
    "LinearDiscriminantAnalysis": lambda model: [linear_scores(model)],
    "LogisticRegression": _logistic,
    "LogisticRegressionCV": _logistic,
    "MLPClassifier": lambda model: [*network_layers(model)],
    "MultinomialNB": _multinomial,
    "QuadraticDiscriminantAnalysis": _quadratic,
}
