"""The symbols of a reading, and where each lies in the input."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from patrec_base import Array
from patrec_syntax import Lattice, Parse

Place = tuple[float, ...]
"""(left, top, right, bottom) in an image or in ink, and (start, end) in text."""


@dataclass(frozen=True)
class Found:
    """One symbol of a reading."""

    symbol: str
    place: Place
    probability: float
    detected: str | None
    """What the detector alone would have said of the same segment. None if it would have skipped it."""
    strokes: tuple[int, ...] = ()
    """In ink, the indices of its strokes."""
    outline: tuple[tuple[float, float], ...] = ()
    """In a shape, points along its piece of the contour."""

    @property
    def is_overruled(self) -> bool:
        return self.detected != self.symbol


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ContourLattice(Lattice):
    """The lattice of a shape. Its spans count points of `ring`, and may go on past the last."""

    ring: Array
    """The contour, as complex points."""

    def piece(self, arc: int) -> Array:
        start, end = self.spans[arc]
        return self.ring.take(np.arange(start, end + 1), mode="wrap")


def place_of(lattice: Lattice, arc: int) -> Place:
    if isinstance(lattice, ContourLattice):
        return box_of(lattice.piece(arc))
    return tuple((lattice.spans if lattice.places is None else lattice.places)[arc, :4].tolist())


def points_of(piece: Array) -> tuple[tuple[float, float], ...]:
    """Complex points as pairs."""
    return tuple((point.real, point.imag) for point in piece.round(2).tolist())


def box_of(piece: Array) -> Place:
    xs, ys = zip(*points_of(piece), strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def strokes_of(lattice: Lattice, arc: int) -> tuple[int, ...]:
    """In ink, an arc's box is followed by its strokes, and then by -1."""
    return () if lattice.places is None else tuple(int(one) for one in lattice.places[arc, 4:] if one >= 0)


def found_on(lattice: Lattice, arcs: Sequence[int]) -> tuple[Found, ...]:
    """The symbols on some arcs, each beside the likeliest of its segment."""
    segments = lattice.starts.astype(np.int64) * (lattice.last + 1) + lattice.ends
    order = np.lexsort((-lattice.logps, segments))
    likeliest = lattice.labels[order[segments[order].searchsorted(segments[list(arcs)])]]
    names: list[str | None] = [*lattice.alphabet, None]
    return tuple(
        Found(
            symbol,
            place_of(lattice, arc),
            float(np.exp(lattice.logps[arc])),
            names[label],
            strokes_of(lattice, arc),
            points_of(lattice.piece(arc)) if isinstance(lattice, ContourLattice) else (),
        )
        for arc, symbol, label in zip(arcs, lattice.symbols_of(arcs), likeliest.tolist(), strict=True)
    )


def arcs_of(parse: Parse) -> list[int]:
    """Those that the best derivation read, in order. An inserted symbol has none."""
    return [leaf.arc for leaf in parse.leaves if leaf.arc is not None]
