"""The base of the feature transforms: `fit` leaves stages, as a detector's does."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from patrec_base import InputError
from patrec_stat.arrays import Floats
from patrec_stat.fitting.options import Configurable
from patrec_stat.scoring.stage import Stage, run, width_after


class Transform(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Configurable):  # type: ignore[misc]
    """A scikit-learn transformer whose `fit` leaves `stages_`, which do the transforming."""

    @abstractmethod
    def _fit(self, X: Floats, y: Any) -> list[Stage]:
        """The stages. `y` is None unless the transform's tags say that it needs labels."""

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        self.check_options()
        if get_tags(self).target_tags.required:
            rows, labels = validate_data(self, X, y, dtype=np.float64)
        else:
            rows, labels = validate_data(self, X, dtype=np.float64), None
        self.stages_ = tuple(self._fit(rows, labels))
        self._n_features_out = width_after(self.stages_, rows.shape[1])
        return self

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "stages_")
        rows = validate_data(self, X, dtype=np.float64, reset=False)
        return run(self.stages_, rows).astype(np.float64, copy=False)


def at_most(wanted: int, available: int, option: str) -> int:
    """`wanted`, unless the data cannot give so many."""
    if wanted > available:
        raise InputError(f"{option} is {wanted}, but the data allow at most {available}")
    return wanted
