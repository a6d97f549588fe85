"""Support vector machines, fitted by scikit-learn."""

import numpy as np
from sklearn.svm import LinearSVC

from patrec_stat.arrays import Floats, Ints
from patrec_stat.fitting.calibration import held_out, temperature
from patrec_stat.fitting.detector import Detector
from patrec_stat.fitting.options import Positive
from patrec_stat.scoring.layers import Dense
from patrec_stat.scoring.stage import Stage


class LinearSVM(Detector):
    """The plane of widest margin for each class against the rest. `C` is the price of crossing the margin."""

    C: Positive = 1.0

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        return [*self._planes(X, y), temperature(*held_out(self._planes, X, y))]

    def _planes(self, X: Floats, y: Ints) -> list[Stage]:
        machine = LinearSVC(C=self.C, dual=False).fit(X, y)
        signs = np.array([-1.0, 1.0]) if len(self.classes_) == 2 else 1.0
        return [Dense(machine.coef_.T * signs, machine.intercept_ * signs)]
