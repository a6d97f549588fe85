"""Any linear method on many classes: the largest function, one against the rest, or pairwise."""

from abc import abstractmethod
from itertools import combinations
from typing import ClassVar, Literal

import numpy as np

from patrec_stat.arrays import Floats, Ints, Mask, with_ones
from patrec_stat.fitting.calibration import Calibrator, temperature
from patrec_stat.fitting.convergence import Iterative, Outcome
from patrec_stat.fitting.detector import Detector
from patrec_stat.fitting.scaling import network_stages, normalising
from patrec_stat.scoring.columns import Pairwise
from patrec_stat.scoring.layers import Dense
from patrec_stat.scoring.stage import Stage

Scheme = Literal["largest", "one-vs-rest", "pairwise"]


class LinearDetector(Iterative, Detector):
    """A method that trains linear functions, and the `scheme` by which they choose among classes.

    "largest" trains a function for each class, all together. "one-vs-rest" trains a plane for each class, and
    decides only where exactly one claims the row. "pairwise" trains a plane for each pair, and decides only
    where one class beats all others. `decide` rejects an undecided row, and `predict` gives its best guess.

    `coef_` and `intercept_` have a row for each function or plane, in the features' own units. Two classes
    have one plane, which is positive for the second.
    """

    scheme: Scheme = "largest"

    _calibrator: ClassVar[Calibrator | None] = temperature

    @abstractmethod
    def _machine(self, X: Floats, y: Ints) -> tuple[Floats, Outcome]:
        """Weights (columns of X × classes) whose largest function should be each row's class.

        The rows are centred, typically of length 1, and end in a 1 that carries the offset.
        """

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        scaling, classes = normalising(X), len(self.classes_)
        weights = self._functions(with_ones(scaling(X)), y, classes)
        offsets = scaling.shift @ weights[:-1] + weights[-1]
        coefficients = np.vstack([scaling.scale[:, None] * weights[:-1], offsets]).T
        coefficients = np.diff(coefficients, axis=0) if classes == 2 else coefficients
        self.coef_, self.intercept_ = coefficients[:, :-1], coefficients[:, -1]
        planes = network_stages(scaling, [Dense(weights[:-1], weights[-1])])
        return [*planes, Pairwise(classes)] if self.scheme == "pairwise" and classes > 2 else planes

    def _functions(self, X: Floats, y: Ints, classes: int) -> Floats:
        if self.scheme == "largest" or classes == 2:
            weights, outcome = self._machine(X, y)
            self._report([outcome])
            return weights
        if self.scheme == "one-vs-rest":
            contests = [(np.full(len(y), True), label) for label in range(classes)]
        else:
            contests = [(np.isin(y, pair), pair[0]) for pair in combinations(range(classes), 2)]
        machines = [self._machine(X[rows], (y[rows] == label).astype(np.intp)) for rows, label in contests]
        self._report(outcome for _, outcome in machines)
        return np.hstack([np.diff(weights) for weights, _ in machines])

    def _undecided(self, rows: Floats) -> Mask:
        if self.scheme == "largest" or len(self.classes_) == 2:
            return super()._undecided(rows)
        margins = rows @ self.coef_.T + self.intercept_
        claims = Pairwise(len(self.classes_))(margins) if self.scheme == "pairwise" else margins
        unclear: Mask = (claims > 0).sum(axis=1) != 1
        return unclear


def leads(scores: Floats, y: Ints) -> Floats:
    """By how much each row's own class beats each class (rows × classes), and infinity against itself."""
    own = np.arange(len(y)), y
    gaps: Floats = scores[own][:, None] - scores
    gaps[own] = np.inf
    return gaps


def count_errors(scores: Floats, y: Ints) -> int:
    """How many rows' own class fails to beat every other."""
    return int((leads(scores, y) <= 0).any(axis=1).sum())


def pull(X: Floats, y: Ints, amounts: Floats) -> Floats:
    """The change of weights that adds each row to its own class and takes it from each rival, by `amounts`.

    It is a sum over the vectors of Kesler's construction, which are never written out.
    """
    signed = -amounts
    signed[np.arange(len(y)), y] = amounts.sum(axis=1)
    return X.T @ signed
