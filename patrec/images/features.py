"""What a detector sees of each segment. Model files name these functions, so their results must not change.

Each takes the segments and the indices of those wanted, and gives one row a segment.
"""

from collections.abc import Callable, Mapping
from typing import TypeAlias

import numpy as np
from PIL import Image

from patrec.images.geometry import geometry
from patrec.images.line import HEIGHT
from patrec.images.pixels.morphology import Pixels, dilate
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
    line, own = _picture(segments.line.ink), _own_views(segments, chosen)
    centres = (segments.boxes[chosen, :2] + segments.boxes[chosen, 2:]) / 2
    whole = _views([line] * len(chosen), centres, _windows(segments, chosen), _SIDE)
    pictures = np.stack([own, whole - own], axis=1)
    rows = np.hstack([pictures.reshape(len(chosen), -1), geometry(segments, chosen)], dtype=np.float32)
    return (255 * np.clip(rows, 0, 1) + 0.5).astype(np.uint8)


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
    pen = np.median(segments.blobs.thicknesses)
    rows = np.empty((len(chosen), side * side))
    for row, index in zip(rows, chosen, strict=True):
        ink = segments.ink(index)
        spread = max(0, round((max(ink.shape) / 8 - pen) / 2))
        ink = dilate(np.pad(ink, spread), spread, spread)
        mass = np.array([np.arange(len(sums)) @ sums for sums in (ink.sum(axis=0), ink.sum(axis=1))])
        window = (1 + 2 * margin) * (max(ink.shape) - 2)
        row[:] = _views([_picture(ink)], mass[None] / ink.sum() + 0.5, np.array([window]), side).ravel()
    return rows


FEATURES: Mapping[str, Features] = {"gradients": gradients, "patches": patches, "pixels": pixels}


def _windows(segments: Segments, chosen: Ints) -> Floats:
    """The side of a square around each segment. Small marks are not blown up, so that they stay small."""
    sides = segments.boxes[chosen, 2:] - segments.boxes[chosen, :2]
    return np.asarray(1.3 * np.maximum(sides.max(axis=1), 0.75 * HEIGHT))


def _own_views(segments: Segments, chosen: Ints) -> Floats:
    inks = [_picture(segments.ink(index)) for index in chosen.tolist()]
    return _views(inks, np.array([ink.size for ink in inks]) / 2, _windows(segments, chosen), _SIDE)


def _picture(ink: Floats) -> Image.Image:
    """Quicker than `Image.fromarray`."""
    return Image.frombytes("F", (ink.shape[1], ink.shape[0]), ink.astype(np.float32, copy=False).tobytes())


def _views(images: list[Image.Image], centres: Floats, windows: Floats, side: int) -> Floats:
    """A square of each image, which may reach beyond its edges, scaled to side × side."""
    # Making an array of a picture costs more than scaling it, so all go onto one strip first.
    strip = Image.new("F", (side, side * len(images)))
    corners, offsets = (part.tolist() for part in np.divmod(centres - windows[:, None] / 2, 1))
    squares = zip(images, corners, offsets, windows.tolist(), strict=True)
    for place, (image, (left, top), (dx, dy), window) in enumerate(squares):
        square = image.crop((left, top, left + int(window) + 2, top + int(window) + 2))
        view = square.resize((side, side), Image.Resampling.BILINEAR, (dx, dy, dx + window, dy + window))
        strip.paste(view, (0, place * side))
    return np.asarray(strip).reshape(-1, side, side)
