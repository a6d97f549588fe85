"""Merging two states of a labelled prefix tree, and taking the merge back (the red-blue framework).

Red states are final. A child of a red state that is not red is blue, and is the root of a tree. A move takes
one blue state, and either promotes it to red or folds its tree into a red state.
"""

from typing import NamedTuple

import numpy as np

from patrec_base import Array, helper, limits, past_limit
from patrec_syntax.inference.algorithms.merging.dfa import Dfa
from patrec_syntax.inference.algorithms.merging.prefix_tree import PrefixTree

LABEL, WEIGHT, CHILDREN = range(3)
"""The cells of a state. A state is known by the index of its first cell, and 0 is no state."""
RED = 1
"""The weight of a red state. It is 0 where no positive sample passes, and such a state is left to reject."""
PROMOTE = 0
CONFLICT = -1


class Folding(NamedTuple):
    """A partly merged tree. A label is 0 if unknown, odd to accept or even to reject, and counts its size."""

    cells: Array
    stride: int
    urgency: Array
    """For each node of the tree, what its weight counts for when the next blue state is chosen."""
    reds: Array
    """How many red states there are, then those states."""
    journal: Array
    """How much of it is in use, then each changed cell and its former value."""
    stack: Array

    @classmethod
    def of(cls, tree: PrefixTree, labels: Array, urgency: Array) -> "Folding":
        """`labels` has an item for each string."""
        if len(tree) * len(tree.alphabet) > limits.chart:
            size = f"{len(tree):,} prefixes times {len(tree.alphabet):,} symbols"
            raise past_limit(f"{size} are too many for merging states", "chart")
        stride = CHILDREN + len(tree.alphabet)
        rows = np.zeros((len(tree) + 1, stride), np.uint32)
        rows[tree.ends + 1, LABEL] = labels
        rows[1:, WEIGHT] = tree.visits + (tree.visits > 0) * RED
        rows[tree.parent[1:] + 1, CHILDREN + tree.symbol[1:]] = np.arange(2, len(rows)) * stride
        rows[1, WEIGHT] = RED
        reds, stack = np.zeros(len(rows), np.uint32), np.zeros(2 * len(rows), np.uint32)
        reds[:2] = 1, stride
        # A state is folded away once at most, which changes a row's worth of cells and one edge.
        journal = np.zeros(2 * (rows.size + len(rows)), np.uint32)
        return cls(rows.ravel(), stride, urgency, reds, journal, stack)

    def dfa(self) -> Dfa:
        """The red states, numbered as they were promoted."""
        rows, reds = self.cells.reshape(-1, self.stride), self.reds[1 : self.reds[0] + 1] // self.stride
        numbers = np.full(len(rows), -1)
        numbers[reds] = np.arange(len(reds))
        return Dfa(numbers[rows[reds, CHILDREN:] // self.stride], rows[reds, LABEL] % 2 == 1)


@helper
def fold(folding: Folding, edge: int, red: int, for_good: bool) -> tuple[int, int]:
    """Turn the edge in this cell from its blue state to `red`, and fold the blue state's tree in.

    Gives the sum of the labels that met their like, or CONFLICT, and the steps taken. A trial leaves the
    weights alone.
    """
    cells, stack = folding.cells, folding.stack
    stack[0], stack[1] = red, cells[edge]
    _write(folding, edge, red)
    height, evidence, steps = 2, 0, 0
    while height:
        height -= 2
        steps += 1
        kept, gone = stack[height], stack[height + 1]
        label = cells[gone + LABEL]
        if label:
            if not cells[kept + LABEL]:
                _write(folding, kept + LABEL, label)
            elif (cells[kept + LABEL] ^ label) & 1:
                return CONFLICT, steps
            else:
                evidence += label
        if for_good and cells[gone + WEIGHT] and cells[kept + WEIGHT] != RED:
            _write(folding, kept + WEIGHT, max(cells[kept + WEIGHT], RED) + cells[gone + WEIGHT] - RED)
        for column in range(CHILDREN, folding.stride):
            child = cells[gone + column]
            if child and cells[kept + column]:
                stack[height], stack[height + 1] = cells[kept + column], child
                height += 2
            elif child:
                _write(folding, kept + column, child)
    return evidence, steps


@helper
def trial(folding: Folding, edge: int, red: int) -> tuple[int, int]:
    """What `fold` would give."""
    mark = folding.journal[0]
    outcome = fold(folding, edge, red, False)
    undo(folding, mark)
    return outcome


@helper
def move(folding: Folding, edge: int, red: int) -> int:
    """Fold or promote the blue state at this edge. Gives the steps taken."""
    if red != PROMOTE:
        return fold(folding, edge, red, True)[1]
    _write(folding, folding.cells[edge] + WEIGHT, RED)
    folding.reds[0] += 1
    folding.reds[folding.reds[0]] = folding.cells[edge]
    return 1


@helper
def undo(folding: Folding, mark: int) -> None:
    """Go back to when `journal[0]` was `mark`. The caller restores the count of red states."""
    journal = folding.journal
    for place in range(journal[0], mark, -2):
        folding.cells[journal[place - 1]] = journal[place]
    journal[0] = mark


@helper
def next_blue(folding: Folding, by_weight: bool) -> int:
    """The edge to the most urgent blue state, or 0 if there is none."""
    cells, chosen, most = folding.cells, 0, 0.0
    for rank in range(1, folding.reds[0] + 1):
        for edge in range(folding.reds[rank] + CHILDREN, folding.reds[rank] + folding.stride):
            weight = cells[cells[edge] + WEIGHT]
            if weight > RED:
                priority = folding.urgency[cells[edge] // folding.stride - 1] * (weight if by_weight else 1)
                if priority > most:
                    chosen, most = edge, priority
    return chosen


@helper
def _write(folding: Folding, cell: int, value: int) -> None:
    journal = folding.journal
    used = journal[0]
    journal[used + 1], journal[used + 2] = cell, folding.cells[cell]
    journal[0] = used + 2
    folding.cells[cell] = value
