"""What a detector sees of each group of strokes. Model files name this, so its results must not change.

A row has the group's shape as maps of pen direction (Bai and Huo, 2005), the pen's path, the ink around the
group, and its size and place among its neighbours, which is what tells `x` from `X` and `,` from `)`.
"""

import math

import numpy as np

from patrec.ink.line import POINTS, InkLine, boxes_around, boxes_of
from patrec_base import Array, Kernel

SHAPE = slice(504)
"""The columns of a row that are about the group's shape alone."""
_PICTURE, _MOTION, _SIZE, _CONTEXT = np.r_[:196], np.r_[216:536], np.r_[773:788], np.r_[536:676, 810:880]
ASPECTS = (np.r_[_PICTURE, _SIZE], np.r_[_MOTION, _SIZE], np.r_[_PICTURE, _SIZE, _CONTEXT])
"""Sets of columns that each suffice to tell most symbols apart."""

_EACH_SIDE = 4
_PATH_POINTS = 20
_TURNS = 10
# Small marks are not blown up beyond this, in heights of a usual symbol, so that dots stay small.
_LEAST_SIZE = 0.25
# Across and down, in the same heights: how much of the ink around a group is seen.
_MARGINS, _LEAST_VIEW = np.array([[2.4, 0.8], [3, 2.4]], np.float32)


def surroundings(line: InkLine, members: Array) -> Array:
    """For each group: the strokes just before and after it, and the nearest to its left and right, or -1."""
    boxes, own = line.boxes, boxes_around(line.boxes, members)[:, None]
    across = (boxes[:, 0] + boxes[:, 2] - own[..., 0] - own[..., 2]) / 2
    apart = np.abs(across) + 2 * np.maximum(boxes[:, 1] - own[..., 3], own[..., 1] - boxes[:, 3]).clip(0)
    apart[np.arange(len(members))[:, None], np.where(members < 0, members[:, :1], members)] = np.inf
    after = members.max(axis=1) + 1
    columns = [members[:, :1] - 1, np.where(after < len(line), after, -1)[:, None]]
    for side in (across <= 0, across > 0):
        costs = np.pad(np.where(side, apart, np.inf), [(0, 0), (0, _EACH_SIDE)], constant_values=np.inf)
        nearest = costs.argsort(axis=1, kind="stable")[:, :_EACH_SIDE]
        columns.append(np.where(np.take_along_axis(costs, nearest, 1) < np.inf, nearest, -1))
    return np.hstack(columns)


def describe(points: Array, members: Array, around: Array) -> Array:
    """One row of bytes a group. `members` and `around` number strokes in `points`, of one line or many."""
    boxes = boxes_of(points)
    own = boxes_around(boxes, members)
    middles, extents = (own[:, :2] + own[:, 2:]) / 2, own[:, 2:] - own[:, :2]
    longer = np.maximum(extents.max(axis=1, keepdims=True), _LEAST_SIZE)
    # Halfway between keeping a symbol's proportions and making it square.
    frames = np.hstack([middles, np.maximum(extents, longer * np.sqrt(extents / longer).clip(0.5))])
    wide = np.hstack([middles, np.maximum(extents + _MARGINS, _LEAST_VIEW)])
    ends = np.repeat(points[:, [0, -1]], 2, axis=1)
    lengths = np.where(members >= 0, _lengths(points)[members], 0)
    parts = [
        _maps(points, members, _moment_frames(points, members, lengths), 7, 7, 4, False) * 1.6,
        _turning(points)[members[:, :2]].reshape(len(members), -1)
        * (members[:, :2] >= 0).repeat(_TURNS, axis=1),
        _maps(points, members, frames, 6, 6, 8, True) * 1.6,
        _maps(ends[:, :2], members, frames, 4, 4, 1, False) * 8,
        _maps(ends[:, 2:], members, frames, 4, 4, 1, False) * 8,
        _maps(points[:, ::3], around[:, 2:], wide, 5, 7, 4, False) * 1.6,
        _path(points, members, lengths, frames),
        _measures(boxes, members, lengths, own),
        _neighbours(boxes, around, own),
    ]
    rows: Array = (np.hstack(parts, dtype=np.float32).clip(0, 1) * 255 + 0.5).astype(np.uint8)
    return rows


def _maps(
    points: Array, members: Array, frames: Array, rows: int, columns: int, turns: int, directed: bool
) -> Array:
    """How much ink runs each way through each cell of a grid. A frame is x, y, width and height."""
    maps = np.zeros((len(members), rows + 2, columns + 2, turns), np.float32)
    per_radian = turns / (2 * math.pi if directed else math.pi)
    work = 12 * points.shape[1] * int((members >= 0).sum())
    _deposit(np.ascontiguousarray(points), np.ascontiguousarray(members), frames, per_radian, maps, work=work)
    return np.sqrt(maps[:, 1:-1, 1:-1].reshape(len(members), -1))


@Kernel
def _deposit(points: Array, members: Array, frames: Array, per_radian: float, maps: Array) -> None:
    """Each step of the pen is shared between the four nearest cells and the two nearest directions."""
    _, rows, columns, turns = maps.shape
    for group in range(len(members)):
        x, y, width, height = frames[group, 0], frames[group, 1], frames[group, 2], frames[group, 3]
        for slot in range(members.shape[1]):
            stroke = members[group, slot]
            for point in range(points.shape[1] - 1 if stroke >= 0 else 0):
                x0, y0 = (points[stroke, point, 0] - x) / width, (points[stroke, point, 1] - y) / height
                x1, y1 = (
                    (points[stroke, point + 1, 0] - x) / width,
                    (points[stroke, point + 1, 1] - y) / height,
                )
                across = (x0 + x1) / 2 * (columns - 3) + (columns - 1) / 2
                down = (y0 + y1) / 2 * (rows - 3) + (rows - 1) / 2
                if not (0 <= across < columns - 1 and 0 <= down < rows - 1):
                    continue
                # A dot has no length, and must still leave a mark.
                amount = max(math.sqrt((x1 - x0) ** 2 + (y1 - y0) ** 2), 0.03 / points.shape[1] ** 1.5)
                angle = math.atan2(y1 - y0, x1 - x0) * per_radian + 2 * turns
                column, row, turn = int(across), int(down), int(angle)
                for corner in range(4):
                    right, below = corner & 1, corner >> 1
                    share = amount * abs(column + 1 - right - across) * abs(row + 1 - below - down)
                    maps[group, row + below, column + right, turn % turns] += share * (turn + 1 - angle)
                    maps[group, row + below, column + right, (turn + 1) % turns] += share * (angle - turn)


def _moment_frames(points: Array, members: Array, lengths: Array) -> Array:
    """Frames around the ink's centre of mass, which a stray tail hardly moves."""
    weights = ((lengths + 1e-3) * (members >= 0))[..., None]
    weights /= weights.sum(axis=1, keepdims=True)
    means, variances = points.mean(axis=1)[members], points.var(axis=1)[members]
    middles = (weights * means).sum(axis=1)
    spreads = 3.6 * np.sqrt((weights * (variances + (means - middles[:, None]) ** 2)).sum(axis=1))
    narrowest = 0.4 * np.maximum(spreads.max(axis=1, keepdims=True), _LEAST_SIZE)
    return np.hstack([middles, np.maximum(spreads, narrowest)], dtype=np.float32)


def _turning(points: Array) -> Array:
    """For each stroke: how far it turns each way and in each sixth, its corners, and how open it is."""
    steps = np.diff(points, axis=1)
    turns = (np.diff(np.arctan2(steps[..., 1], steps[..., 0]), axis=1) + np.pi) % (2 * np.pi) - np.pi
    totals = [
        turns.clip(0).sum(axis=1) / 12,
        (-turns).clip(0).sum(axis=1) / 12,
        (np.abs(turns) > 1.2).sum(axis=1) / 4,
    ]
    opening = np.abs(points[:, 0] - points[:, -1]).sum(axis=1) / (_lengths(points) + 0.01)
    return np.column_stack([*totals, opening, 0.5 + turns.reshape(len(points), 6, -1).sum(axis=2) / 8])


def _path(points: Array, members: Array, lengths: Array, frames: Array) -> Array:
    """Where the pen is and which way it heads, at equal distances along the group's strokes."""
    lengths = np.where(members >= 0, lengths + 0.05 * frames[:, 2:3], 0)
    ends = lengths.cumsum(axis=1)
    wanted = ends[:, -1:] * np.linspace(0, 0.9999, _PATH_POINTS, dtype=np.float32)
    slots = (wanted[:, :, None] >= ends[:, None]).sum(axis=2)
    left = (np.take_along_axis(ends, slots, 1) - wanted) / np.take_along_axis(lengths, slots, 1)
    at = np.take_along_axis(members, slots, 1) * POINTS + ((1 - left) * (POINTS - 1) + 0.5).astype(int)
    places = (points.reshape(-1, 2).take(at, axis=0) - frames[:, None, :2]) / frames[:, None, 2:]
    steps = np.diff(places, axis=1)
    headings = steps / (np.hypot(steps[..., :1], steps[..., 1:]) + 0.01)
    lifts = np.diff(slots, axis=1).clip(max=1)
    return np.hstack([part.reshape(len(members), -1) for part in (places + 0.5, headings / 2 + 0.5, lifts)])


def _measures(boxes: Array, members: Array, lengths: Array, own: Array) -> Array:
    """The group's size, and how its own strokes lie."""
    (width, height), count = (own[:, 2:] - own[:, :2]).T, (members >= 0).sum(axis=1)
    sizes = np.log(np.column_stack([width, height, lengths.sum(axis=1)]) + 0.03)
    logs = np.column_stack([sizes, sizes[:, 0] - sizes[:, 1], sizes[:, 2] - sizes[:, :2].max(axis=1)])
    skipped = members.max(axis=1) - members[:, 0] + 1 - count
    flags = np.column_stack([count[:, None] > np.arange(1, 5), skipped > 0, skipped > 1])
    inside = (boxes[members[:, :4]] - np.tile(own[:, None, :2], 2)) / (np.maximum(width, height) + 0.03)[
        :, None, None
    ]
    inside[members[:, :4] < 0] = 0
    return np.hstack(
        [*(_squashed(logs - level) for level in (-1.5, 0, 1)), flags, inside.reshape(len(own), -1)]
    )


def _neighbours(boxes: Array, around: Array, own: Array) -> Array:
    """For each stroke around: how far each of its sides is from the group's, and the gaps between the two."""
    others, own = boxes[around], own[:, None]
    gaps = np.maximum(others[..., :2] - own[..., 2:], own[..., :2] - others[..., 2:])
    offsets = _squashed(np.concatenate([1.5 * (others - own), 3 * gaps], axis=2))
    offsets[around < 0] = 0.5
    return np.hstack([offsets.reshape(len(around), -1), around >= 0])


def _lengths(points: Array) -> Array:
    steps = np.diff(points, axis=1)
    lengths: Array = np.sqrt(steps[..., 0] ** 2 + steps[..., 1] ** 2).sum(axis=1)
    return lengths


def _squashed(values: Array) -> Array:
    squashed: Array = 0.5 + 0.5 * np.tanh(values)
    return squashed
