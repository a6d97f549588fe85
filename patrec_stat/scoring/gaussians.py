"""Quadratic discriminants: the log density of a Gaussian for each class."""

import numpy as np

from patrec_stat.arrays import Floats, squared_norms
from patrec_stat.scoring.stage import Stage


class Gaussians(Stage):
    """`bias − ½‖(x − mean) @ whitener‖²` for each class. Whiteners are classes × features × axes."""

    kind = "gaussians"
    means: Floats
    whiteners: Floats
    bias: Floats

    def __call__(self, rows: Floats) -> Floats:
        whitened = (rows - self.means[:, None]) @ self.whiteners
        return self.bias - 0.5 * np.transpose(squared_norms(whitened))

    def width(self, inputs: int) -> int:
        self.require_shape(self.means, None, inputs)
        self.require_shape(self.whiteners, len(self.means), inputs, None)
        self.require_shape(self.bias, len(self.means))
        return len(self.means)
