"""The linear assignment problem, by shortest augmenting paths (Jonker and Volgenant), for kernels to call.

Any row or column may stay unassigned at no cost, so only negative entries are ever worth taking.
"""

from math import inf
from typing import NamedTuple

import numpy as np

from patrec_base import Array, helper

NONE = -1


class Assignment(NamedTuple):
    """A problem, its solution with the dual prices, and room to work."""

    cost: Array
    column_of: Array
    row_of: Array
    row_price: Array
    column_price: Array
    distance: Array
    reached_from: Array
    columns: Array
    """During one search: the columns still open, and then those settled."""


def room_for(rows: int, columns: int) -> Assignment:
    def integers(size: int) -> Array:
        return np.zeros(size, np.int64)

    return Assignment(
        cost=np.zeros((rows, columns)),
        column_of=integers(rows),
        row_of=integers(columns),
        row_price=np.zeros(rows),
        column_price=np.zeros(columns),
        distance=np.zeros(columns),
        reached_from=integers(columns),
        columns=integers(columns),
    )


@helper
def assign(task: Assignment, rows: int, columns: int) -> float:
    """Solve the top left corner of `task.cost`, and return the least total."""
    for column in range(columns):
        task.row_of[column], task.column_price[column] = NONE, 0.0
    for row in range(rows):
        task.column_of[row], task.row_price[row] = NONE, 0.0
        _augment(task, row, columns)
    total = 0.0
    for row in range(rows):
        if task.column_of[row] != NONE:
            total += task.cost[row, task.column_of[row]]
    return total


@helper
def _augment(task: Assignment, start: int, columns: int) -> None:
    """Dijkstra's search from a new row, to a free column or to a row that does best to give up its own."""
    for column in range(columns):
        task.columns[column], task.distance[column] = column, inf
    row, column, still_open, length = start, NONE, columns, 0.0
    leaver, leaving = start, 0.0
    while row != NONE:
        base = length - task.row_price[row]
        if base < leaving:
            leaver, leaving = row, base
        nearest, length = _relax(task, row, base, still_open)
        if length >= leaving:
            length, column = leaving, task.column_of[leaver]
            break
        column, still_open = task.columns[nearest], still_open - 1
        task.columns[nearest], task.columns[still_open] = task.columns[still_open], column
        row = task.row_of[column]
    task.row_price[start] = length
    for place in range(still_open, columns):
        settled = task.columns[place]
        slack = length - task.distance[settled]
        task.column_price[settled] -= slack
        if task.row_of[settled] != NONE:
            task.row_price[task.row_of[settled]] += slack
    if row != NONE:
        task.column_of[leaver] = NONE
    while column != NONE:
        row = task.reached_from[column]
        task.row_of[column] = row
        task.column_of[row], column = column, task.column_of[row]


@helper
def _relax(task: Assignment, row: int, base: float, still_open: int) -> tuple[int, float]:
    """The place and distance of the nearest open column. Of equals a free one, which ends the search."""
    nearest, least, is_free = NONE, inf, False
    for place in range(still_open):
        column = task.columns[place]
        distance = base + task.cost[row, column] - task.column_price[column]
        if distance < task.distance[column]:
            task.distance[column], task.reached_from[column] = distance, row
        distance = task.distance[column]
        if distance < least or (distance == least and not is_free and task.row_of[column] == NONE):
            nearest, least, is_free = place, distance, task.row_of[column] == NONE
    return nearest, least
