"""Error correction, one sample at a time: the perceptron rule, for linear and piecewise linear machines.

A machine is an array of functions × planes × weights. A function's value is the least of its planes, and the
row goes to the class that owns the largest function. On an error, the row is added to the plane that should
have won and taken from the one that did.
"""

from collections.abc import Callable, Iterable

import numpy as np

from patrec_base import Kernel, helper
from patrec_stat.arrays import PRODUCTS_IN_CALL, Floats, Ints, slices
from patrec_stat.fitting.convergence import Outcome

# It corrects a machine in place, by a step, on the rows that lead by no more than a margin, and counts them.
Pass = Callable[[Floats, float, float], int]


def single_samples(X: Floats, y: Ints, owners: Ints, random: np.random.RandomState) -> Pass:
    """A pass that takes the rows one by one, in a new order each time."""

    def one_pass(machine: Floats, step: float, margin: float) -> int:
        order, work = random.permutation(len(X)), len(X) * machine.size
        parts = slices(len(X), PRODUCTS_IN_CALL // machine.size)
        return sum(_correct(X, y, order[part], machine, owners, step, margin, work=work) for part in parts)

    return one_pass


def correct_until_right(
    machine: Floats, one_pass: Pass, steps: Iterable[float], margin: float
) -> tuple[Floats, Outcome]:
    """Make a pass with each step, until one meets no error. `margin` is counted in steps.

    If none does, the machine never settles, and its mean over the passes is better than its last state.
    """
    total, passes = np.zeros_like(machine), 0
    for passes, step in enumerate(steps, 1):
        if not one_pass(machine, float(step), float(margin * step)):
            return machine, Outcome(passes)
        total += machine
    for candidate in (total / passes, machine):
        # The margin is only a means, so a machine that makes no error will do.
        if not one_pass(candidate, 0.0, 0.0):
            return candidate, Outcome(passes)
    complaint = f"errors remain after {passes} passes, so the classes may not be separable"
    return total / passes, Outcome(passes, complaint)


@helper
def _least_plane(machine: Floats, function: int, X: Floats, row: int) -> tuple[float, int]:
    least, which = np.inf, 0
    for plane in range(machine.shape[1]):
        value = 0.0
        for column in range(X.shape[1]):
            value += machine[function, plane, column] * X[row, column]
        if value < least:
            least, which = value, plane
    return least, which


def _correct_rows(
    X: Floats, y: Ints, order: Ints, machine: Floats, owners: Ints, step: float, margin: float
) -> int:
    errors = 0
    for row in order:
        own = rival = (-np.inf, 0, 0)
        for function in range(len(owners)):
            value, plane = _least_plane(machine, function, X, row)
            if owners[function] == y[row]:
                own = (value, function, plane) if value > own[0] else own
            elif value > rival[0]:
                rival = (value, function, plane)
        if own[0] - rival[0] <= margin:
            errors += 1
            for column in range(X.shape[1]):
                machine[own[1], own[2], column] += step * X[row, column]
                machine[rival[1], rival[2], column] -= step * X[row, column]
    return errors


# Free to reorder sums, the compiler does a dot product many terms at a time.
_correct = Kernel(_correct_rows, fastmath={"reassoc", "contract"})
