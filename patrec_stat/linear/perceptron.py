"""Rosenblatt's perceptron, the hard-limit neuron: descent on the sum of the misclassified rows' margins."""

from typing import Literal

import numpy as np
from sklearn.utils import check_random_state

from patrec_stat.arrays import Floats, Ints
from patrec_stat.fitting.convergence import Outcome
from patrec_stat.fitting.options import Count, Flag, NonNegative, Seed
from patrec_stat.linear.base import LinearDetector, leads, pull
from patrec_stat.linear.correction import Pass, correct_until_right, single_samples


class Perceptron(LinearDetector, name="perceptron"):
    """Corrects every row that is not right by over `margin` increments, singly or, with `batch`, all at once.

    The increment is "fixed", or "variable": 1/√k in pass k. On separable classes each way stops with no
    error. After `max_iter` passes it gives up, sets `converged_` false and keeps the mean of its weights.
    """

    increment: Literal["fixed", "variable"] = "fixed"
    batch: Flag = False
    margin: NonNegative = 1.0
    max_iter: Count = 1000
    random_state: Seed = 0

    def _machine(self, X: Floats, y: Ints) -> tuple[Floats, Outcome]:
        classes = np.unique(y)
        singly = single_samples(X, y, classes, check_random_state(self.random_state))
        steps = (1.0 if self.increment == "fixed" else k**-0.5 for k in range(1, self.max_iter + 1))
        start = np.zeros((len(classes), 1, X.shape[1]))
        one_pass = _whole_batch(X, y) if self.batch else singly
        machine, outcome = correct_until_right(start, one_pass, steps, self.margin)
        return machine[:, 0].T, outcome


def _whole_batch(X: Floats, y: Ints) -> Pass:
    def one_pass(machine: Floats, step: float, margin: float) -> int:
        wrong = leads(X @ machine[:, 0].T, y) <= margin
        machine[:, 0] += pull(X, y, step * wrong).T
        return int(wrong.sum())

    return one_pass
