"""The scorer: a chain of stages whose last gives a log score for each class."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from patrec_base import InputError
from patrec_stat.arrays import Floats, in_chunks, log_softmax
from patrec_stat.scoring.stage import Stage, run, width_after

# One zero would kill a parse. This floor survives a cast to float32.
LOG_FLOOR = float(np.log(1e-30))
_CHUNK = 512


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

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        """Log posteriors (rows × classes) of `X` (rows × features). Raises InputError for unusable rows."""
        rows = self._rows(X)
        return (
            in_chunks(self._log_posteriors, rows, _CHUNK) if len(rows) else np.empty((0, len(self.classes_)))
        )

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Posteriors (rows × classes)."""
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The likeliest class of each row."""
        return self.classes_.take(self.predict_log_proba(X).argmax(axis=1))

    def _rows(self, X: ArrayLike) -> Floats:
        try:
            rows = np.asarray(X)
            rows = rows if rows.dtype.kind in "fiub" else rows.astype(np.float64, casting="same_kind")
        except (TypeError, ValueError) as error:
            raise InputError("the detector takes a table of numbers, one row a pattern") from error
        if rows.ndim != 2 or rows.shape[1] != self.n_features_in_:
            raise InputError(
                f"the detector takes rows of {self.n_features_in_} features, not shape {rows.shape}"
            )
        return rows

    def _log_posteriors(self, rows: Floats) -> Floats:
        if rows.dtype.kind != "f":
            rows = rows.astype(np.float64)
        elif not np.isfinite(rows).all():
            raise InputError("the detector's input holds NaN or infinity")
        scores = log_softmax(run(self.stages, rows).astype(np.float64, copy=False))
        return np.maximum(scores, LOG_FLOOR)
