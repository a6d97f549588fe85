"""The least-squares discriminant, by the pseudo-inverse or by Widrow and Hoff's iterative rule."""

from typing import Literal

import numpy as np
from sklearn.utils import check_random_state

from patrec_base import Kernel
from patrec_stat.arrays import PRODUCTS_IN_CALL, Floats, Ints, slices, squared_norms
from patrec_stat.fitting.convergence import Outcome
from patrec_stat.fitting.options import Count, NonNegative, Positive, Seed
from patrec_stat.linear.base import LinearDetector


class WidrowHoff(LinearDetector, name="widrow-hoff"):
    """Fits each class's function to 1 on its rows and 0 on others, with `ridge` on the squared weights.

    The "iterative" solver takes a row at a time with a falling step. It stops when a pass moves the functions
    by less than `tol`, or after `max_iter` passes.
    """

    solver: Literal["pseudo-inverse", "iterative"] = "pseudo-inverse"
    ridge: NonNegative = 0.1
    max_iter: Count = 200
    tol: Positive = 2e-3
    random_state: Seed = 0

    def _machine(self, X: Floats, y: Ints) -> tuple[Floats, Outcome]:
        targets = np.eye(y.max() + 1)[y]
        if self.solver == "iterative":
            return self._iterate(X, targets)
        return pseudo_inverse(X, self.ridge) @ targets, Outcome()

    def _iterate(self, X: Floats, targets: Floats) -> tuple[Floats, Outcome]:
        random = check_random_state(self.random_state)
        weights = np.zeros((targets.shape[1], X.shape[1]))
        stable = 1 / (squared_norms(X).max() + self.ridge / len(X))
        for passes in range(1, self.max_iter + 1):
            before, step = weights.copy(), stable / (1 + (passes - 1) / 2)
            order = random.permutation(len(X))
            for part in slices(len(X), PRODUCTS_IN_CALL // weights.size):
                _follow_errors(X, targets, order[part], weights, step, work=len(X) * weights.size)
            weights[:, :-1] /= 1 + step * self.ridge
            if np.sqrt(np.square(X @ (weights - before).T).mean()) < self.tol:
                return weights.T, Outcome(passes)
        return weights.T, Outcome(self.max_iter, f"the weights still move after {self.max_iter} passes")


def pseudo_inverse(X: Floats, ridge: float = 0.0) -> Floats:
    """The matrix that takes targets to the weights that fit them best. The ridge spares the offset."""
    penalty = np.diag(np.append(np.full(X.shape[1] - 1, float(ridge)), 0))
    return np.linalg.pinv(X.T @ X + penalty, rtol=1e-12, hermitian=True) @ X.T


@Kernel
def _follow_errors(X: Floats, targets: Floats, order: Ints, weights: Floats, step: float) -> None:
    for row in order:
        for function in range(len(weights)):
            error = targets[row, function]
            for column in range(X.shape[1]):
                error -= weights[function, column] * X[row, column]
            for column in range(X.shape[1]):
                weights[function, column] += step * error * X[row, column]
