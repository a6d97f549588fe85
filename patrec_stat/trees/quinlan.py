"""Quinlan's ID3 and C4.5: trees that test the feature which tells most about the class."""

from abc import abstractmethod
from collections.abc import Callable
from typing import ClassVar

import numpy as np

from patrec_stat.arrays import Floats, Ints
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
    _reach: ClassVar[float] = np.inf

    @abstractmethod
    def _worth(self, found: Merits) -> Floats:
        """What each feature's test is worth."""

    def _grow(self, X: Floats, y: Ints) -> list[Node]:
        return grow(_FeatureTests(X, y, self.max_values, self.min_samples, self._worth), y, self.max_depth)


class _FeatureTests:
    """Chooses each node's test among the best one on each feature."""

    def __init__(
        self, X: Floats, y: Ints, max_values: int, least: int, worth: Callable[[Merits], Floats]
    ) -> None:
        self._X, self._y, self._least, self._worth = X, y, least - 1e-9, worth
        distinct = (np.unique(column[~np.isnan(column)]) for column in X.T)
        self._discrete = np.array(
            [len(values) <= max_values and not (values % 1).any() for values in distinct]
        )
        self._edges = bin_edges(X, max_values)
        self._bins = binned(X[:, self._discrete], self._edges[:, self._discrete])
        self._extents = np.fmax.reduce(X) - np.fmin.reduce(X)

    def __call__(self, rows: Ints, weights: Floats) -> Test | None:
        values, y, real = self._X[rows], self._y[rows], ~self._discrete
        thresholds, branches = np.zeros(values.shape[1]), np.empty(values.shape, np.intp)
        thresholds[real] = best_thresholds(values[:, real], y, weights, self._least)
        branches[:, real], branches[:, ~real] = two_way(values[:, real], thresholds[real]), self._bins[rows]
        found = merits(branches, y, weights, self._least)
        if np.isneginf(found.gains).all():
            return None
        best = self._best(self._worth(found), values, thresholds)
        cuts = (
            thresholds[best : best + 1] if real[best] else self._edges[self._edges[:, best] < NO_EDGE, best]
        )
        return Test(best, cuts, values[:, best])

    def _best(self, worth: Floats, values: Floats, thresholds: Floats) -> int:
        """Deep in a tree many tests are worth the same, and the one with the widest gap is the safest."""
        tied = np.flatnonzero(worth >= worth.max() - 1e-12)
        gaps = np.nanmin(np.abs(values[:, tied] - thresholds[tied]), axis=0) / self._extents[tied]
        return int(tied[np.where(self._discrete[tied], np.inf, gaps).argmax()])


class ID3(_InformationTree, name="id3"):
    """Takes the test of most information gain, and grows until the leaves are pure."""

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        self.tree_ = self._grow(X, y)
        return [flattened(self.tree_)]

    def _worth(self, found: Merits) -> Floats:
        return found.gains


class C45(_InformationTree, name="c45"):
    """Takes the best gain ratio among tests with at least the average gain and half the best, and prunes.

    NaN is a missing value. Two branches must each get `min_samples` rows. A lower `confidence` prunes more,
    and None not at all.
    """

    confidence: Fraction | None = 0.25

    _takes_missing: ClassVar[bool] = True

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        self.tree_ = self._grow(X, y)
        if self.confidence is not None:
            prune(self.tree_, self.confidence)
        return [flattened(self.tree_)]

    def _worth(self, found: Merits) -> Floats:
        # Many useless features would drag the average so low that it let in tests which peel off a few rows.
        enough = max(found.gains[np.isfinite(found.gains)].mean(), found.gains.max() / 2)
        good = found.gains >= enough - 1e-12
        return np.where(good, found.gains / np.maximum(found.split_entropies, 1e-12), -np.inf)
