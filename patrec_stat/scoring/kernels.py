"""Sums of a kernel over stored points: support vector machines and Parzen windows."""

from collections.abc import Callable
from functools import cached_property
from math import lgamma, log, pi

import numpy as np

from patrec_stat.arrays import FLOOR, Floats, Ints, in_chunks, squared_norms
from patrec_stat.scoring.stage import Stage

_NUMBERS_IN_CHUNK = 2**18


class _Points:
    """Points laid out so that one matrix product gives −‖x − point‖² × `scale`², as points × rows."""

    def __init__(self, points: Floats, scale: float) -> None:
        self._centre, self._scale = points.mean(axis=0, dtype=np.float64), scale
        centred = (points - self._centre) * scale
        parts = [2 * centred, -squared_norms(centred), -np.ones(len(points))]
        self._table = np.column_stack(parts).astype(points.dtype)

    def closeness(self, rows: Floats) -> Floats:
        centred = (rows - self._centre) * self._scale
        augmented = np.ones((len(rows), self._table.shape[1]), self._table.dtype)
        augmented[:, :-2], augmented[:, -1] = centred, squared_norms(centred)
        return self._table @ augmented.T


def _chunked(function: Callable[[Floats], Floats], rows: Floats, points: Floats) -> Floats:
    """Long points are costly to read again, so they meet more rows at once."""
    return in_chunks(function, rows, max(_NUMBERS_IN_CHUNK // len(points), min(points.shape[1], 256)))


def _exp(exponents: Floats) -> Floats:
    """In place, and clear of the subnormal numbers, on which arithmetic is slow."""
    return np.exp(np.maximum(exponents, -60, out=exponents), out=exponents)


class KernelSums(Stage):
    """`Σ kernel(x, point) × weights + bias`, in the precision of the points. Weights are points × outputs.

    The kernel "rbf" is exp(−γ‖x − p‖²), "poly" is (γ x·p + offset) ** degree, and "sigmoid" is
    tanh(γ x·p + offset).
    """

    kind = "kernel-sums"
    points: Floats
    weights: Floats
    bias: Floats
    kernel: str
    gamma: float
    offset: float = 0.0
    degree: int = 1

    def __call__(self, rows: Floats) -> Floats:
        return _chunked(lambda part: self._values(part).T @ self.weights + self.bias, rows, self.points)

    def width(self, inputs: int) -> int:
        self.require_shape(self.points, None, inputs)
        self.require_shape(self.weights, len(self.points), None)
        self.require_shape(self.bias, self.weights.shape[1])
        self.require(self.kernel in ("rbf", "poly", "sigmoid"), f"a known kernel, not {self.kernel!r:.40}")
        self.require(self.gamma >= 0 and self.degree >= 0, "a gamma and a degree that are not negative")
        return len(self.bias)

    def _values(self, rows: Floats) -> Floats:
        if self.kernel == "rbf":
            return _exp(self._points.closeness(rows))
        products: Floats = self.gamma * (self.points @ rows.T) + self.offset
        return np.tanh(products) if self.kernel == "sigmoid" else products**self.degree

    @cached_property
    def _points(self) -> _Points:
        return _Points(self.points, self.gamma**0.5)


class Windows(Stage):
    """For each class, the log of the sum of windows of width `h` on its points, each of integral 1.

    The points come class by class, and `counts` says how many each has. A window is a "hypercube" of side h,
    a "gaussian" of deviation h, or an "exponential" that falls as exp(−‖x − point‖/h).
    """

    kind = "windows"
    points: Floats
    counts: Ints
    window: str
    h: float

    def __call__(self, rows: Floats) -> Floats:
        return _chunked(self._log_sums, rows, self.points) - self._log_volume()

    def width(self, inputs: int) -> int:
        self.require_shape(self.points, None, inputs)
        self.require_shape(self.counts, None)
        self.require_indices(self.counts, len(self.points) + 1, lowest=1)
        self.require(self.counts.sum() == len(self.points), "a class for each point")
        self.require(self.window in ("hypercube", "gaussian", "exponential"), "a known window")
        self.require(self.h > 0, "a positive width")
        return len(self.counts)

    def _log_sums(self, rows: Floats) -> Floats:
        classes = np.split(self._log_windows(rows), np.cumsum(self.counts[:-1]))
        return np.transpose([_log_sum(windows) for windows in classes])

    def _log_windows(self, rows: Floats) -> Floats:
        if self.window == "hypercube":
            inside = np.ones((len(self.points), len(rows)), bool)
            for stored, asked in zip(self.points.T, rows.T, strict=True):
                inside &= np.abs(stored[:, None] - asked) <= self.h / 2
            return np.where(inside, 0.0, log(FLOOR))
        closeness = self._points.closeness(rows)
        return closeness if self.window == "gaussian" else -np.sqrt(2 * np.abs(closeness))

    def _log_volume(self) -> float:
        n = int(self.points.shape[1])
        unit = {"hypercube": 0, "gaussian": n / 2 * log(2 * pi), "exponential": lgamma(n + 1) + log_ball(n)}
        return n * log(self.h) + unit[self.window]

    @cached_property
    def _points(self) -> _Points:
        return _Points(self.points, 0.5**0.5 / self.h)


def log_ball(dimensions: int) -> float:
    """The log of the volume of a ball of radius 1."""
    return dimensions / 2 * log(pi) - lgamma(dimensions / 2 + 1)


def _log_sum(logs: Floats) -> Floats:
    largest = logs.max(axis=0)
    logs -= largest
    sums: Floats = largest + np.log(_exp(logs).sum(axis=0), dtype=np.float64)
    return sums
