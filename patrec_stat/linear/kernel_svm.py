"""The kernel support vector machine, fitted by scikit-learn: a plane in the space that a kernel implies."""

from dataclasses import replace
from typing import ClassVar, Literal

from sklearn.svm import SVC

from patrec_stat.arrays import Floats, Ints, precision
from patrec_stat.conversion.margins import pair_margins
from patrec_stat.fitting.calibration import Calibrator, temperature
from patrec_stat.fitting.detector import Detector
from patrec_stat.fitting.options import Count, NonNegative, Positive
from patrec_stat.scoring.columns import Pairwise
from patrec_stat.scoring.stage import Stage


class KernelSVM(Detector):
    """A machine for each pair of classes. The options are those of scikit-learn's `SVC`."""

    C: Positive = 10.0
    kernel: Literal["rbf", "poly", "sigmoid"] = "rbf"
    gamma: Positive | Literal["scale", "auto"] = "scale"
    degree: Count = 3
    coef0: NonNegative = 0.0

    _calibrator: ClassVar[Calibrator] = temperature

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        sums = pair_margins(SVC(**self.get_params()).fit(X, y))
        # Single precision is enough only if the data lie within a modest number of kernel widths from 0.
        if self.kernel == "rbf" and abs(X).max() * sums.gamma**0.5 < 100:
            dtype = precision(X.shape[1])
            sums = replace(sums, points=sums.points.astype(dtype), weights=sums.weights.astype(dtype))
        return [sums, Pairwise(len(self.classes_))]
