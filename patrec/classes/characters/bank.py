"""The prototypes of all classes as arrays: what the detectors compare an input with."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from patrec.classes.characters import looks
from patrec.classes.characters.traces import SKETCH_POINTS, Strokes, Trace
from patrec.classes.matcher import Stored
from patrec.models.contents import checked_arrays, checked_number, require
from patrec_base import Array
from patrec_base.runs import ranges


class Cutting(NamedTuple):
    """How ink becomes primitives."""

    piece: float = 0.3
    """The length of a primitive, in a figure about 1 across."""
    squareness: float = 0.6

    def figure(self, strokes: Strokes, look: Array) -> "Figure":
        normal, aspect = strokes.normalised(self.squareness)
        return Figure(normal.traced(self.piece), look, aspect)


class Figure(NamedTuple):
    """One character, ready to be matched."""

    trace: Trace
    look: Array
    aspect: float


@dataclass(frozen=True, eq=False)
class Bank:
    cutting: Cutting
    projection: Array
    looks: Array
    """For each prototype, after the projection."""
    aspects: Array
    owners: Array
    """The class of each prototype."""
    sizes: Array
    """How many strokes each has."""
    trace: Trace
    """All of them end to end, one step a primitive."""
    sketches: Array
    one_way: Array
    """For each prototype, whether its reverse would pass for another class."""

    @classmethod
    def of(cls, figures: Sequence[Figure], owners: Array, cutting: Cutting, projection: Array) -> Self:
        traces, seen, aspects = zip(*figures, strict=True)
        sizes, trace = np.array([len(one.counts) for one in traces]), Trace.joined(traces)
        wholes = np.array(seen) @ projection, np.array(aspects), owners, sizes
        one_way = np.zeros(len(sizes), bool)
        return cls(cutting, projection, *wholes, trace.in_pieces(), trace.sketches(), one_way)

    def __len__(self) -> int:
        return len(self.owners)

    def distances(self, look: Array) -> Array:
        """From one look to each prototype's."""
        seen = look @ self.projection
        distances: Array = np.sqrt(np.abs(self._squares - 2 * (self.looks @ seen) + seen @ seen))
        return distances

    def strokes_of(self, prototypes: Array) -> Array:
        place, within = ranges(self.sizes[prototypes])
        strokes: Array = self._first_strokes[prototypes][place] + within
        return strokes

    def trace_of(self, prototypes: Array) -> tuple[Trace, Array]:
        """Some prototypes end to end, and the steps that bound them."""
        strokes = self.strokes_of(prototypes)
        counts = self.trace.counts[strokes]
        place, within = ranges(2 * counts + 2)
        bounds = np.append(0, (counts + 1).cumsum()[self.sizes[prototypes].cumsum() - 1])
        return Trace(self.trace.points[2 * self._first_steps[strokes][place] + within], counts), bounds

    def counts_of(self, prototype: int) -> list[int]:
        """How many primitives each of its strokes has."""
        first = self._first_strokes[prototype]
        counts: list[int] = self.trace.counts[first : first + self.sizes[prototype]].tolist()
        return counts

    def stored(self) -> Stored:
        arrays = {name: getattr(self, name) for name in _LAYOUTS if hasattr(self, name)}
        return {"cutting": self.cutting._asdict()}, arrays | self.trace._asdict()

    @classmethod
    def restored(cls, stored: Stored) -> Self:
        settings, arrays = stored[0]["cutting"], checked_arrays(stored[1], _LAYOUTS, look=looks.SIZE)
        cutting = Cutting(
            checked_number(settings["piece"], 0.01), checked_number(settings["squareness"], 0, 1)
        )
        trace, sizes = Trace(arrays.pop("points"), arrays.pop("counts")), arrays["sizes"]
        is_whole = sizes.sum() == len(trace.counts) and 2 * (trace.counts + 1).sum() == len(trace.points)
        require(is_whole and len(sizes), "the strokes of its prototypes do not fit together")
        return cls(cutting, trace=trace, **arrays)

    @cached_property
    def _squares(self) -> Array:
        squares: Array = (self.looks**2).sum(axis=1)
        return squares

    @cached_property
    def _first_strokes(self) -> Array:
        firsts: Array = self.sizes.cumsum() - self.sizes
        return firsts

    @cached_property
    def _first_steps(self) -> Array:
        return self.trace.firsts


_LAYOUTS = {
    "points": "complex64[points]",
    "projection": "float32[look, axes]",
    "looks": "float32[prototypes, axes]",
    "aspects": "float64[prototypes]",
    "owners": "int64[prototypes] >= 0",
    "sizes": "int64[prototypes] > 0 < points",
    "one_way": "bool[prototypes]",
    "counts": "int64[strokes] > 0 < points",
    "sketches": f"complex64[strokes, {SKETCH_POINTS}]",
}
