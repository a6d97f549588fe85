"""Which stroke goes with which of a prototype's, whatever the order and direction: a linear assignment."""

from typing import NamedTuple

import numpy as np

from patrec_base import Array, Kernel
from patrec_syntax.graphs.distance.assignment import NONE, Assignment, assign, room_for

_UNPAIRED = 0.3
"""The cost of a stroke without a partner, on either side, beside distances in a figure about 1 across."""
_BACKWARDS = 0.03
_SHAPE = 1.5
"""How much more a stroke's shape counts than its place."""


class Pairing(NamedTuple):
    """With one row a prototype."""

    costs: Array
    partners: Array
    """For each of the input's strokes, its place in the prototype, or `NONE`."""
    backwards: Array

    def orders(self) -> tuple[Array, Array]:
        """The input's strokes in each prototype's order, and which of them are then read from their ends.

        A stroke without a partner stays behind the one that it was written after.
        """
        rows, written = np.arange(len(self.costs))[:, None], np.arange(self.partners.shape[1])
        leaders = np.maximum.accumulate(np.where(self.partners != NONE, written, 0), axis=1)
        orders = np.argsort(self.partners[rows, leaders], axis=1, kind="stable")
        return orders, self.backwards[rows, orders]


def paired(sketches: Array, others: Array, counts: Array) -> Pairing:
    """`others` has the sketches of several prototypes' strokes, and `counts` how many each has."""
    own, theirs = _vectors(np.concatenate([sketches, sketches[:, ::-1]])), _vectors(others)
    squares = (own**2).sum(axis=1)[:, None] + np.einsum("ij,ij->i", theirs, theirs) - 2 * own @ theirs.T
    forwards, backwards = np.split(np.sqrt(np.abs(squares) / sketches.shape[1]), 2)
    backwards += _BACKWARDS
    savings = np.minimum(forwards, backwards) - 2 * _UNPAIRED
    totals, partners = np.empty(len(counts)), np.empty((len(counts), len(sketches)), np.int64)
    _pair(savings, counts, room_for(len(sketches), counts.max()), totals, partners, work=2 * savings.size)
    columns = (counts.cumsum() - counts)[:, None] + partners
    is_backwards = (backwards < forwards)[np.arange(len(sketches)), columns] & (partners != NONE)
    return Pairing(totals + _UNPAIRED * (counts + len(sketches)), partners, is_backwards)


def _vectors(sketches: Array) -> Array:
    middles = sketches @ np.full((sketches.shape[1], 1), 1 / sketches.shape[1], np.float32)
    vectors: Array = (_SHAPE * sketches - (_SHAPE - 1) * middles).view(np.float32)
    return vectors


@Kernel
def _pair(savings: Array, counts: Array, task: Assignment, totals: Array, partners: Array) -> None:
    first, strokes = 0, savings.shape[0]
    for prototype in range(len(counts)):
        for row in range(strokes):
            for column in range(counts[prototype]):
                task.cost[row, column] = savings[row, first + column]
        totals[prototype] = assign(task, strokes, counts[prototype])
        for row in range(strokes):
            partners[prototype, row] = task.column_of[row]
        first += counts[prototype]
