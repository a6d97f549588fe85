"""The Bayes classifier for Gaussian classes."""

import numpy as np

from patrec_stat.arrays import Floats, Ints
from patrec_stat.fitting.detector import Detector
from patrec_stat.fitting.options import Fraction
from patrec_stat.scoring.gaussians import Gaussians
from patrec_stat.scoring.stage import Stage


class GaussianBayes(Detector):
    """One Gaussian a class, with its covariance shrunk towards a sphere by `shrinkage`."""

    shrinkage: Fraction = 0.1

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        groups = [X[y == label] for label in np.unique(y)]
        covariances = np.array([np.atleast_2d(np.cov(group.T, bias=True)) for group in groups])
        variances, axes = np.linalg.eigh(covariances)
        variances = (1 - self.shrinkage) * variances + (self.shrinkage + 1e-9) * (X.var(axis=0).mean() or 1)
        bias = np.log(np.bincount(y)) - 0.5 * np.log(variances).sum(axis=1)
        means = np.array([group.mean(axis=0) for group in groups])
        return [Gaussians(means, axes / np.sqrt(variances[:, None]), bias)]
