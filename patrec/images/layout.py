"""Finding which blobs of a page are its line of writing, by a Hough vote among their centres."""

from dataclasses import dataclass

import numpy as np

from patrec.images.blobs import Blobs, weighted_median
from patrec_base import InputError
from patrec_stat.arrays import Floats, Mask

_SLOPES = np.tan(np.radians(sorted(range(-20, 21), key=abs)))
_MOST_STROKES = 1000
_LEAST_HEIGHT = 5


class Unreadable(InputError):
    """A good image that does not show one line of writing. The message says why."""


@dataclass(frozen=True, eq=False)
class Layout:
    """The blobs of a line, the usual height of its symbols, the width of its pen, and its slope."""

    members: Mask
    height: float
    pen: float
    slope: float


def lay_out(blobs: Blobs) -> Layout:
    """The one line among the blobs. Raises Unreadable if there is none, or more than one."""
    strokes = _strokes(blobs)
    pen = weighted_median(blobs.thicknesses[strokes], blobs.sizes[strokes])
    height = max(weighted_median(blobs.heights[strokes], blobs.heights[strokes]), 3 * pen, _LEAST_HEIGHT)
    tall = strokes & (blobs.heights > 0.6 * height)
    anchors = tall if tall.any() else strokes
    slope, offset = _fit_line(blobs.centres[anchors], height)
    distances = np.abs(blobs.centres @ (-slope, 1) - offset) / height
    _require_one_line(blobs, strokes, distances, height)
    underlines = (blobs.widths > 4 * height) & (blobs.areas < 1.5 * blobs.widths * blobs.thicknesses)
    near = (distances < np.where(strokes, 1.2, 1.0)) & ~(underlines & (distances > 0.5) & tall.any())
    dust = blobs.areas < max(0.25 * min(pen, height / 10) ** 2, (height / 30) ** 2)
    small = (blobs.sizes < 0.5 * height) & ~dust & _beside(blobs, near & strokes, 1.2 * height)
    cropped = blobs.at_edge & (distances > 0.7)
    members = near & ~cropped & (strokes | small)
    if not members.any():
        raise Unreadable("no line of writing was found")
    return Layout(members, height, pen, slope)


def _strokes(blobs: Blobs) -> Mask:
    """The blobs that a pen may have drawn: no specks, no blots, and no edges of the page."""
    drawn = (blobs.sizes >= _LEAST_HEIGHT) & (blobs.sizes > 2.4 * blobs.thicknesses)
    inner = drawn & ~blobs.at_edge & (blobs.heights > 0.8 * blobs.widths)
    if inner.sum() > 1:
        usual = weighted_median(blobs.heights[inner], blobs.heights[inner] ** 2)
        tightly_cropped = len(blobs.labels) < 4 * usual
        drawn &= ~blobs.at_edge | (blobs.sizes < 3 * usual) | tightly_cropped
    if not drawn.any():
        raise Unreadable("no ink was found")
    if drawn.sum() > _MOST_STROKES:
        raise Unreadable(f"the image has over {_MOST_STROKES} marks, too many for one line of writing")
    large = weighted_median(blobs.heights[drawn], blobs.heights[drawn] ** 2)
    return np.asarray(drawn & (blobs.sizes > 0.25 * min(large, np.sort(blobs.sizes[drawn])[-2:][0])))


def _fit_line(points: Floats, height: float) -> tuple[float, float]:
    """The slope and offset of the line that most points are close to."""
    offsets = points[:, 1] - _SLOPES[:, None] * points[:, 0]
    voters = offsets[:, :: len(points) // 50 + 1]
    close = np.abs(voters[:, :, None] - offsets[:, None, :]) < 0.6 * height
    x, y = points[close.reshape(-1, len(points))[close.sum(axis=2).argmax()]].T
    # Ridge regression keeps a short line level, where the centres say more of the symbols than of the slope.
    slope = float((x - x.mean()) @ y / (len(x) * x.var() + 1.5 * height**2))
    return slope, float(np.median(y - slope * x))


def _require_one_line(blobs: Blobs, strokes: Mask, distances: Floats, height: float) -> None:
    whole = strokes & (blobs.heights > 0.6 * height)
    # A crop often shows the tips of the next line, which are no reason to refuse it.
    lesser = strokes & (blobs.heights > 0.3 * height) & ~blobs.at_edge
    astray = distances > 1.1
    if (whole & astray).any() or (lesser & astray).sum() > 1 or _any_stacked(blobs, whole):
        raise Unreadable("the image has several lines of writing; crop it to one")


def _any_stacked(blobs: Blobs, chosen: Mask) -> bool:
    x, (left, top, right, bottom) = blobs.centres[chosen, :1], blobs.boxes[chosen].T
    return bool(((left < x) & (x < right) & (bottom[:, None] <= top)).any())


def _beside(blobs: Blobs, chosen: Mask, reach: float) -> Mask:
    """Which blobs lie between the chosen ones, or within `reach` of their ends."""
    x = blobs.centres[:, 0]
    left, right = blobs.boxes[chosen, 0].min(initial=2**30), blobs.boxes[chosen, 2].max(initial=0)
    return np.asarray((left - reach < x) & (x < right + reach))
