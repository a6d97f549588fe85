"""Grey-scale dilation, erosion, opening and closing by rectangles, in time logarithmic in their size.

scipy.ndimage has these too, but importing it takes longer than all the rest of reading an image.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Pixels: TypeAlias = NDArray[Any]


def dilate(image: Pixels, down: int, across: int) -> Pixels:
    """The maximum within `down` rows and `across` columns of each pixel."""
    return _slide(np.maximum, _slide(np.maximum, image, down).T, across).T


def erode(image: Pixels, down: int, across: int) -> Pixels:
    """The minimum within `down` rows and `across` columns of each pixel."""
    return _slide(np.minimum, _slide(np.minimum, image, down).T, across).T


def closing(image: Pixels, down: int, across: int) -> Pixels:
    """Fill the dark details that the rectangle does not fit into."""
    return erode(dilate(image, down, across), down, across)


def opening(image: Pixels, down: int, across: int) -> Pixels:
    """Remove the bright details that the rectangle does not fit into."""
    return dilate(erode(image, down, across), down, across)


def rim(image: Pixels) -> Pixels:
    """The pixels along the four edges."""
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


def _slide(extreme: np.ufunc, image: Pixels, radius: int) -> Pixels:
    """The extreme of each window of rows, by doubling the window."""
    if radius == 0:
        return image
    rows = np.empty_like(image, shape=(len(image) + 2 * radius, image.shape[1]))
    rows[:radius], rows[radius:-radius], rows[-radius:] = image[0], image, image[-1]
    covered = 1
    while step := min(covered, 2 * radius + 1 - covered):
        rows = extreme(rows[:-step], rows[step:])
        covered += step
    return rows
