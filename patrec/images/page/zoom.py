"""Choosing how far to shrink an image before looking for ink.

What counts as a stroke, and what as the edge of a shadow or the grain of a desk, is set in pixels. So a
close-up, which its writing fills, is shrunk to the size of a usual crop.
"""

import numpy as np
from PIL import Image

from patrec.images.page.ink import INKED, Ink, find_ink
from patrec.images.pixels.blobs import find_blobs
from patrec.images.pixels.morphology import dilate, rim
from patrec.images.pixels.quantiles import median
from patrec_stat.arrays import Mask

_WORKING_PIXELS, _WORKING_SIDE = 1_400_000, 50_000
_CROP_SIDE = 110
# In pixels of the shrunk image: a finer pen gains nothing by shrinking.
_BROAD = 3


def reduction(window: tuple[int, int, int, int]) -> int:
    """The least factor that makes a window small enough to work on."""
    left, top, right, bottom = window
    width, height = right - left, bottom - top
    return int(np.ceil(max(np.sqrt(width * height / _WORKING_PIXELS), max(width, height) / _WORKING_SIDE)))


def ink_at_best_size(image: Image.Image) -> tuple[Ink, int]:
    """The ink, and the factor that shrank the image first: a close-up to a usual crop, and no other."""
    ink, factor = find_ink(image), round(min(image.size) / _CROP_SIDE)
    if factor > 1:
        shrunk = find_ink(image.reduce(factor))
        if _is_close_up(ink, shrunk, factor):
            return shrunk, factor
    return ink, 1


def _is_close_up(ink: Ink, shrunk: Ink, factor: int) -> bool:
    marks = shrunk.amounts > INKED
    blobs = find_blobs(marks)
    drawn = (blobs.thicknesses > _BROAD) & (blobs.heights > 2.5 * blobs.thicknesses)
    large = drawn & (blobs.heights > 0.3 * min(marks.shape))
    # What runs along much of the frame is a desk or a shadow.
    if not large.any() or rim(marks).mean() > 0.4:
        return False
    # Points and signs are lower, but of the same pen.
    broad = large | (blobs.thicknesses > max(median(blobs.thicknesses[large]) / 2, _BROAD))
    return not _has_small_writing(ink, factor, dilate(blobs.mask(broad), 2, 2))


def _has_small_writing(ink: Ink, factor: int, broad: Mask) -> bool:
    """Whether shrinking would lose strokes. The `broad` marks of the shrunk image are then only things."""
    blobs = find_blobs(ink.amounts > INKED)
    rows, columns = blobs.coordinates()
    apart = blobs.total(broad[rows // factor, columns // factor]) == 0
    upright = blobs.heights > np.maximum(3 * blobs.thicknesses, factor)
    return bool((apart & upright & (blobs.heights < 0.15 * min(ink.amounts.shape))).any())
