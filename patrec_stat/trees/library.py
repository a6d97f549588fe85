"""The trees that scikit-learn grows: CART, the random forest and AdaBoost."""

from abc import abstractmethod
from typing import ClassVar, Literal

import numpy as np
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from patrec_stat.arrays import Floats, Ints
from patrec_stat.conversion.trees import boosted_scores, voted_shares
from patrec_stat.fitting.calibration import Calibrator, smoothing, temperature
from patrec_stat.fitting.detector import Detector
from patrec_stat.fitting.library import fit_aside
from patrec_stat.fitting.options import Count, NonNegative, Positive, Seed
from patrec_stat.fitting.scaling import unit_range
from patrec_stat.scoring.layers import Logarithm
from patrec_stat.scoring.stage import Stage

# The library rounds features to single precision, and takes values within 1e-7 of each other as equal.
_FINEST_EXTENT = 1e-3
_LARGEST_VALUE = 1e30


class _LibraryTrees(Detector):
    """Features that the library could not tell apart in their own units are first brought to 0 to 1."""

    _reach: ClassVar[float] = 1e12

    @abstractmethod
    def _trees(self, X: Floats, y: Ints) -> list[Stage]:
        """As `_fit`, for features that single precision can hold."""

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        ends = np.nan_to_num([np.fmin.reduce(X), np.fmax.reduce(X)])
        extents, sizes = np.ptp(ends, axis=0), np.abs(ends).max(axis=0)
        too_fine = (extents > 0) & (extents < _FINEST_EXTENT * np.maximum(sizes, 1))
        if not (unfit := too_fine | (sizes > _LARGEST_VALUE)).any():
            return self._trees(X, y)
        scaling = unit_range(np.where(unfit, ends, [[0.0], [1.0]]))
        return [scaling, *self._trees(scaling(X), y)]


class _Voting(_LibraryTrees):
    """The options are those of scikit-learn's trees. NaN is a missing value."""

    criterion: Literal["gini", "entropy"] = "gini"
    max_depth: Count | None = None
    min_samples_leaf: Count = 1
    ccp_alpha: NonNegative = 0.0
    random_state: Seed = 0

    _takes_missing: ClassVar[bool] = True


class CART(_Voting, name="cart"):
    """A tree of two-way tests on single features. `ccp_alpha` is the price of a leaf in pruning."""

    _calibrator: ClassVar[Calibrator] = smoothing

    def _trees(self, X: Floats, y: Ints) -> list[Stage]:
        return [voted_shares(fit_aside(DecisionTreeClassifier(**self.get_params()), X, y))]


class RandomForest(_Voting, name="forest"):
    """The vote of trees, each grown on a bootstrap sample with a random few features at each test."""

    n_estimators: Count = 100
    max_features: Count | Literal["sqrt", "log2"] = "sqrt"

    # A forest's vote is far less sure than it is right, and smoothing could only add to that doubt.
    _calibrator: ClassVar[Calibrator] = temperature

    def _trees(self, X: Floats, y: Ints) -> list[Stage]:
        votes = voted_shares(RandomForestClassifier(**self.get_params()).fit(X, y))
        return [votes, Logarithm(1 / self.n_estimators)]


class AdaBoost(_LibraryTrees, name="adaboost"):
    """Trees of `max_depth`, each grown with more weight on the rows that earlier ones got wrong (SAMME)."""

    n_estimators: Count = 100
    max_depth: Count = 8
    max_features: Count | Literal["sqrt", "log2"] | None = "sqrt"
    learning_rate: Positive = 1.0
    random_state: Seed = 0

    _calibrator: ClassVar[Calibrator] = temperature

    def _trees(self, X: Floats, y: Ints) -> list[Stage]:
        # Boosting ends at the first tree that makes no error. Leaves of two rows or more put that off.
        tree = DecisionTreeClassifier(
            max_depth=self.max_depth, max_features=self.max_features, min_samples_leaf=2
        )
        options = {name: getattr(self, name) for name in ("n_estimators", "learning_rate", "random_state")}
        try:
            return [boosted_scores(AdaBoostClassifier(tree, **options).fit(X, y))]
        except ValueError:
            # The library refuses to go on when its first tree is no better than chance.
            return [
                voted_shares(tree.set_params(min_samples_leaf=1, random_state=self.random_state).fit(X, y))
            ]
