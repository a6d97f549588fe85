"""The trees that scikit-learn grows: CART, the random forest and AdaBoost."""

from typing import ClassVar, Literal

from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from patrec_stat.arrays import Floats, Ints
from patrec_stat.conversion.trees import boosted_scores, voted_shares
from patrec_stat.fitting.calibration import Calibrator, smoothing, temperature
from patrec_stat.fitting.detector import Detector
from patrec_stat.fitting.options import Count, NonNegative, Positive, Seed
from patrec_stat.scoring.stage import Stage


class _Voting(Detector):
    """The options are those of scikit-learn's trees. NaN is a missing value."""

    criterion: Literal["gini", "entropy"] = "gini"
    max_depth: Count | None = None
    min_samples_leaf: Count = 1
    ccp_alpha: NonNegative = 0.0
    random_state: Seed = 0

    _calibrator: ClassVar[Calibrator] = smoothing
    _takes_missing: ClassVar[bool] = True


class CART(_Voting):
    """A tree of two-way tests on single features. `ccp_alpha` is the price of a leaf in pruning."""

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        return [voted_shares(DecisionTreeClassifier(**self.get_params()).fit(X, y))]


class RandomForest(_Voting):
    """The vote of trees, each grown on a bootstrap sample with a random few features at each test."""

    n_estimators: Count = 100
    max_features: Count | Literal["sqrt", "log2"] = "sqrt"

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        return [voted_shares(RandomForestClassifier(**self.get_params()).fit(X, y))]


class AdaBoost(Detector):
    """Trees of `max_depth`, each grown with more weight on the rows that earlier ones got wrong (SAMME)."""

    n_estimators: Count = 100
    max_depth: Count = 8
    max_features: Count | Literal["sqrt", "log2"] | None = "sqrt"
    learning_rate: Positive = 1.0
    random_state: Seed = 0

    _calibrator: ClassVar[Calibrator] = temperature

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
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
