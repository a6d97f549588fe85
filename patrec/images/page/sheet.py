"""Finding the paper inside a drawn box, or inside the plain surround that padding or turning an image leaves.

Their sides and corners would be read as strokes, or would make paper and ink change places.
"""

import numpy as np
from PIL import Image

from patrec.images.pixels.blobs import find_blobs
from patrec.images.pixels.morphology import Pixels, dilate, erode, rim
from patrec.images.pixels.quantiles import median
from patrec.images.pixels.resampling import spread
from patrec_stat.arrays import Mask

# In levels of grey: how far a plain surround varies, and how far writing stands out from its paper.
_PLAIN, _WRITTEN = 6, 30
# Resampling and compression smear the edge of a sheet over this many pixels.
_SMEAR = 3
# The share of all marks that lie within the box of a sheet.
_MOST = 0.9
_ANGLES = np.radians(np.arange(-20, 20.1, 0.5)) + 1e-9


def without_surround(image: Image.Image) -> tuple[Image.Image, tuple[int, int]]:
    """The box of the sheet, with more paper in its corners, and its left and top. Or the image as it is."""
    sheet = _find_sheet(np.asarray(image.convert("L"), np.int16))
    box = None if sheet is None else Image.fromarray(sheet).getbbox()
    if sheet is None or box is None:
        return image, (0, 0)
    image, sheet = image.crop(box), sheet[box[1] : box[3], box[0] : box[2]]
    grey = np.asarray(image.convert("L"))
    paper = sheet * np.exp(-np.square((grey - np.median(grey[sheet])) / (2 * _WRITTEN)))
    channels = map(np.asarray, image.split())
    bands = [np.where(sheet, band, spread(paper * band, paper).round()) for band in channels]
    return Image.merge(image.mode, [Image.fromarray(band.astype(np.uint8)) for band in bands]), box[:2]


def _find_sheet(grey: Pixels) -> Mask | None:
    """The inside of the one rectangle, solid or drawn, that differs from the colour of the corners."""
    corners = grey[[0, 0, -1, -1], [0, -1, 0, -1]]
    plain = _PLAIN + 3 * median(np.abs(np.diff(rim(grey))))
    if np.ptp(corners) > 3 * plain:
        return None
    apart = np.abs(grey - np.float32(median(corners)))
    if apart.max() <= plain:
        return None
    marked = apart > max(median(apart[apart > plain]) / 4, plain)
    if _is_in_parts(marked):
        return None
    blobs = find_blobs(marked)
    outer = (blobs.widths * blobs.heights).argmax()
    left, top, right, bottom = blobs.boxes[outer]
    if np.count_nonzero(blobs.labels[top:bottom, left:right]) < _MOST * blobs.areas.sum():
        return None
    shape = blobs.labels == outer + 1
    rectangle = _least_rectangle(shape)
    # Shaded paper may differ from the corners in only a part, and have writing beside that.
    marks = blobs.total(blobs.values(~dilate(rectangle, _SMEAR, _SMEAR) & (apart > plain + _WRITTEN)))
    if marks.max() > _SMEAR or not _is_straight(shape, rectangle):
        return None
    if shape.sum() > 0.75 * rectangle.sum():
        inside: Mask = erode(rectangle, _SMEAR, _SMEAR)
        return inside if _is_paper(grey, inside) else None
    border = _SMEAR + round(blobs.thicknesses[outer])
    inside = erode(np.pad(rectangle, 1), border, border)[1:-1, 1:-1]
    enclosed = ~blobs.touching(~inside) & (blobs.heights > 0.15 * (bottom - top))
    return inside if enclosed.any() else None


def _is_in_parts(marked: Mask) -> bool:
    """Whether bare columns divide the marks, as they do most writing. That is quicker to see than blobs."""
    counts = marked.sum(axis=0, dtype=np.int32)
    parts = np.bincount((counts == 0).cumsum(), counts)
    return bool(parts.max() < _MOST * parts.sum())


def _is_paper(grey: Pixels, inside: Mask) -> bool:
    """Whether a solid rectangle is large or has marks on it. A 1 or a minus only fades at its sides."""
    margin = inside & ~erode(inside, 1, 1)
    if not (margin.any() and erode(inside, _SMEAR, _SMEAR).any()):
        return False
    shades = grey[inside]
    fading = abs(median(grey[margin]) - median(shades))
    return bool(inside.mean() > 0.5 or np.ptp(shades) > _WRITTEN + 4 * fading)


def _least_rectangle(shape: Mask) -> Mask:
    """Of the turned rectangles around a shape, the one with least area inside the frame."""
    height, width = shape.shape
    rows = np.flatnonzero(shape.any(axis=1))
    x = np.concatenate([shape[rows].argmax(axis=1), width - 1 - shape[rows, ::-1].argmax(axis=1)])
    y, every_row = np.tile(rows, 2), np.arange(height)
    first, last = np.zeros((len(_ANGLES), height)), np.full((len(_ANGLES), height), width - 1.0)
    for angles in (_ANGLES[:, None], _ANGLES[:, None] + np.pi / 2):
        reach = x * np.cos(angles) + y * np.sin(angles)
        sides = np.array([reach.min(axis=1) - 0.1, reach.max(axis=1) + 0.1])[..., None]
        crossings = (sides - every_row * np.sin(angles)) / np.cos(angles)
        first, last = np.maximum(first, crossings.min(axis=0)), np.minimum(last, crossings.max(axis=0))
    best = np.maximum(last - first, 0).sum(axis=1).argmin()
    return np.asarray((first[best, :, None] <= np.arange(width)) & (np.arange(width) <= last[best, :, None]))


def _is_straight(shape: Mask, rectangle: Mask) -> bool:
    """Whether the shape reaches into the rectangle's corners, as a bold 0 or a pen's stroke does not."""
    between = np.logical_or.accumulate(shape) & np.logical_or.accumulate(shape[::-1])[::-1]
    return bool(between.sum() > 0.95 * rectangle.sum())
