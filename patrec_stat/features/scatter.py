"""Sequential forward selection of features by the scatter criterion J = trace(S_w⁻¹ S_b)."""

from typing import Any

import numpy as np
from sklearn.utils.multiclass import check_classification_targets

from patrec_stat.arrays import Floats, spread, squared_norms
from patrec_stat.features.base import Transform, at_most
from patrec_stat.fitting.options import Count
from patrec_stat.scoring.columns import Products
from patrec_stat.scoring.stage import Stage

_RIDGE = 1e-9


class ScatterSelection(Transform):
    """Keeps `n_features` columns (half by default), each the one that adds most to J given those before it.

    So a copy of a chosen feature is passed over, however good it is alone. `selected_` lists the columns in
    the order chosen, which is the order of the output, and `criterion_` has J after each.
    """

    n_features: Count | None = None

    def _fit(self, X: Floats, y: Any) -> list[Stage]:
        check_classification_targets(y)
        count = at_most(self.n_features or -(-X.shape[1] // 2), X.shape[1], "n_features")
        within, between = _scatter((X - X.mean(axis=0)) / spread(X), y)
        selected: list[int] = []
        gains = []
        for _ in range(count):
            merits = squared_norms(between) / np.maximum(within.diagonal(), _RIDGE)
            merits[selected] = -np.inf
            selected.append(best := int(merits.argmax()))
            gains.append(merits[best])
            # Sweeping the feature out leaves the scatter of what it does not explain in the others.
            slopes = within[best] / max(within[best, best], _RIDGE)
            within = within - np.outer(slopes, within[best])
            between = between - np.outer(slopes, between[best])
        self.selected_, self.criterion_ = np.array(selected), np.cumsum(gains)
        return [Products(self.selected_[:, None])]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _scatter(X: Floats, y: Any) -> tuple[Floats, Floats]:
    """S_w, and the B (features × classes) for which S_b = BB′, of centred rows."""
    _, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
    means = np.array([X[codes == code].mean(axis=0) for code in range(len(counts))])
    residuals = X - means[codes]
    return residuals.T @ residuals / len(X) + _RIDGE * np.eye(X.shape[1]), means.T * np.sqrt(counts / len(X))
