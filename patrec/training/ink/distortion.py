"""Marked ink as other hands might write it. All of it is one array, of shape (strokes, points, 2)."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from patrec.ink.line import boxes_of
from patrec_base import Array

_SHARE_EXCHANGED, _SHARE_REORDERED, _SHARE_BACKWARDS = 0.7, 0.15, 0.06


@dataclass(frozen=True, eq=False)
class Writing:
    points: Array
    line: Array
    """Each stroke's line."""
    symbol: Array
    """Each stroke's symbol, counting from 0. An unmarked stroke is one of its own."""
    members: Array
    """The strokes of each marked symbol, then -1."""
    labels: Array

    def rewritten(self, rng: Generator) -> Array:
        """New points, in which every symbol has the same strokes by number and lies about where it did."""
        points = self._exchanged(rng)
        self._reorder(points, rng)
        points = _bent(points, np.arange(len(points)), rng, 0.05, 0.02)
        points = _bent(points, self.symbol, rng, 0.11, 0.06)
        lines, middles = self.line[-1] + 1, _frames(points, self.symbol)[0]
        sizes = rng.normal(0, 0.15, (self.symbol.max() + 1, 1, 1))[self.symbol]
        crowding = rng.normal(0, [0.15, 0], (lines, 1, 2))[self.line]
        points = (points - middles) * np.exp(sizes + crowding, dtype=np.float32) + middles
        slants = np.eye(2) + rng.normal(0, [[0.1, 0.02], [0.12, 0]], (lines, 2, 2))
        slants *= np.exp(rng.normal(0, 0.2, (lines, 1, 1)))
        slanted: Array = np.matmul(points, slants.astype(np.float32)[self.line])
        return slanted

    def _exchanged(self, rng: Generator) -> Array:
        """Symbols of one label and as many strokes change places, so that no shape is tied to its context."""
        chosen = np.flatnonzero(rng.random(len(self.members)) < _SHARE_EXCHANGED)
        keys = (self.members[chosen] >= 0).sum(axis=1), self.labels[chosen]
        targets, sources = (
            (own := self.members[chosen[np.lexsort((rng.random(len(chosen)), *keys))]])[own >= 0]
            for _ in range(2)
        )
        middles, extents = _frames(self.points, self.symbol)
        wanted, given = extents[targets] + 0.1, extents[sources] + 0.1
        # Halfway between filling the other's box and keeping its own proportions.
        scales = np.sqrt(
            wanted / given * wanted.max(axis=2, keepdims=True) / given.max(axis=2, keepdims=True)
        )
        points = self.points.copy()
        points[targets] = (self.points[sources] - middles[sources]) * scales + middles[targets]
        return points

    def _reorder(self, points: Array, rng: Generator) -> None:
        """Some strokes are drawn before the one that they followed in their symbol, and some backwards."""
        members = self.members[(self.members[:, 1] >= 0) & (rng.random(len(self.members)) < _SHARE_REORDERED)]
        firsts = rng.integers((members >= 0).sum(axis=1) - 1)
        pairs = np.take_along_axis(members, firsts[:, None] + [0, 1], axis=1)
        points[pairs] = points[pairs[:, ::-1]]
        backwards = rng.random(len(points)) < _SHARE_BACKWARDS
        points[backwards] = points[backwards, ::-1]


def _frames(points: Array, parts: Array) -> tuple[Array, Array]:
    """For each stroke, the middle and the extent of its part, both of shape (strokes, 1, 2)."""
    boxes, count = boxes_of(points), parts.max() + 1
    low, high = np.full((count, 2), np.inf, np.float32), np.full((count, 2), -np.inf, np.float32)
    np.minimum.at(low, parts, boxes[:, :2])
    np.maximum.at(high, parts, boxes[:, 2:])
    return ((low + high) / 2)[parts, None], (high - low)[parts, None]


def _bent(points: Array, parts: Array, rng: Generator, bend: float, shift: float) -> Array:
    """Each part under a random quadratic map of its own, about its middle. `parts` gives each stroke's."""
    (middles, extents), count = _frames(points, parts), parts.max() + 1
    sizes = extents.max(axis=2, keepdims=True) + 1e-3
    within = (points - middles) / sizes
    terms = np.concatenate([within, 1.5 * within**2, 1.5 * within[..., :1] * within[..., 1:]], axis=2)
    maps, moves = rng.normal(0, bend, (count, 5, 2)), rng.normal(0, shift, (count, 1, 2))
    moved: Array = points + sizes * (terms @ maps.astype(np.float32)[parts]) + moves.astype(np.float32)[parts]
    return moved
