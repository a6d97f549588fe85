"""A line of writing, lifted off its page: level, clean and at a standard size."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from patrec.images.loading import ImageLike, load_image
from patrec.images.page.ink import INKED, Ink
from patrec.images.page.layout import Layout, lay_out
from patrec.images.page.sheet import without_surround
from patrec.images.page.zoom import ink_at_best_size, reduction
from patrec.images.pixels.blobs import Blobs, find_blobs
from patrec.images.pixels.morphology import dilate
from patrec.images.pixels.resampling import warp
from patrec.patterns import Unreadable
from patrec_base import limits, past_limit
from patrec_stat.arrays import Floats, Ints, Mask

HEIGHT = 40
"""The height in pixels of a line's usual symbol."""

_THINNEST_PEN = 2.0
_TINY = 14
_ROOM_FOR_A_MARK = HEIGHT / 2


@dataclass(frozen=True, eq=False)
class Line:
    """`ink` runs from 0 to 1. `to_image` (2 × 3) takes its points (x, y, 1) to the image's, of `size`."""

    ink: Floats
    to_image: Floats
    size: tuple[int, int]

    def places(self, boxes: Ints) -> Ints:
        """The upright boxes in the image around boxes in the line, all as left, top, right and bottom."""
        corners = boxes[:, [[0, 1], [2, 1], [0, 3], [2, 3]]] @ self.to_image[:, :2].T + self.to_image[:, 2]
        around = np.hstack([np.floor(corners.min(axis=1)), np.ceil(corners.max(axis=1))])
        return around.clip(0, self.size * 2).astype(int)


def find_line(source: ImageLike) -> Line:
    """The one line of writing in an image.

    Raises Unreadable if there is none or there are several, and InputError if `source` is not an image.
    """
    image = load_image(source)
    window = (0, 0, *image.size)
    while True:
        ink, factor, origin = _ink_in(image, window)
        blobs = find_blobs(ink.amounts > INKED)
        layout = lay_out(blobs, ink.clutter)
        closer = _closer_window(
            window, factor * blobs.boxes[layout.members] + np.tile(origin, 2), factor * layout.height
        )
        # Small writing on a large page is worth a second look, in more detail.
        if layout.height >= HEIGHT or reduction(closer) == reduction(window):
            break
        window = closer
    level, to_view = _straighten(ink.amounts, blobs, layout)
    return Line(level, factor * to_view + np.outer(origin, [0, 0, 1]), image.size)


def _ink_in(image: Image.Image, window: tuple[int, int, int, int]) -> tuple[Ink, int, Ints]:
    """The ink on the paper in a window, the factor that shrank it, and where the paper's corner was."""
    factor = reduction(window)
    sheet, corner = without_surround(image.reduce(factor, window))
    ink, further = ink_at_best_size(sheet)
    return ink, factor * further, factor * np.array(corner) + window[:2]


def _closer_window(
    window: tuple[int, int, int, int], boxes: Ints, height: float
) -> tuple[int, int, int, int]:
    corners = np.array([boxes[:, :2].min(axis=0) - 2 * height, boxes[:, 2:].max(axis=0) + 2 * height])
    left, top, right, bottom = np.clip(corners, window[:2], window[2:]).flat
    return int(left), int(top), int(right), int(bottom)


def _straighten(ink: Floats, blobs: Blobs, layout: Layout) -> tuple[Floats, Floats]:
    """The line's own ink, turned and scaled, and the matrix that takes its points back."""
    step = layout.height / HEIGHT
    ink = _own_ink(ink, blobs.mask(layout.members), step, layout.pen)
    axes = step * np.array([[1, -layout.slope], [layout.slope, 1]]) / np.hypot(1, layout.slope)
    ends_of_runs = np.array([[blobs.lefts, blobs.rights - 1], [blobs.rows, blobs.rows]])
    points = np.linalg.inv(axes) @ (ends_of_runs[..., layout.members[blobs.owners]].reshape(2, -1) + 0.5)
    margin = 3 + 1 / step
    low = points.min(axis=1) - margin
    width, height = np.ceil(points.max(axis=1) + margin - low).astype(int).tolist()
    if width > limits.marks * _ROOM_FOR_A_MARK:
        raise Unreadable(past_limit(f"the line is {width // HEIGHT:,} times as long as it is high", "marks"))
    back = np.column_stack([axes, axes @ low])
    # Sampling alone would skip pixels, so average them first.
    factor = max(1, round(step))
    source = Image.fromarray(ink.astype(np.float32)).reduce(factor)
    # Linear interpolation would blur tiny print until its counters close.
    resampling = Image.Resampling.BICUBIC if layout.height < _TINY else Image.Resampling.BILINEAR
    level = np.clip(warp(source, back / factor, (width, height), resampling), 0, 1)
    if not (level > INKED).any():
        raise Unreadable("no ink was found")
    return level, back


def _own_ink(ink: Floats, strokes: Mask, step: float, pen: float) -> Floats:
    """The ink of the strokes and their soft edges, thickened if shrinking by `step` would break them."""
    spread = max(0, round((_THINNEST_PEN * step - pen) / 2))
    return dilate(ink * dilate(strokes, 1, 1), spread, spread)
