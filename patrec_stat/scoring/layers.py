"""The simplest stages: affine maps and functions of one number."""

import sys
from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from patrec_stat.arrays import FLOOR, Floats, in_chunks
from patrec_stat.scoring.stage import Stage

# NumPy takes longer to read a Python number than to work on a short row.
_ZERO = np.zeros((), np.float32)
_SMALL_PRODUCT = 1_000_000
_FEW_OUTPUTS = 32


def logistic(rows: Floats) -> Floats:
    """1 / (1 + e⁻ˣ), in a form that cannot overflow."""
    values: Floats = 0.5 + 0.5 * np.tanh(0.5 * rows)
    return values


def _relu(rows: Floats) -> Floats:
    # NumPy's maximum of two whole arrays is several times as fast as that of an array and a number.
    values = np.zeros(rows.shape, rows.dtype)
    return np.maximum(rows, values, out=values)


_FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    "identity": lambda rows: rows,
    "relu": _relu,
    "tanh": np.tanh,
    "logistic": logistic,
    "log-logistic": lambda rows: np.minimum(rows, _ZERO) - np.log1p(np.exp(-np.abs(rows))),
}


class Dense(Stage):
    """`activation(rows @ weights + bias)`, in the precision of the weights."""

    kind = "dense"
    weights: Floats
    bias: Floats
    activation: str = "identity"

    def __call__(self, rows: Floats) -> Floats:
        sums = in_chunks(self._product, rows, self._chunk)
        if len(rows) > _FEW_OUTPUTS >= len(self.bias):
            # NumPy works along short rows slowly, so a narrow table is laid out by columns.
            sums = np.asfortranarray(sums)
        sums += self._bias_row
        return sums if self.activation == "identity" else _FUNCTIONS[self.activation](sums)

    def width(self, inputs: int) -> int:
        self.require_shape(self.weights, inputs, None)
        self.require_shape(self.bias, self.weights.shape[1])
        return Activation(self.activation).width(len(self.bias))

    def _product(self, rows: Floats) -> Floats:
        product: Floats = rows.astype(self.weights.dtype, copy=False).dot(self.weights)
        return product

    @cached_property
    def _chunk(self) -> int:
        """OpenBLAS copies the factors of a large product, which is most of the work if outputs are few."""
        return max(_SMALL_PRODUCT // self.weights.size, 32) if len(self.bias) <= _FEW_OUTPUTS else sys.maxsize

    @cached_property
    def _bias_row(self) -> Floats:
        """Adding arrays of one shape is quicker than broadcasting, which tells on a single row."""
        return self.bias[None]


class Activation(Stage):
    """A function of each number alone."""

    kind = "activation"
    function: str

    def __call__(self, rows: Floats) -> Floats:
        return _FUNCTIONS[self.function](rows)

    def width(self, inputs: int) -> int:
        self.require(self.function in _FUNCTIONS, f"a known function, not {self.function!r:.40}")
        return inputs


class Rescale(Stage):
    """`rows * scale + shift`, column by column."""

    kind = "rescale"
    scale: Floats
    shift: Floats

    def __call__(self, rows: Floats) -> Floats:
        scaled = rows * self.scale
        scaled += self.shift
        return scaled

    def then(self, other: "Rescale") -> "Rescale":
        """This and then the other, as one."""
        return Rescale(self.scale * other.scale, other(self.shift))

    def width(self, inputs: int) -> int:
        self.require_shape(self.scale, inputs)
        self.require_shape(self.shift, inputs)
        return inputs


class Logarithm(Stage):
    """`log(rows + smoothing)`, which turns shares of a vote, summing to 1, into log scores."""

    kind = "logarithm"
    smoothing: float = FLOOR

    def __call__(self, rows: Floats) -> Floats:
        logs: Floats = np.log(rows + self.smoothing)
        return logs

    def probabilities(self, rows: Floats) -> Floats:
        shares = np.abs(rows, dtype=np.float64)
        shares += self.smoothing
        shares *= 1 / (1 + rows.shape[1] * self.smoothing)
        return shares

    def width(self, inputs: int) -> int:
        self.require(self.smoothing > 0, "positive smoothing")
        return inputs


def fused(stages: Iterable[Stage]) -> tuple[Stage, ...]:
    """The same function in fewer steps: affine maps that follow each other become one."""
    chain: list[Stage] = []
    for stage in stages:
        while chain and (both := _fusion(chain[-1], stage)):
            chain.pop()
            stage = both
        chain.append(stage)
    return tuple(chain)


def _fusion(first: Stage, second: Stage) -> Stage | None:
    # Single precision has too few digits to take in a large shift.
    match first, second:
        case Rescale(), Rescale():
            return first.then(second)
        case Rescale(), Dense() if second.weights.dtype == np.float64:
            bias = first.shift @ second.weights + second.bias
            return Dense(first.scale[:, None] * second.weights, bias, second.activation)
        case Dense(activation="identity"), Rescale():
            dtype = first.weights.dtype
            return Dense((first.weights * second.scale).astype(dtype), second(first.bias).astype(dtype))
        case Dense(activation="identity"), Dense() if len(second.bias) <= len(first.bias):
            return Dense(
                first.weights @ second.weights, first.bias @ second.weights + second.bias, second.activation
            )
        case Dense(activation="identity"), Activation():
            return Dense(first.weights, first.bias, second.function)
    return None
