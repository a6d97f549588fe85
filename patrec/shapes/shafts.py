"""A small head on a long thin shaft gets too few points to show its corners, so the shaft is shortened."""

import numpy as np

from patrec.shapes.contours import area, evenly
from patrec_base import Array

# In a figure's breadths: its greatest length as read, the part that keeps its form, and the shaft's sway.
_LONGEST, _HEAD, _SWAY = 4.0, 1.5, 0.6
_SPARSE = 0.4
"""Such a figure fills less than this share of its box. A slim triangle fills half."""


def resampled(ring: Array, count: int) -> tuple[Array, Array]:
    """So many points at equal distances round the figure as it is to be read, and where they truly lie."""
    even = evenly(ring, count)
    centre = even.mean()
    axis = np.exp(0.5j * np.angle(np.mean((even - centre) ** 2)))
    laid = (ring - centre) / axis
    if laid.real[np.abs(laid.imag).argmax()] < 0:
        laid, axis = -laid, -axis
    tail, tip, breadth = laid.real.min(), laid.real.max(), np.ptp(laid.imag)
    neck, length = tip - _HEAD * breadth, tip - tail
    if not (
        length > _LONGEST * breadth > 0
        and area(laid) < _SPARSE * length * breadth
        and np.ptp(laid.imag[laid.real < neck]) < _SWAY * breadth
    ):
        return even, even
    true, short = [tail, neck, tip], [tip - _LONGEST * breadth, neck, tip]
    seen = evenly(np.interp(laid.real, true, short) + 1j * laid.imag, count)
    return seen, centre + axis * (np.interp(seen.real, short, true) + 1j * seen.imag)
