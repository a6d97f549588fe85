"""Parzen windows: a density is the mean of a window on each sample, of width h₁/√N."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from patrec_stat.arrays import Floats, Ints, precision, squared_norms
from patrec_stat.densities.base import DensityDetector
from patrec_stat.densities.neighbours import samples_and_places
from patrec_stat.fitting.calibration import FitPart, best_setting
from patrec_stat.fitting.options import Positive
from patrec_stat.scoring.kernels import Windows
from patrec_stat.scoring.stage import Stage

Window = Literal["gaussian", "exponential", "hypercube"]
_WILD = 20


class Parzen(DensityDetector, name="parzen"):
    """Class densities from windows of width `h1`/√N, where N counts the samples of all classes.

    With `h1=None` the width is chosen on held-out folds; `h1_` is the one used.
    """

    window: Window = "gaussian"
    h1: Positive | None = None

    def _ending(self, fit: FitPart, X: Floats, y: Ints) -> list[Stage]:
        self.h1_ = self.h1 or best_setting(self._widths(X) * np.sqrt(len(X)), self._windows, X, y)
        return super()._ending(fit, X, y)

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        return self._windows(X, y, self.h1_)

    def _windows(self, X: Floats, y: Ints, h1: float) -> list[Stage]:
        width = float(h1 / np.sqrt(len(X)))
        # Single precision is enough only if the data lie within a modest number of widths from 0.
        rounded = self.window != "hypercube" and np.abs(X).max() < 100 * width
        points = X[np.argsort(y, kind="stable")].astype(precision(X.shape[1]) if rounded else np.float64)
        return [Windows(points, np.bincount(y), self.window, width)]

    def _widths(self, X: Floats) -> Floats:
        """Widths to try, from the size of the data downwards. A few wild rows are not to set that size."""
        distances = np.sqrt(squared_norms(X - np.median(X, axis=0)))
        X = X[distances <= (_WILD * np.median(distances) or np.inf)]
        if self.window == "hypercube":
            return np.geomspace(2, 0.03, 13) * (float(np.ptp(X, axis=0).max()) or 1)
        return np.geomspace(0.5, 2**-7, 7) * (float(np.sqrt(X.var(axis=0).sum())) or 1)


def parzen_density(samples: ArrayLike, at: ArrayLike, h1: float = 1.0, window: Window = "gaussian") -> Floats:
    """The density of `samples` (N × features, or N numbers), estimated at each place in `at`.

    >>> parzen_density([0, 0.2, 0.4, 3], at=[0.2], h1=2, window="hypercube").round(2).tolist()
    [0.75]
    """
    Parzen(window=window, h1=h1).check_options()
    points, places = samples_and_places(samples, at)
    sums = Windows(points, np.array([len(points)]), window, h1 / np.sqrt(len(points)))
    return np.exp(sums(places)[:, 0]) / len(points)
