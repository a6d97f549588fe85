"""Quinlan's ID3 and C4.5: trees that test the feature which tells most about the class."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from patrec_stat.arrays import Floats, Ints, Mask
from patrec_stat.fitting.binning import NO_EDGE, bin_edges, binned
from patrec_stat.fitting.calibration import Calibrator, smoothing
from patrec_stat.fitting.detector import Detector
from patrec_stat.fitting.options import Count, Fraction
from patrec_stat.scoring.stage import Stage
from patrec_stat.trees.grower import Node, Test, flattened, grow, prune
from patrec_stat.trees.information import Merits, best_thresholds, merits, two_way


class _InformationTree(Detector):
    """A feature of whole numbers with at most `max_values` values is discrete, and has a branch for each.

    Any other is cut in two, wherever that gains most at the node. `tree_` lists the nodes, root first.
    """

    max_values: Count = 6
    max_depth: Count | None = None
    min_samples: Count = 1

    _calibrator: ClassVar[Calibrator] = smoothing

    @abstractmethod
    def _worth(self, found: Merits) -> Floats:
        """What each feature's test is worth."""

    def _grow(self, X: Floats, y: Ints) -> list[Node]:
        edges, discrete = bin_edges(X, self.max_values), self._discrete(X)
        bins = binned(X[:, discrete], edges[:, discrete])

        def choose(rows: Ints, weights: Floats) -> Test | None:
            real, least = X[rows][:, ~discrete], self.min_samples - 1e-9
            thresholds = np.zeros(X.shape[1])
            thresholds[~discrete] = best_thresholds(real, y[rows], weights, least)
            branches = np.empty((len(rows), X.shape[1]), np.intp)
            branches[:, discrete], branches[:, ~discrete] = bins[rows], two_way(real, thresholds[~discrete])
            found = merits(branches, y[rows], weights, least)
            if np.isneginf(found.gains).all():
                return None
            best = int(self._worth(found).round(12).argmax())
            cuts = edges[edges[:, best] < NO_EDGE, best] if discrete[best] else thresholds[best : best + 1]
            return Test(best, cuts, X[rows, best])

        return grow(choose, y, self.max_depth)

    def _discrete(self, X: Floats) -> Mask:
        columns = (np.unique(column[~np.isnan(column)]) for column in X.T)
        return np.array([len(values) <= self.max_values and not (values % 1).any() for values in columns])


class ID3(_InformationTree):
    """Takes the test of most information gain, and grows until the leaves are pure."""

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        self.tree_ = self._grow(X, y)
        return [flattened(self.tree_)]

    def _worth(self, found: Merits) -> Floats:
        return found.gains


class C45(_InformationTree):
    """Takes the best gain ratio among tests of at least average gain, and prunes. NaN is a missing value.

    Two branches must each get `min_samples` rows. A lower `confidence` prunes more, and None not at all.
    """

    min_samples: Count = 2
    confidence: Fraction | None = 0.25

    _takes_missing: ClassVar[bool] = True

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        self.tree_ = self._grow(X, y)
        if self.confidence is not None:
            prune(self.tree_, self.confidence)
        return [flattened(self.tree_)]

    def _worth(self, found: Merits) -> Floats:
        good = found.gains >= found.gains[np.isfinite(found.gains)].mean() - 1e-12
        return np.where(good, found.gains / np.maximum(found.split_entropies, 1e-12), -np.inf)
