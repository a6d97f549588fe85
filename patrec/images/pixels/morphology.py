"""Grey-scale dilation, erosion, opening and closing by rectangles, in time logarithmic in their size.

scipy.ndimage has these too, but importing it takes longer than all the rest of reading an image.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Pixels: TypeAlias = NDArray[Any]


def dilate(image: Pixels, down: int, across: int) -> Pixels:
    """The maximum within `down` rows and `across` columns of each pixel."""
    return _slide(np.maximum, image, down, across)


def erode(image: Pixels, down: int, across: int) -> Pixels:
    """The minimum within `down` rows and `across` columns of each pixel."""
    return _slide(np.minimum, image, down, across)


def closing(image: Pixels, down: int, across: int) -> Pixels:
    """Fill the dark details that the rectangle does not fit into."""
    return erode(dilate(image, down, across), down, across)


def opening(image: Pixels, down: int, across: int) -> Pixels:
    """Remove the bright details that the rectangle does not fit into."""
    return dilate(erode(image, down, across), down, across)


def rim(image: Pixels) -> Pixels:
    """The pixels along the four edges."""
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


def extended(image: Pixels, down: int, across: int) -> Pixels:
    """With its edges repeated outwards: `np.pad`, in a third of the time."""
    height, width = image.shape
    larger = np.empty((height + 2 * down, width + 2 * across), image.dtype)
    rows = larger[down : down + height]
    rows[:, :across], rows[:, across + width :] = image[:, :1], image[:, -1:]
    rows[:, across : across + width] = image
    larger[:down], larger[down + height :] = rows[0], rows[-1]
    return larger


def _slide(extreme: np.ufunc, image: Pixels, down: int, across: int) -> Pixels:
    """The extreme of each window, by doubling the window. NumPy is quickest on all rows as one."""
    if down == across == 0:
        return image
    larger = extended(image, down, across)
    flat = larger.ravel()
    for radius, spacing in ((down, larger.shape[1]), (across, 1)):
        covered = 1
        while step := min(covered, 2 * radius + 1 - covered):
            flat = extreme(flat[: -step * spacing], flat[step * spacing :])
            covered += step
    return np.ndarray(image.shape, image.dtype, flat, strides=larger.strides)
