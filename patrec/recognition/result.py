"""What recognition returns."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from patrec_base import Array
from patrec_syntax import Lattice, Parse
from patrec_syntax.parsing.result import Verdict
from patrec_syntax.trees.tree import ParseTree

CANDIDATES = 10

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


class Candidate(NamedTuple):
    """A class, and its share of the probability."""

    label: str
    confidence: float


@dataclass(frozen=True)
class Explanation:
    """The structure behind a decision."""

    text: str = ""
    detected: str = ""
    primitives: tuple[Found, ...] = ()
    parse: Parse | None = field(default=None, compare=False)


@dataclass(frozen=True, eq=False, repr=False)
class Recognition:
    """The decision about one pattern. It is true if accepted; a refused one still has its best guess.

    Its reading, primitives and tree are worked out on first use, so a script that wants only the class does
    not pay for them.
    """

    verdict: Verdict | Literal["error"]
    """Only `recognize_many` gives "error", for a pattern that cannot be read."""
    label: str | None = None
    """The name of the grammar that won."""
    confidence: float = 0.0
    """The winner's share of the probability of all classes or, under one grammar, of all readings."""
    candidates: tuple[Candidate, ...] = ()
    """The likeliest few classes, best first."""
    reason: str | None = None
    """Why the pattern was not accepted."""
    place: Place | None = None
    """Where it went wrong, if one place is to blame."""
    explain: Callable[[], Explanation] = Explanation
    figures: tuple["Recognition", ...] = ()
    """In an image of shapes, the result for each figure. The first, which is the largest, is this one."""
    pattern: Any = None
    """What was recognised, for a report to draw."""

    def __bool__(self) -> bool:
        return self.verdict == "accepted"

    def __repr__(self) -> str:
        label = f"{self.label}: " if self.label and self.label != self.text else ""
        return f"<Recognition {self.verdict}: {label}{self.text!r:.80}, confidence {self.confidence:.1%}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Recognition) and self.__getstate__() == other.__getstate__()

    def __hash__(self) -> int:
        return hash((self.verdict, self.label, self.confidence))

    def __getstate__(self) -> dict[str, Any]:
        # The means of explaining would bring the whole model along.
        return vars(self) | {"pattern": None, "explain": Explanation, "_explanation": self._explanation}

    @property
    def text(self) -> str:
        return self._explanation.text

    @property
    def detected(self) -> str:
        """What the detector alone would have read."""
        return self._explanation.detected

    @property
    def primitives(self) -> tuple[Found, ...]:
        return self._explanation.primitives

    @property
    def symbols(self) -> list[str]:
        return [found.symbol for found in self.primitives]

    @property
    def parse(self) -> Parse | None:
        """The parse behind the decision, which has the runners-up: `parse.readings(5)`."""
        return self._explanation.parse

    @property
    def logp(self) -> float:
        return self.parse.logp if self.parse else -float("inf")

    @property
    def tree(self) -> ParseTree | None:
        """The structure of the reading. None if no reading fits, or if the grammar is of type 0 or 1."""
        return self.parse.tree if self.parse and self.parse.has_trees else None

    @cached_property
    def _explanation(self) -> Explanation:
        return self.explain()

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write one HTML page that shows why."""
        from patrec.report import result_html, write_page

        write_page(path, "patrec", result_html(self))

    def _repr_html_(self) -> str:
        from patrec.report import framed, result_html

        return str(framed(result_html(self)))

    def _repr_svg_(self) -> str | None:
        return self.parse._repr_svg_() if self.parse else None


def ranked(names: Sequence[str], scores: Array, shares: Array) -> tuple[Candidate, ...]:
    """The best few classes that are possible at all. Ties go to the first."""
    best = np.argsort(-scores, kind="stable")[:CANDIDATES].tolist()
    return tuple(Candidate(names[at], float(shares[at])) for at in best if scores[at] > -np.inf)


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
    likeliest: dict[tuple[int, int], str | None] = {}
    names: list[str | None] = [*lattice.alphabet, None]
    order = np.argsort(-lattice.logps, kind="stable")
    for start, end, label in np.array([lattice.starts, lattice.ends, lattice.labels]).T[order].tolist():
        likeliest.setdefault((start, end), names[label])
    return tuple(
        Found(
            symbol,
            place_of(lattice, arc),
            float(np.exp(lattice.logps[arc])),
            likeliest[start, end],
            strokes_of(lattice, arc),
            points_of(lattice.piece(arc)) if isinstance(lattice, ContourLattice) else (),
        )
        for arc, symbol, start, end in zip(
            arcs,
            lattice.symbols_of(arcs),
            lattice.starts[arcs].tolist(),
            lattice.ends[arcs].tolist(),
            strict=True,
        )
    )
