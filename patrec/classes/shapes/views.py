"""What the distance detector sees of a figure: each step of its contour in context, and its whole look."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from patrec.shapes.contours import area, around, directions, evenly, perimeter, smoothed
from patrec.shapes.figure import Figure
from patrec_base import Array

_REACHES = np.array([1, 2, 4, 6, 9, 13, 18, 25]) / 64
"""Shares of the contour."""
_CONTEXTS = np.array([0.2, 0.45, 0.9])
"""How far around a step the ink is summed, where the figure's radius is 1."""
_RADII, _HARMONICS = np.linspace(0.15, 1.65, 7), 11
_SAMPLES, _FINENESS = 250, 4
_SQUEEZE = 0.5
"""The power of its elongation that a figure loses."""
_MOST_POINTS = 512
_DETAIL = 200
"""A figure is shrunk for as long as it keeps so many pixels across."""

STEP_FEATURES, UPRIGHT_STEP_FEATURES = 106, 8
"""How many features a step has, and how many at their end tell which way up the figure is."""
TURNED_LOOK_FEATURES = len(_RADII) * _HARMONICS + 3
"""The first so many features of a look do not."""
LOOK_FEATURES = TURNED_LOOK_FEATURES + 12 * len(_RADII)


class View(NamedTuple):
    """One contour of a figure, as it is or as in a mirror."""

    ring: Array
    """Complex points in the input, `_FINENESS` to a step. A mirrored view goes round the other way."""
    steps: Array
    """One row of features a step."""


@dataclass(frozen=True, eq=False)
class Shape:
    ring: Array
    """The outer contour of the figure's largest part."""
    ink: Array
    """Complex points that sample all of the figure, in units of `radius` from `centre`."""
    centre: complex
    radius: float
    look: Array

    @classmethod
    def of(cls, figure: Figure) -> Self:
        figure = figure.shrunk(figure.size // _DETAIL)
        rows, columns = figure.mask.nonzero()
        ink = figure.origin + figure.scale * (columns + 0.5 + 1j * (rows + 0.5))
        centre, radius = complex(ink.mean()), float(ink.std()) + figure.scale / 2
        covered = len(ink) * figure.scale**2
        build = [
            perimeter(figure.ring) / radius,
            (area(figure.ring) + figure.scale**2) / covered,
            covered / radius**2,
        ]
        ink = (ink - centre) / radius
        moments = _moments(_sample(ink, 6 * _SAMPLES))
        look = np.concatenate(
            [np.sqrt(np.abs(moments)).ravel(), np.log(build) / 3, moments[:, 1:7].ravel().view(float) * 3]
        )
        ring = evenly(figure.ring, _MOST_POINTS)
        return cls(ring, _sample(ink, _SAMPLES), centre, radius, look.astype(np.float32))

    def view(self, steps: int, mirrored: bool = False) -> View:
        """Taken with the figure squeezed along its length, so that a slim and a stout one look more alike."""
        moment = np.mean(self.ink**2)
        ratio = ((1.01 + abs(moment)) / (1.01 - abs(moment))) ** (_SQUEEZE / 2)
        squeeze = (ratio - 1) / (ratio + 1) * directions(moment)
        ring, ink = (
            points - squeeze * points.conj() for points in ((self.ring - self.centre) / self.radius, self.ink)
        )
        ring, size = evenly(ring, steps * _FINENESS)[:: -1 if mirrored else 1], ink.std() + 1e-3
        features = (
            _steps(ring.conj() / size, ink.conj() / size) if mirrored else _steps(ring / size, ink / size)
        )
        return View(
            self.centre + self.radius * (ring + squeeze * ring.conj()) / (1 - abs(squeeze) ** 2), features
        )


def piece_of(view: View, step: int) -> Array:
    """The points of one step."""
    return view.ring.take(step * _FINENESS + np.arange(_FINENESS + 1), mode="wrap")


def _sample(points: Array, count: int) -> Array:
    """By the golden ratio, which no length of row keeps step with."""
    if len(points) <= count:
        return points
    return points.take((np.arange(count) * 0.6180339887 % 1 * len(points)).astype(int))


def _moments(ink: Array) -> Array:
    """The Fourier series of the ink round each of some circles. Turning a figure changes only the phases."""
    weights = np.exp(-np.square((np.abs(ink) - _RADII[:, None]) / 0.2))
    moments: Array = weights @ np.vander(directions(ink), _HARMONICS, increasing=True) / len(ink)
    return moments


def _steps(ring: Array, ink: Array) -> Array:
    """The chords to points ahead and behind, the way to the centre, and the ink nearby."""
    length, ring = perimeter(ring) + 1e-9, smoothed(ring, _FINENESS / 3)
    places = np.arange(_FINENESS // 2, len(ring), _FINENESS)
    offsets = np.ceil(_REACHES * len(ring)).astype(int)
    points = ring[places, None]
    ahead, behind = around(ring, places, offsets) - points, points - around(ring, places, -offsets)
    headings = directions(ahead + behind)
    heading, outward = headings[:, 1:2].conj(), directions(points).conj()
    chords = np.hstack([ahead, behind]) / np.tile(_REACHES * length, 2)
    seen = (ink - points).astype(np.complex64)
    weights = np.exp(-np.square(np.abs(seen)[:, None] / _CONTEXTS[:, None].astype(np.float32)))
    totals = weights.sum(axis=2) + len(ink) / 100
    first, second = ((weights @ power[..., None])[..., 0] / totals for power in (seen, seen * seen))
    first, second = first / _CONTEXTS, second / _CONTEXTS**2
    turning = [
        chords * heading,
        directions(ahead * behind.conj()),
        headings[:, [0, 2, 4]] * outward,
        first * heading,
        second * heading**2,
        second * outward**2,
    ]
    plain = [np.abs(chords), np.abs(points), np.sqrt(totals / len(ink)), np.abs(first), np.abs(second)]
    upright = np.hstack([points, headings[:, [0, 2, 4]]])
    columns = [*plain, *(np.ascontiguousarray(part).view(float) for part in (*turning, upright))]
    return np.hstack(columns).astype(np.float32)
