"""The k-nearest-neighbour rule, and the k_N-nearest-neighbour estimate of a density."""

from math import ceil, sqrt
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from patrec_base import InputError
from patrec_stat.arrays import Floats, Ints
from patrec_stat.fitting.calibration import Calibrator, smoothing
from patrec_stat.fitting.detector import Detector
from patrec_stat.fitting.options import Count, Positive
from patrec_stat.scoring.kernels import log_ball
from patrec_stat.scoring.neighbours import vote_of_neighbours
from patrec_stat.scoring.search import Search, sketch_axes
from patrec_stat.scoring.stage import Stage


class NearestNeighbours(Detector, name="knn"):
    """The posterior of class i is kᵢ/k, smoothed so that none is 0. Given `k1`, k is k₁√N instead of `k`.

    With very few samples, k is held below twice the size of the median class.
    """

    k: Count = 5
    k1: Positive | None = None

    _calibrator: ClassVar[Calibrator] = smoothing
    _reach: ClassVar[float] = np.inf

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        k = _growing(self.k1, len(X)) if self.k1 else self.k
        # Beyond this, the typical class could be outvoted even at its own samples.
        return [vote_of_neighbours(X, y, min(k, 2 * int(np.median(np.bincount(y))) - 1))]


def knn_density(samples: ArrayLike, at: ArrayLike, k1: float = 1.0) -> Floats:
    """k_N / (N·V) at each place in `at`, where the ball of volume V just holds k_N = k₁√N of the N samples.

    >>> knn_density([0, 1, 2, 7], at=[0.5]).round(2).tolist()
    [0.5]
    """
    NearestNeighbours(k1=k1).check_options()
    points, places = samples_and_places(samples, at)
    k, dimensions = _growing(k1, len(points)), points.shape[1]
    _, distances = Search(points, sketch_axes(points)).nearest(places, k)
    with np.errstate(divide="ignore"):
        log_volumes = log_ball(dimensions) + dimensions / 2 * np.log(distances[:, -1])
    densities: Floats = k / len(points) * np.exp(-log_volumes)
    return densities


def samples_and_places(samples: ArrayLike, at: ArrayLike) -> tuple[Floats, Floats]:
    """Both as tables of finite numbers. A flat list is one feature. Raises InputError unless they match."""
    tables = (check_array(part, dtype=np.float64, ensure_2d=False) for part in (samples, at))
    points, places = (table.reshape(len(table), -1) for table in tables)
    if points.shape[1] != places.shape[1]:
        raise InputError(f"the samples have {points.shape[1]} features and the places {places.shape[1]}")
    return points, places


def _growing(k1: float, samples: int) -> int:
    return min(ceil(k1 * sqrt(samples)), samples)
