"""Counting work in steps and not in seconds, so that an input gets the same answer on any machine.

A search that need not end has a `Budget`, past which it is undecided. An exact computation ends, but perhaps
not this year, so its `Work` is limited too.
"""

import math
from collections.abc import Iterator

import numpy as np

from patrec_base import InputError, LimitError, limits, past_limit

STEPS_A_CALL = 10_000_000
"""A compiled kernel returns this often, to let Ctrl-C through."""
TOO_LONG = "the input is too long or too ambiguous for this grammar"


class OutOfBudget(LimitError):
    """A search used up its budget before it had an answer."""


class Budget:
    """The steps of a search, each a few microseconds of Python."""

    def __init__(self, steps: float | None = None) -> None:
        if steps is not None and not (isinstance(steps, int | float | np.number) and steps >= 0):
            raise InputError(f"a budget is a number of steps, 0 or more, not {steps!r}")
        self.steps: float = limits.budget if steps is None else steps
        self.spent = 0

    def spend(self, steps: int = 1) -> None:
        self.spent += steps
        if self.spent > self.steps:
            raise OutOfBudget(f"the search used up its budget of {self.steps:,} steps")


class Work:
    """The steps of an exact computation, each a few nanoseconds when compiled. `excess` words the error."""

    def __init__(self, excess: str = TOO_LONG) -> None:
        self.spent = 0.0
        self._excess = excess

    def spend(self, steps: float) -> None:
        self.spent += steps
        if self.spent > limits.work:
            raise past_limit(self._excess, "work")


def slices(count: int, steps: float) -> Iterator[tuple[int, int]]:
    """Where each call of a kernel begins and ends, among `count` like things that take `steps` in all.

    >>> list(slices(5, 2.5 * STEPS_A_CALL)), list(slices(0, 0))
    ([(0, 2), (2, 4), (4, 5)], [])
    """
    size = math.ceil(count / (1 + steps // STEPS_A_CALL)) or 1
    for begin in range(0, count, size):
        yield begin, min(begin + size, count)
