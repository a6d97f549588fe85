"""Fitting the detector that a user chose."""

import warnings
from typing import Any

from patrec_base import Array


def fitted(estimator: Any, rows: Array, labels: Array, **attributes: Any) -> Any:
    """A fitted copy, with these attributes set. The user's own estimator stays as it was."""
    from sklearn.base import clone
    from sklearn.exceptions import ConvergenceWarning

    estimator = clone(estimator, safe=False)
    for name, value in attributes.items():
        setattr(estimator, name, value)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        estimator.fit(rows, labels)
    return estimator
