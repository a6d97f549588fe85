"""Medians and other quantiles, by sorting. On what an image holds, NumPy's own take several times as long."""

import numpy as np

from patrec.images.pixels.morphology import Pixels


def quantiles(values: Pixels, *shares: float) -> list[float]:
    """As `np.quantile` defines them, of an array that is not empty."""
    ordered, last = np.sort(values, axis=None), values.size - 1
    found = []
    for share in shares:
        below, part = divmod(share * last, 1)
        low, high = ordered.item(int(below)), ordered.item(min(int(below) + 1, last))
        found.append(low + (high - low) * part)
    return found


def median(values: Pixels) -> float:
    return quantiles(values, 0.5)[0]


def weighted_median(values: Pixels, weights: Pixels) -> float:
    """The least value that half of the weight does not exceed."""
    order = values.argsort()
    running = weights[order].cumsum()
    return float(values[order[running.searchsorted(running[-1] / 2)]])
