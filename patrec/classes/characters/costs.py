"""What a match costs, and the distance detector that prices a segment of ink as a prototype's primitive."""

from typing import NamedTuple

import numpy as np

from patrec.classes.characters.traces import STEPS_A_PIECE, Trace
from patrec_base import Array

LONGEST = 2 * STEPS_A_PIECE
"""The most steps that one primitive reads."""
_SHORT = 0.04
"""A chord shorter than this has little to say about direction."""


class Costs(NamedTuple):
    """In nats. Training starts from these values, and stays near them unless the data says otherwise."""

    # Of the whole figure.
    look: float = 6.0
    sketch: float = 2.5
    aspect: float = 1.2
    stretch: float = 8.0
    warp: float = 13.0
    reordering: float = 0.7
    reversal: float = 1.0
    # Of edits.
    insertion: float = 0.7
    stray_ink: float = 0.5
    stray_move: float = 1.5
    # Of reading a segment, which is a gain times `sqrt(1 + distance) - 1`.
    piece_gain: float = 0.65
    move_gain: float = 0.4
    # Of the squares in that distance.
    place: float = 15.0
    heading: float = 2.7
    chord: float = 17.0
    airborne: float = 3.0
    lifts: float = 17.0
    tips: float = 0.6


FIGURE, EDITS, GAINS, SQUARES = slice(0, 7), slice(7, 10), slice(10, 12), slice(12, 18)
GROUPS = np.repeat(np.arange(6), [6, 4, 2, 1, 1, 2])
"""For each feature, its place among the `SQUARES`."""


def features_of(trace: Trace, longest: int) -> Array:
    """Shape (features, spans, steps): for the segment of each span that starts at each step."""
    lifted = trace.lifted
    first, spans = np.arange(len(lifted)), np.arange(1, longest + 1)[:, None]
    after = np.minimum(first + spans, len(lifted) - 1)
    starts, middles, ends = trace.points[::2], trace.points[first + after], trace.points[2 * after]
    features = np.empty((len(GROUPS), longest, len(lifted)), np.float32)
    pairs = starts, middles, ends, _heading(middles - starts), _heading(ends - middles), ends - starts
    for number, pair in enumerate(pairs):
        features[2 * number], features[2 * number + 1] = pair.real, pair.imag
    lengths = np.abs(starts[after[0]] - starts).astype(float) + 1e-3
    totals = np.zeros((3, len(lifted)))
    np.cumsum(np.array([lengths, lengths * lifted, lifted])[:, :-1], axis=1, out=totals[:, 1:])
    length, airborne, lifts = totals.take(after, axis=1) - totals[:, None]
    is_tip = lifted | lifted[first - 1]
    features[-4], features[-3] = airborne / (length + 1e-9), lifts
    features[-2], features[-1] = is_tip, is_tip[after]
    return features


def _heading(chords: Array) -> Array:
    headings: Array = chords * (1 / np.sqrt(chords.real**2 + chords.imag**2 + np.float32(_SHORT**2)))
    return headings


class Detector:
    """Prices all segments as all of a prototype's symbols with one product of matrices."""

    def __init__(self, costs: Costs) -> None:
        self._weights = np.array(costs[SQUARES], np.float32)[GROUPS]
        self._gains = np.array(costs[GAINS], np.float32)

    def segments(self, features: Array) -> Array:
        """The input's side, from features of shape (features, ...)."""
        squares = np.tensordot(self._weights, features**2, 1)[None]
        return np.concatenate([features, squares, np.ones_like(squares)])

    def symbols(self, features: Array, lifted: Array) -> tuple[Array, Array]:
        """The prototypes' side, from features of shape (features, symbols): a row and a gain for each."""
        gains = self._gains[lifted.astype(np.intp)][:, None]
        rows = np.ones((len(lifted), len(GROUPS) + 2), np.float32)
        rows[:, :-2], rows[:, -1] = -2 * self._weights * features.T, 1 + self._weights @ features**2
        return rows * gains**2, gains

    @staticmethod
    def prices(rows: Array, gains: Array, segments: Array) -> Array:
        """Shape (symbols, spans, steps)."""
        prices: Array = rows @ segments.reshape(len(segments), -1)
        np.sqrt(np.abs(prices, out=prices), out=prices)
        prices -= gains
        return prices.reshape(len(rows), *segments.shape[1:])
