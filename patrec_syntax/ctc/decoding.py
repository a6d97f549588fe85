"""The result of parsing CTC frames. Sums run over all alignments, and a reading scores as its best."""

import math
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from patrec_base import Array
from patrec_syntax.budget import Budget, OutOfBudget
from patrec_syntax.ctc.search import FrameSearch
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.inputs.frames import Frames
from patrec_syntax.inputs.lattice import Lattice
from patrec_syntax.parsing.result import Parse
from patrec_syntax.parsing.search import Predicate

if TYPE_CHECKING:
    from patrec_syntax.grammar import Grammar

_NEAR = 7.0
"""In nats behind the best derivation: what an estimate takes into account."""
_MOST_RIVALS = 10
_RIVALS_BUDGET = 100_000
_LEAST_SAFE = -300.0
"""The trellis multiplies probabilities, and is trusted with those whose squares do not underflow."""


class Decoding(Parse):
    """What `Grammar.parse` returns for `Lattice.from_ctc`.

    >>> from patrec_syntax import Grammar
    >>> frames = Lattice.from_ctc([[0.5, 0.5], [0.2, 0.8], [0.4, 0.6]], ["", "a"])
    >>> parse = Grammar.from_regex("aa").parse(frames)
    >>> [(leaf.start, leaf.end) for leaf in parse.leaves], round(math.exp(parse.total()), 2)
    ([(0, 1), (2, 3)], 0.06)
    """

    _search: FrameSearch

    def __init__(
        self,
        grammar: "Grammar",
        frames: Frames,
        edits: Edits | None,
        where: Predicate | None,
        budget: int | None,
    ) -> None:
        super().__init__(grammar, FrameSearch(grammar.parser, frames, edits, where, budget))
        self.frames = frames
        self._options = edits, where, budget

    @property
    def lattice(self) -> Lattice:
        """The best alignment that fits, beside the network's own best. `frames` is the whole input."""
        return (self.best or self._search).arcs.lattice

    def count(self) -> int | float:
        return self._whole.count()

    def total(self) -> float:
        self._require_trees()
        trellis = self._search.trellis
        if trellis is None or self._search.is_screened or not self._search.columns.has_totals:
            return self._whole.total()
        logs = self.frames.logs(trellis.columns)
        is_safe = logs.min(initial=0.0, where=logs > -math.inf) > _LEAST_SAFE
        return trellis.total(self.frames) if is_safe else self._whole.total()

    def rough_total(self) -> float:
        """Over all alignments for a finite automaton without checks. Otherwise over those near the best."""
        if self.best is None:
            return -math.inf
        if self._search.is_screened and self.sums_whole_readings:
            return self._total_of_rivals()
        trellis = self._search.trellis
        if trellis and not self._search.columns.has_totals:
            return self._whole.total()
        return max(trellis.total(self.frames) if trellis else self.nearby.rough_total(), self.logp)

    @property
    def sums_whole_readings(self) -> bool:
        """Whether `rough_total` has every alignment of its readings, so that `total_of` is part of it."""
        is_as_spelled = self._search.edits is None and not self.grammar.closed
        return is_as_spelled and (self._search.is_screened or self._search.trellis is not None)

    def total_of(self, symbols: list[str]) -> float:
        """The log of the sum over the derivations of one reading, with no repair or rotation."""
        columns = self._search.columns
        primitives = [columns.indices[symbol] for symbol in symbols]
        if columns.machine and columns.has_totals and self.has_trees:
            weight = columns.machine.total(map(columns.terminal_of, primitives))
        else:
            weight = self.grammar.parse(symbols).rough_total()
        return weight + columns.spelling(primitives).total(self.frames)

    def posteriors(self) -> dict[tuple[int, int, str], float]:
        """By (frame, frame + 1, symbol): the probability that a run of this symbol begins in this frame."""
        return self._whole.posteriors()

    def expected_counts(self) -> Array:
        return self._whole.expected_counts()

    @cached_property
    def nearby(self) -> Parse:
        """An ordinary parse of the arcs that come near the best derivation."""
        return self.grammar.parse(self._search.around_best(_NEAR), *self._options)

    @cached_property
    def _whole(self) -> Parse:
        return self.grammar.parse(self._search.beams.lattice(math.inf), *self._options)

    def _total_of_rivals(self) -> float:
        """The sum over the best few readings that pass."""
        passing = {tuple(self.symbols): None}
        with suppress(OutOfBudget):
            for symbols in islice(self._search.rivals(_NEAR, Budget(_RIVALS_BUDGET)), _MOST_RIVALS):
                passing[tuple(symbols)] = None
        return float(np.logaddexp.reduce([self.total_of(list(symbols)) for symbols in passing]))
