"""Ink as one path of steps: normalised by its moments, cut evenly, with the moves between strokes.

Points are complex numbers here, with y as the imaginary part.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from patrec.ink import as_ink
from patrec.patterns import Unreadable
from patrec_base import Array, limits, past_limit
from patrec_base.runs import ranges

STEPS_A_PIECE = 3
"""An input is cut this much finer than a prototype, and the parser chooses how its steps go together."""
_MOST_PIECES = 120
"""Longer ink is cut into longer pieces, which bounds the work."""
SKETCH_POINTS = 2 * STEPS_A_PIECE + 1


class Strokes(NamedTuple):
    """The strokes that have points, end to end."""

    points: Array
    ends: Array
    """For each stroke, the index after its last point."""
    numbers: Array
    """For each stroke, its index in the user's ink."""

    @classmethod
    def of(cls, x: Any) -> "Strokes":
        """From anything that `as_ink` takes. Raises Unreadable if it has no points."""
        strokes = as_ink(x).strokes
        sizes = np.array([len(stroke) for stroke in strokes], np.int64)
        if not sizes.any():
            raise Unreadable("no ink was found")
        if (count := np.count_nonzero(sizes)) > limits.strokes:
            raise past_limit(f"the ink has {count:,} strokes", "strokes")
        points = np.concatenate(strokes) / 4
        points -= points[0]
        points /= np.abs(points).max() or 1
        return cls(points[:, 0] + 1j * points[:, 1], sizes.cumsum()[sizes > 0], sizes.nonzero()[0])

    @classmethod
    def joined(cls, lines: Sequence[Array]) -> "Strokes":
        return cls(np.concatenate(lines), np.cumsum([len(line) for line in lines]), np.arange(len(lines)))

    def split(self) -> list[Array]:
        return np.split(self.points, self.ends[:-1])

    def reversed(self) -> "Strokes":
        """From the last point to the first."""
        ends = np.diff(self.ends, prepend=0)[::-1].cumsum()
        return Strokes(self.points[::-1].copy(), ends, self.numbers[::-1])

    def lengths(self) -> Array:
        """From each point to the next of its stroke, or 0."""
        lengths: Array = np.abs(np.diff(self.points, append=0))
        lengths[self.ends - 1] = 0
        return lengths

    def normalised(self, squareness: float) -> tuple["Strokes", float]:
        """About 1 across, and the log of the width over the height as they were.

        `squareness` runs from 0, which keeps the proportions, to 1, which evens them out.
        """
        lengths = self.lengths()
        chords = np.where(lengths > 0, np.diff(self.points, append=0), 0)
        # A dot has no length, and must still count.
        lengths[self.ends - 1] = 0.02 * (lengths.sum() / len(self.ends) or 1)
        shares, middles = lengths / lengths.sum(), self.points + chords / 2
        centre = shares @ middles
        spread = shares @ (_pairs(middles - centre) ** 2 + _pairs(chords) ** 2 / 12)
        mean = spread.mean() if spread.mean() > 1e-24 else 1.0
        # The floor keeps the wobble of a straight line from being blown up.
        ratios = (spread / mean + 0.15) / 1.15
        width, height = 4 * np.sqrt(mean * ratios**squareness)
        points = self.points - centre
        aspect = float(np.log(ratios[0] / ratios[1]) / 2)
        return self._replace(points=points.real / width + 1j * points.imag / height), aspect

    def traced(self, piece: float, steps: int = STEPS_A_PIECE) -> "Trace":
        """Each stroke in equal pieces of about this length, and each piece in so many steps."""
        along = np.concatenate([[0], self.lengths()[:-1].cumsum()])
        sizes = np.diff(self.ends, prepend=0)
        # The gaps keep one stroke's last point apart from the next one's first.
        along += np.arange(len(sizes)).repeat(sizes)
        first, last = along[self.ends - sizes], along[self.ends - 1]
        piece = max(piece, (last - first).sum() / _MOST_PIECES)
        counts = steps * np.maximum(np.rint((last - first) / piece), 1).astype(np.int64)
        stroke, within = ranges(2 * counts + 2)
        wanted = first[stroke] + within * ((last - first) / (2 * counts))[stroke]
        return Trace.with_moves(np.interp(wanted, along, self.points).astype(np.complex64), counts)


class Trace(NamedTuple):
    """Each stroke's steps, and after each stroke one more step: the pen's move to the next.

    The last move leads nowhere and is never read. It lets many traces lie end to end as one.
    """

    points: Array
    """The start and the middle of each step."""
    counts: Array
    """The steps of each stroke, without its move."""

    @classmethod
    def with_moves(cls, points: Array, counts: Array) -> "Trace":
        """Fills in the middle of each move."""
        middles = 2 * (counts + 1).cumsum() - 1
        points[middles] = (points[middles - 1] + points.take(middles + 1, mode="clip")) / 2
        return cls(points, counts)

    @classmethod
    def joined(cls, traces: Sequence["Trace"]) -> "Trace":
        return cls(*map(np.concatenate, zip(*traces, strict=True)))

    @property
    def firsts(self) -> Array:
        """The first step of each stroke."""
        firsts: Array = (self.counts + 1).cumsum() - self.counts - 1
        return firsts

    @property
    def lifted(self) -> Array:
        """For each step, whether it is a move."""
        lifted = np.zeros(len(self.points) // 2, bool)
        lifted[(self.counts + 1).cumsum() - 1] = True
        return lifted

    def in_pieces(self) -> "Trace":
        """As a prototype: one step a piece."""
        counts = self.counts // STEPS_A_PIECE
        stroke, within = ranges(2 * counts + 2)
        kept = 2 * self.firsts[stroke] + STEPS_A_PIECE * within
        return Trace.with_moves(self.points.take(kept, mode="clip"), counts)

    def sketches(self) -> Array:
        """A few points of each stroke, from its start to its end."""
        gaps = self.counts[:, None] // STEPS_A_PIECE
        sketches: Array = self.points[2 * self.firsts[:, None] + gaps * np.arange(SKETCH_POINTS)]
        return sketches

    def rearranged(self, strokes: Array, backwards: Array) -> "Trace":
        """These strokes in this order, some perhaps from their ends."""
        counts = self.counts[strokes]
        place, within = ranges(2 * counts + 2)
        within = np.where(backwards[place], 2 * counts[place] - within, within)
        return Trace.with_moves(self.points[2 * self.firsts[strokes][place] + within], counts)


def _pairs(points: Array) -> Array:
    return points.view(np.float64).reshape(-1, 2)
