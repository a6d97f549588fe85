"""A detector in a package of its own: the nearest class mean, with outliers trimmed away."""

import numpy as np
from scipy.stats import trim_mean

from patrec_stat.fitting.calibration import temperature
from patrec_stat.fitting.detector import Detector
from patrec_stat.fitting.options import Fraction
from patrec_stat.scoring.layers import Dense


class TrimmedMeans(Detector, name="trimmed-means"):
    """`trim` is the share of each feature's values, half at each end, that a class's mean leaves out."""

    trim: Fraction = 0.2

    _calibrator = temperature

    def _fit(self, X, y):
        means = np.array([trim_mean(X[y == label], self.trim / 2) for label in np.unique(y)])
        return [Dense(means.T, -0.5 * (means**2).sum(axis=1))]
