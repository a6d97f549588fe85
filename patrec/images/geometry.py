"""Where a segment sits in its line. Shape alone cannot tell a point from a nought, or a 1 from a slash."""

import numpy as np

from patrec.images.line import HEIGHT
from patrec.images.pixels.blobs import Blobs
from patrec.images.segments import Segments
from patrec_stat.arrays import Floats, Ints


def geometry(segments: Segments, chosen: Ints) -> Floats:
    """Measures of each chosen segment's size, place and neighbours, all from 0 to 1."""
    blobs, own = segments.blobs, segments.marks[chosen]
    left, top, right, bottom = segments.boxes[chosen].T
    width, height = segments.extents[chosen].T
    nearness = _nearness((left + right) / 2, blobs) * np.where(own, 1e-3, 1)
    nearness /= nearness.sum(axis=1, keepdims=True)
    line_top, line_bottom = nearness @ blobs.boxes[:, 1], nearness @ blobs.boxes[:, 3]
    before = blobs.centres[:, 0] < (left + right)[:, None] / 2
    gap_before = np.where(before & ~own, left[:, None] - blobs.boxes[:, 2], np.inf).min(axis=1)
    gap_after = np.where(~before & ~own, blobs.boxes[:, 0] - right[:, None], np.inf).min(axis=1)
    measures = [
        width / 2,
        height / 2,
        0.5 + np.log(width / height) / 5,
        0.5 + (top - line_top) / HEIGHT / 2.5,
        0.5 + (bottom - line_bottom) / HEIGHT / 2.5,
        (line_bottom - line_top) / HEIGHT / 2,
        0.25 + gap_before / HEIGHT / 2,
        0.25 + gap_after / HEIGHT / 2,
        (before & ~own).any(axis=1) / 2,
        (~before & ~own).any(axis=1) / 2,
        0.5 + nearness @ _slants(blobs) / 1.5,
        nearness @ blobs.thicknesses / HEIGHT * 4,
        np.sqrt(segments.members[chosen] @ segments.pieces.areas) / HEIGHT,
        own.sum(axis=1) / 4,
        *segments.cuts[chosen].T,
    ]
    return np.array(measures).T.clip(0, 1)


def _nearness(x: Floats, blobs: Blobs) -> Floats:
    """How much each blob says about the line at each `x`: near and tall ones say most."""
    distances = (x[:, None] - blobs.centres[:, 0]) / (2 * HEIGHT)
    return np.asarray(np.minimum(blobs.heights / HEIGHT, 1) ** 4 / (1 + distances**2))


def _slants(blobs: Blobs) -> Floats:
    """How far each blob leans: the regression of its columns on its rows."""
    rows, columns = blobs.coordinates()
    down = rows - (blobs.total(rows) / blobs.areas)[blobs.regions]
    return np.clip(blobs.total(down * columns) / (blobs.total(down**2) + 1), -1, 1)
