"""Affine warps, scaled views, and filling an image where it is unknown."""

from collections.abc import Sequence
from functools import lru_cache
from math import floor
from typing import Any

import numpy as np
from PIL import Image

from patrec.images.pixels.morphology import Pixels
from patrec_stat.arrays import Floats

Size = tuple[int, int]


def warp(
    image: Image.Image, back: Floats, size: Size, resampling: Image.Resampling, fill: Any = None
) -> Pixels:
    """The picture of this size whose points the matrix `back` (2 × 3) takes to those of `image`."""
    matrix = back.ravel().tolist()
    return np.asarray(image.transform(size, Image.Transform.AFFINE, matrix, resampling, fillcolor=fill))


def about_middle(axes: Floats, size: Size, margin: int = 0) -> tuple[Floats, Size]:
    """What `warp` needs to apply the linear map `axes` to an image of this size, and lose none of it."""
    extent, back = np.ceil(np.abs(axes) @ size).astype(int) + 2 * margin, np.linalg.inv(axes)
    return np.column_stack([back, np.divide(size, 2) - back @ extent / 2]), tuple(extent.tolist())


def square_view(image: Floats, centre: Sequence[float], window: float, side: int) -> Floats:
    """The square around (x, y) that is `window` wide, scaled to side × side. Beyond the image it is 0."""
    columns, across = _scaling(centre[0] - window / 2, window, side, image.shape[1])
    rows, down = _scaling(centre[1] - window / 2, window, side, len(image))
    return down.T @ image[rows, columns] @ across


def _scaling(start: float, window: float, side: int, size: int) -> tuple[slice, Floats]:
    """The pixels of a row of `size` that a window covers, and their weights in each of `side` new ones."""
    first = floor(start)
    weights = _triangles(start - first, window, side)
    inside = slice(max(first, 0), min(first + len(weights), size))
    return inside, weights[inside.start - first : inside.stop - first]


@lru_cache(256)
def _triangles(offset: float, window: float, side: int) -> Floats:
    """Linear interpolation, widened when shrinking so that every pixel counts, as in Pillow's `resize`."""
    step = window / side
    distances = np.arange(0.5, int(window) + 2)[:, None] - (offset + step * np.arange(0.5, side))
    weights = np.maximum(1 - np.abs(distances) / max(step, 1), 0)
    return np.asarray(weights / weights.sum(axis=0), np.float32)


def spread(weighted: Floats, weights: Floats) -> Floats:
    """Local weighted means, over wider areas where weight is lacking: the pull-push algorithm."""
    if weights.size == 1:
        return weighted / np.maximum(weights, 1e-30)
    halves = (np.asarray(Image.fromarray(part.astype(np.float32)).reduce(2)) for part in (weighted, weights))
    wider = Image.fromarray(spread(*halves)).resize(weights.shape[::-1], Image.Resampling.BILINEAR)
    return np.asarray(weighted + (1 - weights) * np.asarray(wider), np.float32)
