"""The derivations of CTC frames, best first.

Where the grammar is a finite automaton, the trellis gives the best and a search of prefixes the other
readings. Otherwise the chart parses a beam of the lattice, widened until it is sure to hold the answer.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import takewhile

import numpy as np

from patrec_base import Array, limits
from patrec_syntax.budget import Budget
from patrec_syntax.ctc.beams import Beams
from patrec_syntax.ctc.columns import Columns
from patrec_syntax.ctc.prefixes import Prefixes
from patrec_syntax.ctc.trellis import Trellis
from patrec_syntax.inputs.alignments import Alignments
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.inputs.frames import Frames
from patrec_syntax.inputs.lattice import SKIP
from patrec_syntax.parsing.arcs import Arcs
from patrec_syntax.parsing.derivation import Derivation
from patrec_syntax.parsing.events import KIND_BITS, KIND_MASK, READ
from patrec_syntax.parsing.search import Predicate, Search
from patrec_syntax.strings.parser import Parser

_FIRST_WIDENING = 3.0
_STEPS_PER_READING = 200


class FrameSearch(Search):
    """Each derivation has a small lattice of its own: its alignment, beside the network's best one.

    Counts and sums are not to be asked of this search, whose `arcs` are just the best alignment.
    """

    parser: Parser

    def __init__(
        self, parser: Parser, frames: Frames, edits: Edits | None, where: Predicate | None, budget: int | None
    ) -> None:
        self.parser, self.frames, self.edits = parser, frames, edits
        self.columns = Columns.of(frames, parser)
        alignment = self.trellis.best(frames) if self.trellis else self._best_by_chart()
        super().__init__(
            parser, self._along(frames.likeliest if alignment is None else alignment), where, budget
        )

    @cached_property
    def trellis(self) -> Trellis | None:
        trellis = None if self.edits or self.parser.grammar.closed else self.columns.trellis
        return trellis if trellis and trellis.can_afford(self.frames) else None

    @cached_property
    def beams(self) -> Beams:
        is_bounded = all(rule.weight <= 1 for rule in self.parser.cover.rules)
        return Beams(self.frames, self.columns, self.edits, is_bounded)

    @property
    def is_screened(self) -> bool:
        return self._is_screened

    def around_best(self, width: float) -> Alignments:
        lattice = self.best and self.best.arcs.lattice
        assert isinstance(lattice, Alignments)
        return self.beams.around(lattice.columns[1::2], width)

    def rivals(self, width: float, budget: Budget) -> Iterator[list[str]]:
        """The readings near the best that pass, best first."""
        floor = self.best.logp - width if self.best else np.inf
        if self._prefixes:
            candidates = self._by_prefixes(self._prefixes, floor, budget)
        else:
            arcs = self.parser.prepare(self.around_best(width), self.edits)
            candidates = self._within(arcs, floor, True, budget)
        for candidate in candidates:
            if not self._fault(self.parser.confirm(candidate, budget)):
                yield candidate.symbols

    @property
    def _passes_as_one(self) -> bool:
        return False

    @cached_property
    def _prefixes(self) -> Prefixes | None:
        """None where a check looks at the tree, for then one string may be several candidates."""
        trellis = None if self.parser.parts_checked else self.trellis
        if trellis is None or len(trellis.slots) * self.frames.length > limits.chart // 4:
            return None
        return Prefixes(trellis, self.frames, self.columns.primitives)

    def _along(self, alignment: Array) -> Arcs:
        lattice = self.frames.beside_greedy(alignment)
        own = 2 * (lattice.logps[1::2] > -np.inf).nonzero()[0] + 1
        arcs = self.parser.arcs_of(lattice.select(own), self.edits)
        return replace(arcs, lattice=lattice, source=own[arcs.source])

    def _best_by_chart(self) -> Array | None:
        width = 0.0
        while True:
            lattice = self.beams.lattice(width, "any")
            best = self.parser.best(self.parser.prepare(lattice, self.edits))
            needed = self.beams.ceiling - best.logp if best else np.inf
            if needed <= width or self.beams.floor(width) == -np.inf:
                return lattice.columns_along(best.path) if best else None
            width = min(self.beams.wider(width), needed)

    def _candidates(self, distinct: bool, budget: Budget) -> Iterator[Derivation]:
        if self._unscreened is None:
            return
        yield self._unscreened
        identity = self._spelled if distinct else _identity
        seen = {identity(self._unscreened)}
        if distinct and self._prefixes:
            candidates = self._by_prefixes(self._prefixes, -np.inf, budget)
        else:
            candidates = self._by_widening(self._unscreened.logp, distinct, budget)
        for candidate in candidates:
            if (key := identity(candidate)) not in seen:
                seen.add(key)
                yield candidate

    def _by_prefixes(self, prefixes: Prefixes, floor: float, budget: Budget) -> Iterator[Derivation]:
        for logp, primitives in prefixes.readings(budget):
            if logp < floor:
                return
            budget.spend(_STEPS_PER_READING)
            alignment = self.columns.spelling(primitives).best(self.frames)
            if alignment is not None and (best := self.parser.best(self._along(alignment))):
                yield best

    def _by_widening(self, best: float, distinct: bool, budget: Budget) -> Iterator[Derivation]:
        """Each round begins again with the best."""
        gap, extra, floor = max(self.beams.ceiling - best, 0.0), _FIRST_WIDENING, 0.0
        while floor > -np.inf:
            floor = self.beams.floor(gap + extra)
            lattice = self.beams.lattice(gap + extra, "unnamed" if distinct else "none")
            arcs = self.parser.prepare(lattice, self.edits)
            yield from map(self._by_frames, self._within(arcs, floor, distinct, budget))
            extra = np.inf if self.beams.wider(gap + extra) == np.inf else 1.5 * extra

    def _within(self, arcs: Arcs, floor: float, distinct: bool, budget: Budget) -> Iterator[Derivation]:
        return takewhile(lambda one: one.logp >= floor, self._best_first(arcs, distinct, budget))

    def _spelled(self, derivation: Derivation) -> bytes:
        tokens = self.parser.spelling(derivation.arcs, derivation.events)
        return bytes(tokens[tokens != 0])

    def _by_frames(self, derivation: Derivation) -> Derivation:
        """The same derivation over its own small lattice."""
        arcs, events = derivation.arcs, derivation.events
        assert isinstance(arcs.lattice, Alignments)
        lattice = self.frames.beside_greedy(arcs.lattice.columns_along(derivation.path))
        reads = np.flatnonzero(events & KIND_MASK == READ)[:-1]  # The last reads the end of the input.
        takes = arcs.lattice.columns[derivation.path] >= 0
        taken = events[reads[takes]] >> KIND_BITS
        # A symbol moves from the first frame of its run to the likeliest.
        peaks = np.flatnonzero(lattice.labels[1::2] != SKIP)
        firsts, moved = lattice.spans[2 * peaks + 1, 0], np.arange(self.frames.length)
        moved[firsts], moved[peaks] = peaks, firsts
        frames = moved[arcs.lattice.frames[arcs.source[taken]]]
        as_seen = np.full(len(lattice.alphabet) + 1, SKIP, np.int32)
        as_seen[lattice.labels[2 * frames + 1]] = arcs.as_seen[arcs.lattice.labels[arcs.source[taken]]]
        read = 2 * frames + 1, arcs.primitive[taken], arcs.cost[taken]
        events = np.delete(events, reads[~takes])
        events[events & KIND_MASK == READ] = np.arange(len(frames) + 1) << KIND_BITS | READ
        own = Arcs(lattice, arcs.edits, as_seen, *read, frames, frames + 1, lattice.last)
        return replace(derivation, events=events, arcs=own)


def _identity(derivation: Derivation) -> tuple[bytes, ...]:
    """What tells a derivation over its own small lattice from all others: its alignment, edits and tree."""
    arcs, events = derivation.arcs, derivation.events
    assert isinstance(arcs.lattice, Alignments)
    reads = np.flatnonzero(events & KIND_MASK == READ)[:-1]
    spells = arcs.lattice.labels[derivation.path] != SKIP
    primitives = arcs.primitive[events[reads[spells]] >> KIND_BITS]
    tree = np.delete(np.where(events & KIND_MASK == READ, READ, events), reads[~spells])
    parts = arcs.lattice.columns, derivation.path[spells], primitives, tree
    return tuple(part.astype(np.int64).tobytes() for part in parts)
