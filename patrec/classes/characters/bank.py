"""The prototypes of all classes as arrays: what the detectors compare an input with."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from patrec.classes.characters import looks
from patrec.classes.characters.traces import STEPS_A_PIECE, Strokes, Trace, ranges
from patrec.classes.matcher import Stored
from patrec_base import Array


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
        projected = np.array(seen) @ projection
        return cls(
            cutting,
            projection,
            projected,
            np.array(aspects),
            owners,
            sizes,
            trace.in_pieces(),
            trace.sketches(),
            np.zeros(len(sizes), bool),
        )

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
        arrays = {name: getattr(self, name) for name in _KINDS if hasattr(self, name)}
        return {"cutting": self.cutting._asdict()}, arrays | self.trace._asdict()

    @classmethod
    def restored(cls, stored: Stored) -> Self:
        """Raises KeyError, TypeError or ValueError if it is damaged: the kernels check no index."""
        settings, given = stored
        arrays: dict[str, Array] = {
            name: np.ascontiguousarray(given[name].astype(kind, casting="same_kind", copy=False))
            for name, kind in _KINDS.items()
        }
        cutting = Cutting(**{name: float(value) for name, value in dict(settings["cutting"]).items()})
        is_finite = all(np.isfinite(array).all() for array in arrays.values())
        trace = Trace(arrays.pop("points"), arrays.pop("counts"))
        bank = cls(cutting, trace=trace, **arrays)
        if not (is_finite and bank._is_sound()):
            raise ValueError("the arrays of its prototypes do not fit together")
        return bank

    def _is_sound(self) -> bool:
        counts = self.trace.counts
        return bool(
            self.cutting.piece > 0
            and 0 <= self.cutting.squareness <= 1
            and self.owners.shape == self.aspects.shape == self.sizes.shape == (len(self.looks),)
            and self.one_way.shape == self.owners.shape
            and self.projection.shape == (looks.SIZE, self.looks.shape[-1])
            and self.looks.ndim == 2
            and min(self.sizes.min(), counts.min(), self.owners.min() + 1) > 0
            and max(self.sizes.max(), counts.max()) < len(self.trace.points)
            and counts.shape == (self.sizes.sum(),)
            and self.sketches.shape == (len(counts), 2 * STEPS_A_PIECE + 1)
            and self.trace.points.shape == (2 * (counts + 1).sum(),)
        )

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


_KINDS = {
    "projection": np.float32,
    "looks": np.float32,
    "aspects": np.float64,
    "owners": np.int64,
    "sizes": np.int64,
    "sketches": np.complex64,
    "one_way": np.bool_,
    "points": np.complex64,
    "counts": np.int64,
}
