"""scikit-learn's scalers, projections, selectors and feature maps, as stages."""

from typing import Any

import numpy as np

from patrec_stat.conversion.margins import as_dense
from patrec_stat.conversion.support import Converters, refusal
from patrec_stat.scoring.columns import Products
from patrec_stat.scoring.kernels import KernelSums
from patrec_stat.scoring.layers import Dense, Rescale
from patrec_stat.scoring.stage import Stage

# So far out that rounding against a large mean loses nothing.
_FAR = 2.0**40


def _standardising(model: Any, centre: Any, spread: Any) -> list[Stage]:
    if getattr(model, "clip", False):
        raise refusal(model, "clip=True is not supported")
    scale = np.ones(model.n_features_in_) / (1 if spread is None else spread)
    return [Rescale(scale, -scale * (0 if centre is None else centre))]


def _projection(model: Any) -> list[Stage]:
    """Any affine map, read off from what it does to the origin and to a point on each axis."""
    probes = np.vstack([np.zeros(model.n_features_in_), _FAR * np.eye(model.n_features_in_)])
    # A plain copy takes arrays, whatever the model was fitted on.
    plain = object.__new__(type(model))
    vars(plain).update({name: value for name, value in vars(model).items() if name != "feature_names_in_"})
    images = as_dense(plain.transform(probes))
    return [Dense((images[1:] - images[0]) / _FAR, images[0])]


def _polynomial(model: Any) -> list[Stage]:
    powers = model.powers_
    factors = np.full((len(powers), max(1, powers.sum(axis=1).max())), model.n_features_in_)
    for row, power in zip(factors, powers, strict=True):
        row[: power.sum()] = np.repeat(np.arange(len(power)), power)
    return [Products(factors)]


def _nystroem(model: Any) -> list[Stage]:
    if model.kernel != "rbf" or model.kernel_params:
        raise refusal(model, "only the kernel 'rbf', set by gamma, is supported")
    weights, gamma = as_dense(model.normalization_.T), model.gamma or 1 / model.n_features_in_
    return [KernelSums(as_dense(model.components_), weights, np.zeros(weights.shape[1]), "rbf", gamma)]


_PROJECTIONS = ("IncrementalPCA", "LinearDiscriminantAnalysis", "PCA", "TruncatedSVD")
_SELECTORS = ("RFE", "SelectFromModel", "SelectKBest", "SelectPercentile", "VarianceThreshold")
TRANSFORMERS: Converters = {
    **dict.fromkeys(_PROJECTIONS, _projection),
    **dict.fromkeys(_SELECTORS, lambda model: [Products(model.get_support(indices=True)[:, None])]),
    "MaxAbsScaler": lambda model: _standardising(model, None, model.scale_),
    "MinMaxScaler": lambda model: _standardising(model, -model.min_ / model.scale_, 1 / model.scale_),
    "Nystroem": _nystroem,
    "PolynomialFeatures": _polynomial,
    "RobustScaler": lambda model: _standardising(model, model.center_, model.scale_),
    "StandardScaler": lambda model: _standardising(
        model, model.mean_ if model.with_mean else None, model.scale_
    ),
}
