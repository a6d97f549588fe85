"""Error-correcting parsing of a ring under one prototype, exactly, by branch and bound over starting points.

One alignment that may start anywhere in the ring laid out twice bounds the cost of each start from below.
Starts are then tried in the order of their bounds, and few have to be.
"""

import numpy as np

from patrec_base import Array, Kernel, helper


def align_rings(readings: Array, gap: float) -> tuple[Array, Array]:
    """For each of `readings`, the least cost of `alignment.align` from any starting step, and that step.

    Each has the cost of each step as each symbol, in the shape (symbols, steps). To insert a symbol or to
    delete a step costs `gap`.

    >>> costs, starts = align_rings(np.array([[[5, 5, 0.0], [0.5, 5, 5]]]), 1.0)
    >>> costs.tolist(), starts.tolist()
    ([1.5], [1])
    """
    count, symbols, steps = readings.shape
    costs, starts = np.empty(count), np.empty(count, np.int64)
    scratch = np.empty(symbols + 1), np.empty(steps)
    by_step = np.ascontiguousarray(readings.transpose(0, 2, 1), np.float64)
    _align_rings(by_step, float(gap), costs, starts, *scratch, work=5 * readings.size)
    return costs, starts


@helper
def _advance(readings: Array, table: int, step: int, gap: float, row: Array, first: float) -> None:
    """`row[j]` is the least cost of the first `j` symbols. Read a step, after which `row[0]` is `first`."""
    diagonal, row[0] = row[0], first
    for symbol in range(len(row) - 1):
        before = row[symbol + 1]
        first = min(first + gap, min(before + gap, diagonal + readings[table, step, symbol]))
        diagonal, row[symbol + 1] = before, first


@helper
def _begin(row: Array, gap: float) -> None:
    for symbol in range(len(row)):
        row[symbol] = symbol * gap


@Kernel
def _align_rings(readings: Array, gap: float, costs: Array, starts: Array, row: Array, bounds: Array) -> None:
    steps = len(bounds)
    for table in range(len(costs)):
        _begin(row, gap)
        for step in range(2 * steps):
            _advance(readings, table, step % steps, gap, row, 0.0)
            bounds[(step + 1) % steps] = row[len(row) - 1]
        costs[table] = np.inf
        while True:
            start = 0
            for other in range(steps):
                if bounds[other] < bounds[start]:
                    start = other
            if bounds[start] >= costs[table]:
                break
            bounds[start] = np.inf
            _begin(row, gap)
            for step in range(steps):
                _advance(readings, table, (start + step) % steps, gap, row, row[0] + gap)
            if row[len(row) - 1] < costs[table]:
                costs[table], starts[table] = row[len(row) - 1], start
