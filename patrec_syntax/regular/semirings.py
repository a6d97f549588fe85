"""Three ways for a kernel to join weights: summed as plain numbers, summed in logs, or the best log kept."""

import math

from patrec_base import Array, helper

SCALED, LOGS, BEST = range(3)
MARGIN = 50.0
"""A log that is this far below another adds nothing to it."""


@helper
def clear(mode: int, values: Array, low: int, high: int) -> None:
    window = values[low : max(low, high)]
    for state in range(len(window)):
        window[state] = zero(mode)


@helper
def zero(mode: int) -> float:
    return 0.0 if mode == SCALED else -math.inf


@helper
def times(mode: int, first: float, second: float) -> float:
    return first * second if mode == SCALED else first + second


@helper
def plus(mode: int, first: float, second: float) -> float:
    if mode == SCALED:
        return first + second
    larger, smaller = max(first, second), min(first, second)
    if mode == BEST or smaller + MARGIN <= larger:
        return larger
    return larger + math.log1p(math.exp(smaller - larger))


@helper
def plain(mode: int, value: float) -> float:
    return value if mode == SCALED else math.exp(value)
