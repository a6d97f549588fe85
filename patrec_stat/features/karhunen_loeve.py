"""The Karhunen-Loève transform: the few orthogonal axes that leave the least mean squared error."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from patrec_stat.arrays import Floats, principal_axes
from patrec_stat.features.base import Transform, at_most
from patrec_stat.fitting.options import Count
from patrec_stat.scoring.layers import Dense
from patrec_stat.scoring.stage import Stage


class KarhunenLoeve(Transform):
    """Projects on the leading eigenvectors, `components_`, of the "covariance" or "autocorrelation" matrix.

    `eigenvalues_` holds the dropped ones too. Their sum is the mean squared error on the training rows.
    """

    n_components: Count | None = None
    matrix: Literal["covariance", "autocorrelation"] = "covariance"

    def _fit(self, X: Floats, y: Any) -> list[Stage]:
        self.mean_ = X.mean(axis=0) if self.matrix == "covariance" else np.zeros(X.shape[1])
        self.eigenvalues_, axes = principal_axes(X - self.mean_)
        axes = axes[:, : at_most(self.n_components or axes.shape[1], axes.shape[1], "n_components")]
        # An eigenvector's sign is arbitrary, and differs between libraries.
        axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
        self.components_ = axes.T
        return [Dense(axes, -self.mean_ @ axes)]

    def inverse_transform(self, X: ArrayLike) -> Floats:
        """The rows that these components stand for."""
        check_is_fitted(self, "stages_")
        rows: Floats = check_array(X) @ self.components_ + self.mean_
        return rows
