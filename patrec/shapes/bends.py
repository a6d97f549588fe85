"""Where a contour may have corners, and what the detectors see of it, whatever its size and rotation."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from patrec.shapes.contours import area, around, directions, perimeter, smoothed
from patrec_base import Array

POINTS = 256
SIDE_STEP = 4
"""The kind of side is judged at one point in so many."""

_LEAST_BEND = np.radians(9)
_TWINS = 8
_REACHES = np.array([1, 2, 3, 4, 6, 8, 11, 14, 18, 23, 29, 36, 45, 56, 70, 88, 108])
_OFFSETS = np.concatenate([-_REACHES[::-1], _REACHES])
_WINDOWS = np.array([2, 4, 7, 12, 20, 32])


@dataclass(frozen=True, eq=False)
class Bends:
    ring: Array
    """`POINTS` complex points at equal distances, clockwise."""
    pixel: float
    """The width of a pixel, which says how much of the roundness and the noise is the image's."""

    @cached_property
    def step(self) -> float:
        return perimeter(self.ring) / POINTS + 1e-12

    @cached_property
    def turns(self) -> Array:
        """In radians, over a few points. Positive where the contour is convex."""
        return self._turns(smoothed(self.ring, 1.0), 3)

    @cached_property
    def candidates(self) -> Array:
        """The places where the turn is sharpest."""
        signs, sizes = np.sign(self.turns), np.abs(self.turns)
        is_peak = (sizes > signs * np.roll(self.turns, 1)) & (sizes >= signs * np.roll(self.turns, -1))
        places = np.flatnonzero(is_peak & (sizes > _LEAST_BEND))
        return places if len(places) else np.array([sizes.argmax()])

    @cached_property
    def twins(self) -> Array:
        """Which candidates have a close neighbour with which they make one right angle, and not two."""
        places = self.candidates
        gaps, is_convex = (np.roll(places, -1) - places) % POINTS, self.turns[places] > 0
        both = self._turns(self.ring, 3 * _TWINS // 2)[(places + gaps // 2) % POINTS]
        is_first = (
            (gaps > 0) & (gaps <= _TWINS) & is_convex & np.roll(is_convex, -1) & (abs(both - 1.4) < 0.45)
        )
        return np.asarray(is_first | np.roll(is_first, 1))

    def features(self, places: Array) -> Array:
        """For each place: the contour as seen from there, how it turns there, and the figure's build."""
        ring, step, behind = self.ring, self.step, len(_REACHES)
        chords = (around(ring, places, _OFFSETS) - ring[places, None]) / (_OFFSETS * step)
        heading = directions(directions(chords[:, [behind - 4, behind + 3]]).sum(axis=1, keepdims=True))
        chords *= heading.conj()
        swings = np.angle(chords[:, 1:] * chords[:, :-1].conj())
        near = around(self.turns, places, np.array([-9, -6, -4, -2, 0, 2, 4, 6, 9]))
        columns = [np.angle(chords), np.abs(chords), np.abs(swings), near, self._scales[places]]
        build = [area(ring) / (POINTS * step) ** 2, np.log(np.clip(step / self.pixel, 0.2, 2.5))]
        build += [*np.quantile(self.turns, [0, 0.1, 0.25, 0.5, 0.75, 0.9, 1]), np.abs(self.turns).mean()]
        return np.hstack([*columns, np.tile(build, (len(places), 1))]).astype(np.float32)

    @cached_property
    def _scales(self) -> Array:
        """The turn over each window, and its least and greatest nearby."""
        turns = np.column_stack([self._turns(self.ring, window) for window in _WINDOWS])
        nearby = around(turns[:, :4], np.arange(POINTS), np.arange(-16, 17, 2))
        return np.hstack([turns, nearby.min(axis=1), nearby.max(axis=1)])

    @staticmethod
    def _turns(ring: Array, window: int) -> Array:
        ahead = np.roll(ring, -window) - ring
        angles = np.angle(ahead * np.roll(ahead, window).conj())
        # A limb so thin that its sides cross still ends in a convex turn.
        return np.where(angles < -3.0, np.pi, angles)
