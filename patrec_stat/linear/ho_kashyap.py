"""The Ho-Kashyap procedure: least squares, with target margins that are raised wherever they are exceeded.

The errors of a least-squares fit are orthogonal to every linear function. So if some margins fall short and
none is exceeded, no function has all margins positive, which proves that no plane separates the classes.
"""

import numpy as np

from patrec_stat.arrays import Floats, Ints
from patrec_stat.fitting.convergence import Outcome
from patrec_stat.fitting.options import Count, Fraction, Positive
from patrec_stat.linear.base import LinearDetector, count_errors
from patrec_stat.linear.least_squares import pseudo_inverse
from patrec_stat.scoring.stage import Stage

_INSEPARABLE = "the classes are not linearly separable"


class HoKashyap(LinearDetector, name="ho-kashyap"):
    """Each step raises the margins by 2 × `rate` × their excess.

    `separable_` is True once the classes are separated, False once the excess is under `tol` times the error,
    and None if `max_iter` steps show neither.
    """

    rate: Fraction = 0.9
    max_iter: Count = 1000
    tol: Positive = 1e-4

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        self.separable_: bool | None = True
        return super()._fit(X, y)

    def _machine(self, X: Floats, y: Ints) -> tuple[Floats, Outcome]:
        inverse, targets = pseudo_inverse(X), np.eye(y.max() + 1)[y]
        for step in range(1, self.max_iter + 1):
            weights = inverse @ targets
            scores = X @ weights
            if not count_errors(scores, y):
                return weights, Outcome(step)
            excess = _excess(scores - targets, y)
            if np.linalg.norm(excess) < self.tol * np.linalg.norm(scores - targets):
                self.separable_ = False
                return weights, Outcome(step, _INSEPARABLE)
            targets += 2 * self.rate * excess
        self.separable_ = self.separable_ and None
        return weights, Outcome(
            step, f"errors remain after {step} steps, so the classes may not be separable"
        )


def _excess(errors: Floats, y: Ints) -> Floats:
    """The change of targets nearest to the errors that lowers no margin. For two classes it is ½(e + |e|).

    A row's own class and the rivals whose errors are larger are levelled to their mean.
    """
    own = np.arange(len(y)), y
    ranked = errors.copy()
    ranked[own] = np.inf
    ranked = -np.sort(-ranked, axis=1)
    ranked[:, 0] = errors[own]
    level = (ranked.cumsum(axis=1) / np.arange(1, errors.shape[1] + 1)).max(axis=1)
    excess: Floats = np.minimum(errors, level[:, None])
    excess[own] = level
    return excess
