"""Closed contours, by marching squares. A ring is an array of complex points, with y pointing down."""

import numpy as np
from scipy import ndimage
from skimage.measure import find_contours

from patrec_base import Array

# By the step down and the step across, each from -1 to 1.
_FREEMAN = np.array([[3, 2, 1], [4, -1, 0], [5, 6, 7]])


def border(mask: Array) -> Array:
    """The middles of the pixels' edges around the part that encloses most, clockwise from its top left."""
    loops = find_contours(np.pad(mask, 1), 0.5, fully_connected="high", positive_orientation="low")
    ring: Array = max((loop[1:] @ [1j, 1] - (0.5 + 0.5j) for loop in loops), key=area)
    return np.roll(ring, -np.lexsort([ring.real, ring.imag])[0])


def freeman_code(mask: Array) -> str:
    """The steps between the pixels along `border`: 0 is right, 1 up and right, and so on to 7.

    >>> freeman_code(np.ones((2, 3), bool))
    '006442'
    """
    edges = border(mask) + (1 + 1j)
    before, after = (
        np.floor([edges.imag + shift, edges.real + shift]).astype(int) for shift in (-0.25, 0.25)
    )
    pixels = np.where(np.pad(mask, 1)[tuple(before)], before, after)
    codes = _FREEMAN[tuple(np.roll(pixels, -1, axis=1) - pixels + 1)]
    return "".join(map(str, codes[codes >= 0].tolist()))


def area(ring: Array) -> float:
    """Negative if the ring runs anticlockwise."""
    return float((np.vdot(ring[:-1], ring[1:]) + ring[-1].conjugate() * ring[0]).imag / 2)


def perimeter(ring: Array) -> float:
    return float(np.abs(np.diff(ring, append=ring[0])).sum())


def smoothed(ring: Array, deviation: float) -> Array:
    """Under a Gaussian whose deviation counts points."""
    points: Array = ndimage.gaussian_filter1d(ring, deviation, mode="wrap")
    return points


def evenly(ring: Array, count: int) -> Array:
    """So many points at equal distances along the ring."""
    closed = np.append(ring, ring[0])
    along = np.append(0, np.abs(np.diff(closed)).cumsum())
    points: Array = np.interp(np.arange(count) * (along[-1] / count), along, closed)
    return points


def around(ring: Array, places: Array, offsets: Array) -> Array:
    """Shape (places, offsets): the points so far ahead of each place."""
    points: Array = ring[(places[:, None] + offsets) % len(ring)]
    return points


def directions(steps: Array) -> Array:
    """Each scaled to length 1. A step of no length stays 0."""
    units: Array = steps / (np.abs(steps) + 1e-12)
    return units
