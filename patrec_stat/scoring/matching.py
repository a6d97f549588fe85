"""The compiled ways to the nearest points, for large batches: a k-d tree, and a sift through bounds.

Both leave the same answer as `Search` finds with NumPy alone, which needs no time to start.
"""

from typing import NamedTuple

import numpy as np

from patrec_base import Kernel, helper
from patrec_stat.arrays import Floats, Ints

_POINTS_IN_LEAF = 16


class Found(NamedTuple):
    """For each row, the nearest points so far and their squared distances (rows × k), in order."""

    indices: Ints
    distances: Floats


def nothing_found(rows: int, k: int) -> Found:
    return Found(np.full((rows, k), np.iinfo(np.intp).max), np.full((rows, k), np.inf))


class Cells(NamedTuple):
    """A balanced k-d tree (Friedman, Bentley and Finkel, 1977). Node n has the children 2n + 1 and 2n + 2.

    Leaf i holds `points[starts[i] : starts[i + 1]]`, and `indices` are the points' places as they were given.
    """

    features: Ints
    cuts: Floats
    starts: Ints
    points: Floats
    indices: Ints


def cells_of(points: Floats) -> Cells:
    """Halve each cell across its widest feature until none holds more than a leaf's worth."""
    cells, features, cuts = [np.arange(len(points))], [], []
    while max(map(len, cells)) > _POINTS_IN_LEAF:
        halves = []
        for cell in cells:
            features.append(feature := np.ptp(points[cell], axis=0).argmax())
            halves += np.array_split(cell[points[cell, feature].argsort()], 2)
            cuts.append(points[halves[-1][0], feature])
        cells = halves
    order, starts = np.concatenate(cells), np.cumsum([0, *map(len, cells)])
    return Cells(
        np.array(features, np.intp), np.array(cuts, float), starts, points[order].astype(float), order
    )


@helper
def _squared_distance(rows: Floats, row: int, points: Floats, point: int) -> float:
    total = 0.0
    for column in range(rows.shape[1]):
        gap = rows[row, column] - points[point, column]
        total += gap * gap
    return total


@helper
def _offer(found: Found, row: int, index: int, distance: float) -> None:
    """Put a point in its place among the row's nearest, if it has one. Ties go to the first."""
    place = last = found.indices.shape[1]
    while place and (
        distance < found.distances[row, place - 1]
        or (distance == found.distances[row, place - 1] and index < found.indices[row, place - 1])
    ):
        if place < last:
            found.indices[row, place] = found.indices[row, place - 1]
            found.distances[row, place] = found.distances[row, place - 1]
        place -= 1
    if place < last:
        found.indices[row, place], found.distances[row, place] = index, distance


def _walk(rows: Floats, cells: Cells, nodes: Ints, gaps: Floats, found: Found) -> None:
    """`nodes` stacks the far sides not yet searched, and `gaps` how near each can be, squared."""
    inner, last = len(cells.cuts), found.indices.shape[1] - 1
    for row in range(len(rows)):
        nodes[0], gaps[0], waiting = 0, 0.0, 1
        while waiting:
            waiting -= 1
            node, gap = nodes[waiting], gaps[waiting]
            if gap > found.distances[row, last]:
                continue
            while node < inner:
                beyond = rows[row, cells.features[node]] - cells.cuts[node]
                side = int(beyond > 0)
                nodes[waiting], gaps[waiting] = 2 * node + 2 - side, max(gap, beyond * beyond)
                node, waiting = 2 * node + 1 + side, waiting + 1
            for point in range(cells.starts[node - inner], cells.starts[node - inner + 1]):
                distance = _squared_distance(rows, row, cells.points, point)
                if distance <= found.distances[row, last]:
                    _offer(found, row, cells.indices[point], distance)


def _sift(rows: Floats, points: Floats, bounds: Floats, least: Floats, reach: Floats, found: Found) -> None:
    """Match the points whose `bounds` (rows × members × groups) are in reach. `least` is each group's."""
    members, groups = bounds.shape[1:]
    for row in range(len(rows)):
        for group in range(groups):
            if least[row, group] <= reach[row]:
                for member in range(members):
                    if bounds[row, member, group] <= reach[row]:
                        point = member * groups + group
                        _offer(found, row, point, _squared_distance(rows, row, points, point))


walk = Kernel(_walk)
# Free to reorder sums, the compiler takes a distance many terms at a time.
sift = Kernel(_sift, fastmath={"reassoc"})
