"""Cutting an image or ink into figures."""

from typing import Any

import numpy as np

from patrec.patterns import Unreadable
from patrec.shapes.contours import freeman_code
from patrec.shapes.figure import Figure
from patrec.shapes.ground import marks_in
from patrec.shapes.mending import bridged, silhouette
from patrec_base import limits, past_limit

# A speck is smaller than so many pixels, or than this share of the largest mark.
_SPECK_PIXELS, _SPECK_SHARE = 10, 0.03
_DETAIL = 170
"""A figure is shrunk for as long as it keeps so many pixels across."""


def find_figures(x: Any) -> list[Figure]:
    """The silhouette of each figure in an image or in ink, largest first. Raises Unreadable if there is none.

    >>> page = np.zeros((120, 200), bool)
    >>> page[10:40, 10:40] = page[20:100, 80:190] = page[110, 5] = True
    >>> find_figures(page)
    [<Figure in the box 80, 20, 190, 100>, <Figure in the box 10, 10, 40, 40>]
    """
    page = without_specks(marks_in(x))
    page = bridged(page.shrunk(int(page.blobs.sizes.min()) // _DETAIL))
    parts = (page.part(np.array([blob])) for blob in range(page.blobs.count))
    figures = [silhouette(part.shrunk(part.size // _DETAIL)) for part in parts]
    return sorted(figures, key=lambda figure: -figure.mask.sum() * figure.scale**2)


def without_specks(page: Figure, pixels: float = _SPECK_PIXELS) -> Figure:
    """Raises Unreadable if nothing else is there, and LimitError if there is far too much."""
    (marks,) = (page.blobs.sizes >= max(pixels, _SPECK_SHARE * page.blobs.sizes.max())).nonzero()
    if not len(marks):
        raise Unreadable("no figure was found, only specks")
    if len(marks) > limits.marks:
        raise past_limit(f"the image has {len(marks):,} marks", "marks")
    return page.part(marks)


def chain_code(x: Any) -> str:
    """Freeman's code of the largest blob's outer contour, clockwise from its top left pixel.

    Each digit is a step to one of a pixel's eight neighbours: 0 is right, 2 up, 4 left and 6 down.

    >>> chain_code(np.pad(np.ones((3, 4), bool), 1))
    '0006644422'
    """
    return freeman_code(marks_in(x, as_it_is=True).mask)
