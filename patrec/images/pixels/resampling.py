"""Affine warps, and filling an image where it is unknown."""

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


def spread(weighted: Floats, weights: Floats) -> Floats:
    """Local weighted means, over wider areas where weight is lacking: the pull-push algorithm."""
    if weights.size == 1:
        return weighted / np.maximum(weights, 1e-30)
    halves = (np.asarray(Image.fromarray(part.astype(np.float32)).reduce(2)) for part in (weighted, weights))
    wider = Image.fromarray(spread(*halves)).resize(weights.shape[::-1], Image.Resampling.BILINEAR)
    return np.asarray(weighted + (1 - weights) * np.asarray(wider), np.float32)
