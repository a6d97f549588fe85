"""What a detector sees of each segment. Model files name these functions, so their results must not change.

Each takes the segments and the indices of those wanted, and gives one row a segment.
"""

from collections.abc import Callable, Mapping
from typing import TypeAlias

import numpy as np

from patrec.images.geometry import geometry
from patrec.images.line import HEIGHT
from patrec.images.pixels.morphology import Pixels, dilate
from patrec.images.pixels.quantiles import median
from patrec.images.pixels.resampling import square_view
from patrec.images.segments import Segments
from patrec_stat.arrays import Floats, Ints

Features: TypeAlias = Callable[[Segments, Ints], Pixels]

MNIST_SIDE = 28
MNIST_MARGIN = 0.2
PATCH_SHAPE = (2, 32, 32)
_SIDE = PATCH_SHAPE[1]
_DIRECTIONS = 8
_CELLS = 5


def patches(segments: Segments, chosen: Ints) -> Pixels:
    """Bytes for a convolutional network: the segment, the other ink in the same window, and its geometry."""
    centres = (segments.boxes[chosen, :2] + segments.boxes[chosen, 2:]) / 2
    squares = zip(centres.tolist(), _windows(segments, chosen), strict=True)
    whole = np.array([square_view(segments.line.ink, *square, _SIDE) for square in squares])
    own = _own_views(segments, chosen)
    pictures = np.stack([own, whole - own], axis=1)
    rows = np.hstack([pictures.reshape(len(chosen), -1), geometry(segments, chosen)], dtype=np.float32)
    return np.asarray(255 * rows.clip(0, 1) + 0.5, np.uint8)


def gradients(segments: Segments, chosen: Ints) -> Floats:
    """Smoothed histograms of gradient direction (Liu and others, 2003), and the geometry."""
    pictures = _own_views(segments, chosen)
    down, across = np.gradient(pictures, axis=(1, 2))
    turns = np.arctan2(down, across)[:, None] * np.float32(_DIRECTIONS / (2 * np.pi))
    apart = np.abs(turns - np.arange(_DIRECTIONS, dtype=np.float32)[:, None, None] + _DIRECTIONS // 2)
    planes = np.hypot(down, across)[:, None] * np.maximum(1 - np.minimum(apart, _DIRECTIONS - apart), 0)
    cells = np.linspace(6, _SIDE - 7, _CELLS)[:, None]
    pooling = np.exp(-(((np.arange(_SIDE) - cells) / 3.5) ** 2)).astype(np.float32)
    histograms = (pooling @ planes @ pooling.T).reshape(len(chosen), -1)
    shapes = np.sqrt(histograms / (histograms.sum(axis=1, keepdims=True) + 1e-6))
    return np.hstack([3 * shapes, 0.6 * geometry(segments, chosen)], dtype=np.float32)


def pixels(segments: Segments, chosen: Ints, side: int = MNIST_SIDE, margin: float = MNIST_MARGIN) -> Floats:
    """Rows like MNIST's, from 0 to 1: a broad pen, centred by mass, with a margin in symbol sizes."""
    pen = median(segments.blobs.thicknesses)
    rows = np.empty((len(chosen), side * side))
    for row, index in zip(rows, chosen, strict=True):
        ink = segments.ink(index)
        spread = max(0, round((max(ink.shape) / 8 - pen) / 2))
        ink = dilate(np.pad(ink, spread), spread, spread)
        mass = np.array([np.arange(len(sums)) @ sums for sums in (ink.sum(axis=0), ink.sum(axis=1))])
        window = (1 + 2 * margin) * (max(ink.shape) - 2)
        row[:] = square_view(ink, (mass / ink.sum() + 0.5).tolist(), window, side).ravel()
    return rows


FEATURES: Mapping[str, Features] = {"gradients": gradients, "patches": patches, "pixels": pixels}


def _windows(segments: Segments, chosen: Ints) -> list[float]:
    """The side of a square around each segment. Small marks are not blown up, so that they stay small."""
    sides = segments.boxes[chosen, 2:] - segments.boxes[chosen, :2]
    return [1.3 * max(*pair, 0.75 * HEIGHT) for pair in sides.tolist()]


def _own_views(segments: Segments, chosen: Ints) -> Floats:
    inks = zip(map(segments.ink, chosen.tolist()), _windows(segments, chosen), strict=True)
    return np.array(
        [square_view(ink, (ink.shape[1] / 2, len(ink) / 2), window, _SIDE) for ink, window in inks]
    )
