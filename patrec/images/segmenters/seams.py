"""Curved cuts along seams of least ink, found by dynamic programming (Breuel, 2001)."""

import numpy as np

from patrec.images.line import HEIGHT
from patrec_stat.arrays import Floats, Ints, Mask

_NARROWEST_PAIR, _LOWEST_PAIR = 0.56 * HEIGHT, 0.3 * HEIGHT
_NARROWEST_PIECE = round(0.2 * HEIGHT)
_SIDESTEP_COST = 0.22
# In widths of the pen: the most ink that a seam crosses, and the shortest stroke that it cuts off.
_DEAREST_SEAM = 3.2
_LEAST_STROKE = 0.33 * HEIGHT


def cut(mark: Mask, pen: float) -> Ints:
    (height, width), pieces = mark.shape, np.zeros(mark.shape, int)
    if width <= _NARROWEST_PAIR or height <= _LOWEST_PAIR:
        return pieces
    seams, costs = cheapest_seams(mark.astype(float))
    ink_before: Ints = (np.cumsum(mark, axis=1) - mark)[np.arange(height)[:, None], seams].sum(axis=0)
    least = _LEAST_STROKE * pen
    positions = seams.mean(axis=0)
    free = (costs < _DEAREST_SEAM * pen + 2) & (ink_before > least) & (ink_before < mark.sum() - least)
    while free.any():
        best = np.where(free, costs, np.inf).argmin()
        pieces[np.arange(height), seams[:, best]] += 1
        distant = np.abs(positions - positions[best]) > _NARROWEST_PIECE
        free &= np.abs(ink_before - ink_before[best]) > np.where(distant, 0.6 * least, 2 * least)
    return pieces.cumsum(axis=1)


def cheapest_seams(ink: Floats) -> tuple[Ints, Floats]:
    """For each column, the cheapest path from top to bottom that passes it in the middle row, and its cost.

    A path pays for the ink on it and for each step aside. The paths are columns of a rows × columns array.
    """
    (height, width), middle = ink.shape, len(ink) // 2
    # The two halves are searched at once, side by side, with a wall between them.
    halves = np.zeros((middle + 1, 2 * width + 1))
    halves[:, :width], halves[:, width] = ink[: middle + 1], np.inf
    halves[middle - height :, width + 1 :] = ink[middle:][::-1]
    paths, costs = _descend(halves)
    seams = np.concatenate([paths[:, :width], paths[-2::-1, width + 1 :] - width - 1])
    return seams[:height], costs[:width] + costs[width + 1 :] - ink[middle]


def _descend(ink: Floats) -> tuple[Ints, Floats]:
    """The cheapest path from the first row to each column of the last, and its cost."""
    width = ink.shape[1]
    walled = np.full((len(ink), width + 2), np.inf)
    costs, lefts, rights = walled[:, 1:-1], walled[:, :-2], walled[:, 2:]
    costs[:] = ink
    for row, above, left, right in zip(costs[1:], costs, lefts, rights, strict=False):
        row += np.minimum(above, np.minimum(left, right) + _SIDESTEP_COST)
    from_left, from_right = lefts[:-1] + _SIDESTEP_COST, rights[:-1] + _SIDESTEP_COST
    is_aside = np.minimum(from_left, from_right) < costs[:-1]
    paths = [np.arange(width)]
    for sources in (paths[0] + is_aside * np.where(from_right < from_left, 1, -1))[::-1]:
        paths.append(sources[paths[-1]])
    return np.array(paths[::-1]), costs[-1]
