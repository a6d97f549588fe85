"""Bringing features to a common scale for training. The scale is then folded into the first layer."""

from dataclasses import replace

import numpy as np

from patrec_stat.arrays import Floats, precision, squared_norms
from patrec_stat.scoring.layers import Dense, Rescale, fused
from patrec_stat.scoring.stage import Stage

_LARGEST_SINGLE_SHIFT = 100
_NETWORK_ROW_LENGTH = 5


def unit_range(X: Floats) -> Rescale:
    """The map of each feature onto 0 to 1. A constant feature becomes 0 whatever value it later has."""
    low, extent = X.min(axis=0), np.ptp(X, axis=0)
    varies = extent > 1e-12 * np.abs(low)
    scale = np.divide(1, extent, out=np.zeros_like(extent), where=varies)
    return Rescale(scale, -low * scale)


def normalising(X: Floats, length: float = 1.0) -> Rescale:
    """The map that centres the rows, gives the features equal ranges, and makes a typical row `length` long.

    Equal variances would blow up a feature that is nearly always the same, such as a pixel in a corner.
    """
    scale, mean = unit_range(X).scale, X.mean(axis=0)
    scale = scale * length / (np.sqrt(squared_norms((X - mean) * scale).mean()) or 1)
    return Rescale(scale, -mean * scale)


def network_scaling(X: Floats) -> Rescale:
    """Normalising for a dense network, whose first weights are drawn for rows of about this length."""
    return normalising(X, _NETWORK_ROW_LENGTH)


def network_stages(scaling: Rescale, layers: list[Dense]) -> list[Stage]:
    """The layers, made to take unscaled rows, in single precision where that is safe."""
    safe = np.abs(scaling.shift).max() < _LARGEST_SINGLE_SHIFT and scaling.scale.max() < 1e20
    dtype = precision(len(scaling.scale)) if safe else np.float64
    folded = fused([scaling, *(_cast(layer, np.float64) for layer in layers)])
    return [_cast(layer, dtype) for layer in folded if isinstance(layer, Dense)]


def _cast(layer: Dense, dtype: type) -> Dense:
    # Weight decay leaves numbers so small that arithmetic on them is slow.
    weights = np.where(np.abs(layer.weights) > 1e-20 * np.abs(layer.weights).max(), layer.weights, 0)
    return replace(layer, weights=weights.astype(dtype, order="C"), bias=layer.bias.astype(dtype))
