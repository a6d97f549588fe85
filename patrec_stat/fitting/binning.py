"""Cutting real-valued features into bins of about equal counts. A feature with few values keeps them all."""

import numpy as np

from patrec_stat.arrays import Floats, Ints

NO_EDGE = float(np.finfo(np.float64).max)
MISSING = -1


def bin_edges(X: Floats, bins: int) -> Floats:
    """Each feature's edges (edges × features), rising, and then `NO_EDGE` where it has fewer than others."""
    columns = [_edges(column[~np.isnan(column)], bins) for column in X.T]
    edges = np.full((max(map(len, columns)), len(columns)), NO_EDGE)
    for feature, column in enumerate(columns):
        edges[: len(column), feature] = column
    return edges


def bin_counts(edges: Floats) -> Ints:
    """How many bins each feature has."""
    counts: Ints = 1 + (edges < NO_EDGE).sum(axis=0)
    return counts


def binned(X: Floats, edges: Floats) -> Ints:
    """The bin of each value, or `MISSING`."""
    bins = np.zeros(X.shape, np.int32)
    for edge in edges:
        bins += edge < X
    bins[np.isnan(X)] = MISSING
    return bins


def contingency(bins: Ints, y: Ints, shape: tuple[int, int], weights: Floats | None = None) -> Floats:
    """Counts (bins × features × classes) for `shape` (bins, classes), with one last bin for `MISSING`."""
    slots, features, classes = shape[0] + 1, bins.shape[1], shape[1]
    cells = (bins % slots * features + np.arange(features)) * classes + y[:, None]
    amounts = None if weights is None else weights.repeat(features)
    counts = np.bincount(cells.ravel(), amounts, slots * features * classes)
    return counts.reshape(slots, features, classes).astype(np.float64)


def between(low: Floats, high: Floats) -> Floats:
    """Thresholds that `low` does not exceed and `high` does, even if no float lies between the two."""
    middle = low / 2 + high / 2
    return np.where(middle < high, middle, low)


def _edges(known: Floats, bins: int) -> Floats:
    values, counts = np.unique(known, return_counts=True)
    gaps = between(values[:-1], values[1:])
    if len(values) <= bins:
        return gaps
    after = np.searchsorted(np.cumsum(counts), np.arange(1, bins) * len(known) / bins)
    return gaps.take(np.unique(np.minimum(after, len(gaps) - 1)))
