"""Finding which blobs of a page are its line of writing, by a Hough vote among their centres."""

from dataclasses import dataclass

import numpy as np

from patrec.images.pixels.blobs import Blobs
from patrec.images.pixels.quantiles import median, quantiles, weighted_median
from patrec.patterns import Unreadable
from patrec_base import limits, past_limit
from patrec_stat.arrays import Floats, Mask

_SLOPES = np.tan(np.radians(sorted(range(-20, 21), key=abs)))
_LEAST_HEIGHT = 5


@dataclass(frozen=True, eq=False)
class Layout:
    """The blobs of a line, the usual height of its symbols, the width of its pen, and its slope."""

    members: Mask
    height: float
    pen: float
    slope: float


def lay_out(blobs: Blobs, clutter: Mask) -> Layout:
    """The one line among the blobs. Raises Unreadable if there is none, or more than one.

    Blobs that touch `clutter` have no say in where the line is, but join it if they continue it.
    """
    sure = _sure_strokes(blobs, clutter)
    pen = weighted_median(blobs.thicknesses[sure], blobs.sizes[sure])
    height = _symbol_height(blobs, sure, pen)
    tall = sure & (blobs.heights > 0.6 * height)
    slope, offset = _fit_line(blobs.centres[tall if tall.any() else sure], height)
    distances = np.abs(blobs.centres @ (-slope, 1) - offset) / height
    cropped = blobs.at_edge & (distances > 0.7)
    near = (sure & (distances < 1.2)) | _may_join(blobs, clutter, distances, height)
    near &= ~(cropped | _dust(blobs, distances, height, pen) | _underlines(blobs, tall))
    members = _continued(blobs, near & sure, near, height)
    _require_one_line(blobs, sure | members, distances, height)
    if not members.any():
        raise Unreadable("no line of writing was found")
    return Layout(members, height, pen, slope)


def _sure_strokes(blobs: Blobs, clutter: Mask) -> Mask:
    """The blobs that a pen seems to have drawn: no specks, no blots, and no edges of things."""
    drawn = (blobs.sizes >= _LEAST_HEIGHT) & (blobs.sizes > 2.4 * blobs.thicknesses)
    if not drawn.any():
        raise Unreadable("no ink was found")
    upright = drawn & (blobs.heights > 0.5 * blobs.widths)
    plain = ~blobs.touching(clutter)
    if (upright & plain & (blobs.heights > blobs.shape[0] / 60)).any():
        drawn &= plain
    inner = drawn & upright & ~blobs.at_edge
    if inner.sum() > 1 and blobs.shape[0] > 4 * (usual := _usual_height(blobs, inner)):
        drawn &= ~blobs.at_edge | (blobs.sizes < 3 * usual)
    if drawn.sum() > limits.marks:
        raise Unreadable(past_limit(f"{drawn.sum():,} marks are too many for one line of writing", "marks"))
    # Specks may outnumber the symbols, and one stray stroke may dwarf them.
    large = weighted_median(blobs.heights[drawn], blobs.heights[drawn] ** 3)
    return np.asarray(drawn & (blobs.sizes > 0.25 * min(large, np.sort(blobs.sizes[drawn])[-2:][0])))


def _symbol_height(blobs: Blobs, strokes: Mask, pen: float) -> float:
    bars = (blobs.heights < 3 * blobs.thicknesses) & (blobs.widths > 2 * blobs.heights)
    # A lone minus or equals sign says by its width how large the writing is.
    height = 1.5 * blobs.widths[strokes].max() if bars[strokes].all() else _usual_height(blobs, strokes)
    if height < _LEAST_HEIGHT:
        raise Unreadable(f"no ink was found, but for marks under {_LEAST_HEIGHT} pixels high")
    return max(float(height), 3 * pen)


def _usual_height(blobs: Blobs, chosen: Mask) -> float:
    return weighted_median(blobs.heights[chosen], blobs.heights[chosen])


def _fit_line(points: Floats, height: float) -> tuple[float, float]:
    """The slope and offset of the line that most points are close to."""
    offsets = points[:, 1] - _SLOPES[:, None] * points[:, 0]
    voters = offsets[:, :: len(points) // 50 + 1]
    close = np.abs(voters[:, :, None] - offsets[:, None, :]) < 0.6 * height
    x, y = points[close.reshape(-1, len(points))[close.sum(axis=2).argmax()]].T
    # Ridge regression keeps a short line level, where the centres say more of the symbols than of the slope.
    centred = x - x.mean()
    slope = float(centred @ y / (centred @ centred + 1.5 * height**2))
    return slope, median(y - slope * x)


def _may_join(blobs: Blobs, clutter: Mask, distances: Floats, height: float) -> Mask:
    """The blobs of a symbol's size on the line, but for those amid others, as in the grain of a desk."""
    fitting = (distances < 1) & (blobs.heights < 3 * height) & (blobs.thicknesses < height / 2)
    around = (distances > 1) & (distances < 3) & (blobs.sizes > 0.3 * height)
    crowded = np.zeros(blobs.shape[1], bool)
    for left, _, right, _ in blobs.boxes[around].tolist():
        crowded[max(left - int(height), 0) : right + int(height)] = True
    return np.asarray(fitting & ~blobs.touching(clutter & crowded))


def _dust(blobs: Blobs, distances: Floats, height: float, pen: float) -> Mask:
    """The blobs that are too small for a point. On a dirty page, more are."""
    dab = min(pen, height / 10) ** 2
    dirt = blobs.areas[(distances > 0.8) & (blobs.sizes < 0.3 * height)]
    usual_dirt = min(quantiles(dirt, 0.9)[0] + 1, dab) if len(dirt) > 4 else 0
    return np.asarray(blobs.areas < max(dab / 4, (height / 30) ** 2, usual_dirt))


def _underlines(blobs: Blobs, tall: Mask) -> Mask:
    """Flat strokes that pass under the whole width of a symbol."""
    left, _, right, bottom = blobs.boxes[tall].T
    flat = blobs.widths > 4 * blobs.heights
    beneath = (blobs.boxes[:, :1] < left) & (blobs.boxes[:, 2:3] > right) & (blobs.centres[:, 1:] > bottom)
    return np.asarray(flat & beneath.any(axis=1))


def _continued(blobs: Blobs, core: Mask, near: Mask, height: float) -> Mask:
    """The core, and those of the near blobs that lie within it or carry on from its ends."""
    left, right = blobs.boxes[:, 0], blobs.boxes[:, 2]
    large = near & (blobs.sizes > 0.3 * height)
    reach = np.where(large, 4, 1.2) * height
    while core.any():
        within = near & (right > left[core].min() - reach) & (left < right[core].max() + reach)
        if not (within & large & ~core).any():
            return np.asarray(within)
        core = core | (within & large)
    return core


def _require_one_line(blobs: Blobs, strokes: Mask, distances: Floats, height: float) -> None:
    whole = strokes & (blobs.heights > 0.6 * height)
    # A crop often shows the tips of the next line, which are no reason to refuse it.
    lesser = strokes & (blobs.heights > 0.3 * height) & ~blobs.at_edge
    astray = distances > 1.1
    if (whole & astray).any() or (lesser & astray).sum() > 1 or _any_stacked(blobs, whole):
        raise Unreadable("there are several lines of writing, and only one is read; give each by itself")


def _any_stacked(blobs: Blobs, chosen: Mask) -> bool:
    x, (left, top, right, bottom) = blobs.centres[chosen, :1], blobs.boxes[chosen].T
    return bool(((left < x) & (x < right) & (bottom[:, None] <= top)).any())
