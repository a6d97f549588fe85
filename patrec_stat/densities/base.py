"""Bayes' rule over estimated class densities."""

from typing import Any

import numpy as np

from patrec_stat.arrays import Floats, Ints
from patrec_stat.decisions import checked_priors
from patrec_stat.fitting.calibration import FitPart, held_out, softening
from patrec_stat.fitting.detector import Detector
from patrec_stat.fitting.options import Flag
from patrec_stat.scoring.layers import Rescale
from patrec_stat.scoring.stage import Stage


class DensityDetector(Detector):
    """A detector whose `_fit` gives the log of each class's density times its share of the samples.

    `priors`, in the order of `classes_`, take the place of those shares. A density that is not quite right
    gives posteriors that are far too sure, so `calibrate` softens them as much as held-out folds ask.
    """

    priors: Any = None
    calibrate: Flag = True

    def _ending(self, fit: FitPart, X: Floats, y: Ints) -> list[Stage]:
        ending: list[Stage] = [softening(*held_out(fit, X, y))] if self.calibrate else []
        if self.priors is not None:
            shift = np.log(checked_priors(self.priors, len(self.classes_)) / np.bincount(y))
            ending.append(Rescale(np.ones_like(shift), shift))
        return ending
