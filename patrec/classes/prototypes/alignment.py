"""Error-correcting parsing under one prototype: Wagner and Fischer's alignment, over segments of any span.

The input is a row of steps. A symbol reads a segment of one or more steps, or is inserted, and a step that no
symbol reads is deleted. `branches.Branch` writes the same problem as a lattice for the general parser.
"""

from typing import NamedTuple

import numpy as np

from patrec_base import Array, Kernel

INSERTED = -1


class Prices(NamedTuple):
    """What it costs to read one input as one prototype."""

    reading: Array
    """Shape (symbols, spans, steps). `[j, s, i]` is for steps `i` to `i + s`, inclusive, as symbol `j`."""
    insertion: float
    deletions: Array
    """For each step."""


class Alignment(NamedTuple):
    cost: float
    spans: Array
    """For each symbol, its first step and the one after its last. Both are `INSERTED` if it read none."""


def align(prices: Prices) -> Alignment:
    """The cheapest reading of all the steps as all the symbols.

    >>> reading = np.array([[[0.0, 5, 5]], [[5, 5, 0.5]]])
    >>> cost, spans = align(Prices(reading, 2.0, np.ones(3)))
    >>> cost, spans.tolist()
    (1.5, [[0, 1], [2, 3]])
    """
    symbols, _, steps = prices.reading.shape
    table, spans = np.empty((symbols + 1, steps + 1)), np.empty((symbols, 2), np.int64)
    return Alignment(_align(*prices, table, spans, work=prices.reading.size / 2), spans)


@Kernel
def _align(reading: Array, insertion: float, deletions: Array, table: Array, spans: Array) -> float:
    """`table[j, i]` becomes the least cost of reading the first `i` steps as the first `j` symbols."""
    symbols, longest, steps = reading.shape
    table[0, 0] = 0.0
    for step in range(steps):
        table[0, step + 1] = table[0, step] + deletions[step]
    for symbol in range(symbols):
        for node in range(steps + 1):
            table[symbol + 1, node] = table[symbol, node] + insertion
        for span in range(longest):
            for step in range(steps - span):
                known = table[symbol + 1, step + span + 1]
                table[symbol + 1, step + span + 1] = min(
                    known, table[symbol, step] + reading[symbol, span, step]
                )
        least = table[symbol + 1, 0]
        for step in range(steps):
            least = table[symbol + 1, step + 1] = min(table[symbol + 1, step + 1], least + deletions[step])

    node = steps
    for symbol in range(symbols - 1, -1, -1):
        while node and table[symbol + 1, node] == table[symbol + 1, node - 1] + deletions[node - 1]:
            node -= 1
        spans[symbol, 0] = spans[symbol, 1] = INSERTED
        for step in range(max(node - longest, 0), node):
            if table[symbol + 1, node] == table[symbol, step] + reading[symbol, node - step - 1, step]:
                spans[symbol, 0], spans[symbol, 1] = step, node
                node = step
                break
    return float(table[symbols, steps])
