"""The scorer: a chain of stages whose last gives a log score for each class."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from math import isfinite
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from patrec_base import InputError
from patrec_stat.arrays import Floats, in_chunks
from patrec_stat.scoring.layers import Rescale
from patrec_stat.scoring.stage import Stage, width_after

_NUMBERS_IN_CHUNK = 2**16
_FEWEST_IN_CHUNK = 256
_ROWS_WORTH_COMPILING = 5000
_FLOATS = (np.dtype(np.float64), np.dtype(np.float32))


@dataclass(frozen=True, eq=False, repr=False)
class Scorer:
    """A fitted detector as plain arrays. Columns of probabilities follow `classes_`, and none is 0."""

    classes_: NDArray[Any]
    n_features_in_: int
    stages: tuple[Stage, ...]

    def __post_init__(self) -> None:
        if not self.stages or width_after(self.stages, self.n_features_in_) != len(self.classes_):
            raise InputError("the scorer is damaged: it does not give one score for each class")

    def __repr__(self) -> str:
        kinds = " → ".join(stage.kind for stage in self.stages)
        return f"<Scorer: {self.n_features_in_} features → {kinds} → {len(self.classes_)} classes>"

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Posteriors (rows × classes) of `X` (rows × features). Raises InputError for unusable rows."""
        rows = self._rows(X)
        if len(rows) <= 1:
            return self._posteriors(rows) if len(rows) else np.empty((0, len(self.classes_)))
        if len(rows) >= _ROWS_WORTH_COMPILING:
            for stage in self.stages:
                stage.compile()
        return in_chunks(self._posteriors, rows, self._rows_in_chunk)

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        """Natural logarithms of the posteriors, all finite."""
        return np.log(self.predict_proba(X))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The likeliest class of each row."""
        labels: NDArray[Any] = self.classes_[self.predict_proba(X).argmax(axis=1)]
        return labels

    @cached_property
    def takes_missing(self) -> bool:
        """Whether NaN may stand for a missing value."""
        return next((stage.takes_missing for stage in self.stages if not isinstance(stage, Rescale)), False)

    @cached_property
    def _rows_in_chunk(self) -> int:
        """So many that the widest table on their way stays in the cache."""
        widths = accumulate(self.stages, lambda width, stage: stage.width(width), initial=self.n_features_in_)
        return max(_FEWEST_IN_CHUNK, _NUMBERS_IN_CHUNK // max(widths))

    def _rows(self, X: ArrayLike) -> Floats:
        try:
            rows = np.asarray(X)
            if rows.dtype.kind == "O":
                rows = rows.astype(np.float64)
        except (TypeError, ValueError) as error:
            raise InputError("the detector takes a table of numbers, one row a pattern") from error
        if rows.ndim != 2 or rows.shape[1] != self.n_features_in_ or rows.dtype.kind not in "fiub":
            given = f"an array of {rows.dtype} with shape {rows.shape}"
            raise InputError(f"the detector takes rows of {self.n_features_in_} numbers, not {given}")
        return rows

    def _posteriors(self, rows: Floats) -> Floats:
        if rows.dtype not in _FLOATS:
            rows = rows.astype(np.float64)
        # A dot product is the quickest way to learn that every number is finite.
        if not isfinite(np.vdot(rows, rows)):
            self._refuse_unusable(rows)
        for stage in self.stages[:-1]:
            rows = stage(rows)
        posteriors = self.stages[-1].probabilities(rows)
        if not isfinite(posteriors.item(0) if len(posteriors) == 1 else posteriors[:, 0].sum()):
            raise InputError("the detector's input is so large that its scores overflow")
        return posteriors

    def _refuse_unusable(self, rows: Floats) -> None:
        if np.isinf(rows).any():
            raise InputError("the detector's input holds infinity")
        if not self.takes_missing and np.isnan(rows).any():
            raise InputError("the detector's input holds NaN; robust-bayes and c45 take missing values")
