"""Naive Bayes on discrete features, counted by scikit-learn."""

from typing import ClassVar

import numpy as np
from sklearn.naive_bayes import CategoricalNB

from patrec_stat.arrays import Floats, Ints
from patrec_stat.conversion.classifiers import staircase
from patrec_stat.densities.base import DensityDetector
from patrec_stat.fitting.binning import bin_counts, bin_edges, binned
from patrec_stat.fitting.options import Count, Positive
from patrec_stat.scoring.stage import Stage


class NaiveBayes(DensityDetector, name="naive-bayes"):
    """Features are independent within a class. `smoothing` is added to every count.

    A feature with more than `bins` values is cut into that many bins of about equal counts.
    """

    bins: Count = 8
    smoothing: Positive = 0.5

    _reach: ClassVar[float] = np.inf

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        edges = bin_edges(X, self.bins)
        counter = CategoricalNB(alpha=self.smoothing, min_categories=bin_counts(edges))
        return [staircase(counter.fit(binned(X, edges), y), edges)]
