"""Refusing a reading. A grammar can force one onto anything, so the evidence has to agree with it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from patrec.recognition.primitives import ContourLattice, Place, place_of
from patrec_base.errors import shortened
from patrec_syntax import Lattice, Parse
from patrec_syntax.inputs.lattice import SKIP

GAP = 5.0
"""In nats: how far the grammar's reading may fall behind the detector's own."""
LEAST_PROBABILITY = 0.05
"""Of a model's own choice for one mark, and of the whole reading among its rivals."""

_LETTERS_SHOWN = 80


@dataclass(frozen=True)
class Objection:
    reason: str
    place: Place | None = None


def misfit(parse: Parse, path: Sequence[int]) -> Objection:
    """Where the detector's own reading, which is `path`, leaves the grammar."""
    lattice = parse.lattice
    if lattice.text is not None and (failure := parse.failure):
        place = None if failure.position is None or failure.end is None else (failure.position, failure.end)
        return Objection(failure.reason, place)
    arcs = [arc for arc in path if lattice.labels[arc] != SKIP]
    failure = parse.grammar.parse(lattice.symbols_of(arcs)).failure
    if failure is None:
        return Objection(
            "the grammar's weights overrule the detector" if parse else "the lattice has no path"
        )
    if parse.grammar.closed and arcs:  # A ring has no first place at which it goes wrong.
        return Objection(f"{as_seen(parse, arcs)}, which the grammar does not describe")
    if failure.position is None or not arcs:
        return Objection(failure.reason)
    where = f"at symbol {failure.position + 1}, " if failure.position < len(arcs) else ""
    return Objection(where + failure.reason, place_of(lattice, arcs[min(failure.position, len(arcs) - 1)]))


def as_seen(parse: Parse, path: Sequence[int]) -> str:
    """What the detector alone reads, which is `path`, as the start of a reason."""
    subject = "its outline" if isinstance(parse.lattice, ContourLattice) else "it"
    text = parse.grammar.join(parse.lattice.symbols_of(path))
    return f"{subject} reads `{shortened(text, _LETTERS_SHOWN)}`"


def gap_of(parse: Parse, path: Sequence[int]) -> float:
    """In nats, how much less likely the best reading that fits is than the best free one, which is `path`."""
    assert parse.best is not None
    return float(parse.lattice.logps[list(path)].sum() - parse.lattice.logps[parse.best.path].sum())


def too_unlikely(parse: Parse, path: Sequence[int]) -> Objection | None:
    """Object if the best reading that fits is far less likely than the best free one, which is `path`."""
    gap = gap_of(parse, path)
    if gap <= GAP:
        return None
    objection = misfit(parse, path)
    return replace(objection, reason=f"{objection.reason}; the best fit is {gap:.1f} nats less likely")


def unrecognised(lattice: Lattice, path: Sequence[int]) -> Objection | None:
    """Object if a mark looks like no symbol, so that even the best free reading, `path`, is a poor one."""
    for arc in path:
        if lattice.logps[arc] < math.log(LEAST_PROBABILITY):
            return Objection("a mark looks like none of the model's symbols", place_of(lattice, arc))
    return None


def mere_guess(confidence: float) -> Objection | None:
    """Object if the reading is one of so many that it is almost surely wrong."""
    if confidence >= LEAST_PROBABILITY:
        return None
    return Objection(f"the model is too unsure: its best reading has {confidence:.1%} of the probability")
