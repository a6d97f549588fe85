"""The simplest stages: affine maps and functions of one number."""

from collections.abc import Callable

import numpy as np

from patrec_stat.arrays import Floats
from patrec_stat.scoring.stage import Stage

_ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {
    "identity": lambda rows: rows,
    "relu": lambda rows: np.maximum(rows, 0),
    "tanh": np.tanh,
    "logistic": lambda rows: 0.5 + 0.5 * np.tanh(0.5 * rows),
}


class Dense(Stage):
    """`activation(rows @ weights + bias)`, in the precision of the weights."""

    kind = "dense"
    weights: Floats
    bias: Floats
    activation: str = "identity"

    def __call__(self, rows: Floats) -> Floats:
        sums = rows.astype(self.weights.dtype, copy=False) @ self.weights
        sums += self.bias
        return _ACTIVATIONS[self.activation](sums)

    def width(self, inputs: int) -> int:
        self.require_shape(self.weights, inputs, None)
        self.require_shape(self.bias, self.weights.shape[1])
        self.require(self.activation in _ACTIVATIONS, f"a known activation, not {self.activation!r}")
        return len(self.bias)


class Rescale(Stage):
    """`rows * scale + shift`, column by column."""

    kind = "rescale"
    scale: Floats
    shift: Floats

    def __call__(self, rows: Floats) -> Floats:
        return rows * self.scale + self.shift

    def width(self, inputs: int) -> int:
        self.require_shape(self.scale, inputs)
        self.require_shape(self.shift, inputs)
        return inputs


class Logarithm(Stage):
    """`log(rows + smoothing)`, which turns shares of a vote into log scores."""

    kind = "logarithm"
    smoothing: float

    def __call__(self, rows: Floats) -> Floats:
        return np.log(rows + self.smoothing)

    def width(self, inputs: int) -> int:
        self.require(self.smoothing > 0, "positive smoothing")
        return inputs


def merged(first: Rescale, second: Dense) -> Dense:
    """One layer that does the work of both."""
    weights = first.scale[:, None] * second.weights
    return Dense(weights, first.shift @ second.weights + second.bias, second.activation)
