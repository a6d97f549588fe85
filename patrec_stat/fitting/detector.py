"""The base of all detectors: one hook fits the stages of a scorer, and every way to predict follows."""

import warnings
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from patrec_base import InputError
from patrec_stat.arrays import Floats, Ints
from patrec_stat.decisions import decide
from patrec_stat.fitting.calibration import Calibrator, FitPart, held_out
from patrec_stat.fitting.options import Configurable
from patrec_stat.fitting.outliers import wild_rows
from patrec_stat.scoring.layers import fused
from patrec_stat.scoring.scorer import Scorer
from patrec_stat.scoring.stage import Stage

_LARGEST = 1e33
"""Much beyond it, or below its inverse, weights leave the range of single precision."""


class Detector(ClassifierMixin, Configurable):  # type: ignore[misc]
    """A scikit-learn classifier whose `fit` leaves `scorer_`, which does all the predicting.

    A subclass declares its options as fields and writes `_fit`. If its scores are not log probabilities, it
    names a `_calibrator`. Then `_fit` runs on folds first and on all the rows last. Declared in this package
    as `class Mine(Detector, name="mine")`, it is one of `METHODS`.
    """

    _calibrator: ClassVar[Calibrator | None] = None
    _dtype: ClassVar[Any] = np.float64
    _takes_missing: ClassVar[bool] = False
    _reach: ClassVar[float] = 30
    """Rows so many times the data's range away are left out. It is infinite where they do no harm."""

    def __init_subclass__(cls, name: str = "", **options: Any) -> None:
        """`METHODS` reads the name from the source, so that listing the detectors imports none of them."""
        super().__init_subclass__(**options)

    @abstractmethod
    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        """Stages that end in a score for each class. `y` counts from 0 and leaves no class out."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from `X` (rows × features) and a label for each row."""
        rows, codes = self._samples(X, y)
        return self._learn(lambda part: self._fit(rows[part], codes[part]), rows, codes)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Posteriors (rows × classes), none of them 0. Columns follow `classes_`."""
        rows = self._rows(X)
        return self.scorer_.predict_proba(rows)

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        """Natural logarithms of the posteriors, all finite."""
        return np.log(self.predict_proba(X))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The likeliest class of each row."""
        rows = self._rows(X)
        return self.scorer_.predict(rows)

    def decide(self, X: ArrayLike, loss: ArrayLike | None = None, reject_below: float | None = None) -> Ints:
        """An index into `classes_` for each row, as `patrec_stat.decide` chooses it, or `REJECTED`.

        Unlike `predict`, it also rejects the rows that the method itself leaves undecided.
        """
        scores = self.predict_log_proba(X)
        scores[self._undecided(self._rows(X))] = -np.inf
        return decide(scores, loss, reject_below)

    def _undecided(self, rows: Floats) -> NDArray[np.bool_]:
        return np.zeros(len(rows), bool)

    def _samples(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Ints]:
        self.check_options()
        with _as_input_errors():
            rows, labels = validate_data(self, X, y, **self._demands())
            if labels.dtype == object and any(label is None for label in labels):
                raise InputError("every row needs a label, and one is None")
            check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("a detector needs samples of two classes or more, and these have only one class")
        return rows, codes

    def _learn(self, fit: FitPart, X: Floats, y: Ints) -> Self:
        if (is_wild := wild_rows(X, y, self._reach)).any():
            warnings.warn(
                f"{type(self).__name__} leaves out {is_wild.sum()} of {len(X)} rows, which lie far beyond "
                f"all others; the first is row {is_wild.argmax()}",
                stacklevel=3,
            )
            kept = np.flatnonzero(~is_wild)
            return self._learn(lambda part: fit(kept[part]), X[kept], y[kept])
        size = max(float(np.fmax.reduce(X, None)), -float(np.fmin.reduce(X, None)))
        if size > _LARGEST or 0 < size < 1 / _LARGEST:
            raise InputError(f"features of the size {size:.0e} cannot be computed with; rescale them")
        ending = self._ending(fit, X, y)
        self.scorer_ = Scorer(self.classes_, X.shape[1], fused([*fit(slice(None)), *ending]))
        return self

    def _ending(self, fit: FitPart, X: Floats, y: Ints) -> list[Stage]:
        """The stages that turn what `_fit` gives into log posteriors."""
        calibrator = type(self)._calibrator
        return [calibrator(*held_out(fit, X, y))] if calibrator else []

    def _rows(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "scorer_")
        with _as_input_errors():
            rows: Floats = validate_data(self, X, reset=False, **self._demands())
        return rows

    def _demands(self) -> dict[str, Any]:
        finite = "allow-nan" if self._takes_missing else True
        return {"dtype": self._dtype, "order": "C", "ensure_all_finite": finite}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self._takes_missing
        return tags


@contextmanager
def _as_input_errors() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(str(error)) from error
