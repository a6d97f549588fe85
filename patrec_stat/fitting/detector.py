"""The base of all detectors: one hook fits the stages of a scorer, and every way to predict follows."""

from abc import abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from patrec_base import InputError
from patrec_stat.arrays import Floats, Ints
from patrec_stat.decisions import decide
from patrec_stat.fitting.options import Configurable
from patrec_stat.scoring.scorer import Scorer
from patrec_stat.scoring.stage import Stage


class Detector(ClassifierMixin, Configurable):  # type: ignore[misc]
    """A scikit-learn classifier whose `fit` leaves `scorer_`, which does all the predicting."""

    _dtype: ClassVar[Any] = np.float64

    @abstractmethod
    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        """Stages that end in a log score for each class. `y` counts from 0 and leaves no class out."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from `X` (rows × features) and a label for each row."""
        self.check_options()
        rows, labels = validate_data(self, X, y, dtype=self._dtype)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("a detector needs samples of two classes or more, and these have only one class")
        self.scorer_ = Scorer(self.classes_, rows.shape[1], tuple(self._fit(rows, codes)))
        return self

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        """Log posteriors (rows × classes), all finite. Columns follow `classes_`."""
        rows = self._rows(X)
        return self.scorer_.predict_log_proba(rows)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Posteriors (rows × classes), none of them 0."""
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The likeliest class of each row."""
        choices = decide(self.predict_log_proba(X))
        return self.classes_.take(choices)

    def _rows(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "scorer_")
        rows: Floats = validate_data(self, X, dtype=self._dtype, reset=False)
        return rows
