"""The kernel support vector machine, fitted by scikit-learn: a plane in the space that a kernel implies."""

from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np
from sklearn.svm import SVC

from patrec_stat.arrays import Floats, Ints, precision
from patrec_stat.conversion.margins import pair_margins
from patrec_stat.fitting.calibration import Calibrator, temperature
from patrec_stat.fitting.detector import Detector
from patrec_stat.fitting.library import fit_aside
from patrec_stat.fitting.options import Count, NonNegative, Positive
from patrec_stat.scoring.columns import Pairwise
from patrec_stat.scoring.kernels import KernelSums
from patrec_stat.scoring.layers import Rescale
from patrec_stat.scoring.stage import Stage, run

_FAR = 100


class KernelSVM(Detector, name="svm"):
    """A machine for each pair of classes. The options are those of scikit-learn's `SVC`."""

    C: Positive = 10.0
    kernel: Literal["rbf", "linear", "poly", "sigmoid"] = "rbf"
    gamma: Positive | Literal["scale", "auto"] = "scale"
    degree: Count = 3
    coef0: NonNegative = 0.0

    _calibrator: ClassVar[Calibrator] = temperature

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        # Far from 0 the library's distances are lost in rounding. One shift for all features keeps its gamma.
        far = self.kernel in ("rbf", "linear") and abs(X.mean()) > _FAR * X.std()
        shifts = [Rescale(np.ones(X.shape[1]), np.full(X.shape[1], -X.mean()))] if far else []
        return [*shifts, self._margins(run(shifts, X), y), Pairwise(len(self.classes_))]

    def _margins(self, X: Floats, y: Ints) -> Stage:
        sums = pair_margins(fit_aside(SVC(**self.get_params()), X, y))
        # Single precision is enough only if the data lie within a modest number of kernel widths from 0.
        if isinstance(sums, KernelSums) and self.kernel == "rbf" and abs(X).max() * sums.gamma**0.5 < _FAR:
            dtype = precision(X.shape[1])
            return replace(sums, points=sums.points.astype(dtype), weights=sums.weights.astype(dtype))
        return sums
