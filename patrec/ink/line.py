"""A line of ink in a standard form: every stroke has as many points, and a usual symbol is 1 high."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from patrec.ink.strokes import Ink, resampled
from patrec.patterns import Unreadable
from patrec_base import Array, limits, past_limit

POINTS = 32
_LONGEST = 2000
"""In heights of a usual symbol: writing is never taken to be smaller than this makes it."""
# In the same heights: the least size of symbols that count as stacked, and the least space between them.
_LOWEST_STACKED, _LEADING = 0.2, 0.25
_FARTHEST = 1e303
"""Beyond this, lengths overflow."""


@dataclass(frozen=True, eq=False)
class InkLine:
    points: Array
    """Shape (strokes, POINTS, 2), evenly spaced along each stroke, in the order of writing."""
    numbers: Array
    """Each stroke's index in the ink, where empty strokes count too."""
    origin: Array
    height: float
    """A point lies at `origin + height * point` in the ink."""

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def boxes(self) -> Array:
        """Left, top, right and bottom of each stroke."""
        return boxes_of(self.points)


def standard_line(ink: Ink) -> InkLine:
    """Raises Unreadable if there is no ink, or far too much for one line."""
    numbers = np.array([number for number, stroke in enumerate(ink.strokes) if len(stroke)], int)
    if not len(numbers):
        raise Unreadable("no ink was found")
    if len(numbers) > limits.strokes:
        raise Unreadable(past_limit(f"{len(numbers):,} strokes are too many for one line", "strokes"))
    if float(np.abs(np.vstack(ink.strokes)).max()) > _FARTHEST:
        raise Unreadable(f"the ink has a coordinate beyond {_FARTHEST:g}")
    points = np.array([resampled(ink.strokes[number], POINTS) for number in numbers])
    origin = points.min(axis=(0, 1))
    points -= origin
    width, height = np.ptp(points, axis=1).T
    # Bars and dots say little of how high the writing is, so the taller strokes decide.
    sizes = np.maximum(height, 0.4 * width)
    usual = max(np.quantile(sizes[sizes >= 0.15 * sizes.max()], 0.65), points.max() / _LONGEST) or 1
    if not sizes.any():  # Dots alone.
        usual = points.max() or 1
    if usual < 1 / _FARTHEST:
        raise Unreadable(f"the ink is smaller than {1 / _FARTHEST:g}")
    return InkLine((points / usual).astype(np.float32), numbers, origin, float(usual))


def require_one_line(symbols: Array) -> None:
    """Raises Unreadable if symbols stand over one another. Their boxes are in heights of a usual one.

    Strokes alone could not tell, for those of `÷` or `立` stand so too.
    """
    left, top, right, bottom = symbols.T[..., None]
    is_whole, is_bar = bottom - top > _LOWEST_STACKED, right - left > 2 * (bottom - top)
    x, y = (symbols[:, :2] + symbols[:, 2:]).T / 2
    # Row i marks the whole symbols whose middles lie between the sides of symbol i.
    spans = is_whole.T & (left < x) & (x < right)
    is_fraction = is_bar[:, 0] & (spans & (y < top)).any(axis=1) & (spans & (y > bottom)).any(axis=1)
    are_stacked = is_whole & spans & ((bottom + _LEADING < top.T) | (top > bottom.T + _LEADING))
    if is_fraction.any() or are_stacked.any():
        raise Unreadable("symbols stand over one another, as in a fraction, and only one line is read")


def boxes_of(points: Array) -> Array:
    """Left, top, right and bottom of each stroke in an array of shape (strokes, points, 2)."""
    across, down = np.ascontiguousarray(points.transpose(2, 0, 1))
    return np.column_stack([across.min(axis=1), down.min(axis=1), across.max(axis=1), down.max(axis=1)])


def boxes_around(boxes: Array, members: Array) -> Array:
    """The box around each row of stroke numbers, in which -1 pads the end."""
    own = boxes[np.where(members < 0, members[:, :1], members)]
    return np.hstack([own[:, :, :2].min(axis=1), own[:, :, 2:].max(axis=1)])
