"""The parser of one string grammar: its tables, and which way each input takes through them."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from lark import Tree

from patrec_base import Array, InputError, collector_paused
from patrec_syntax.forest.forest import Forest
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.inputs.lattice import SKIP, Lattice, LazyLattice, best_to_end
from patrec_syntax.inputs.scores import is_row
from patrec_syntax.inputs.text import Cutter
from patrec_syntax.parsing.arcs import Arcs, arcs_for
from patrec_syntax.parsing.derivation import Derivation
from patrec_syntax.parsing.engine import Engine
from patrec_syntax.parsing.events import CLOSE, INSERT, READ, TAIL, by_event
from patrec_syntax.parsing.failure import Failure
from patrec_syntax.strings.deterministic.kernel import ACCEPTED, REJECTED
from patrec_syntax.strings.deterministic.table import ShiftReducer
from patrec_syntax.strings.earley.chart import FilledChart, Found, fill
from patrec_syntax.strings.earley.records import NODES, Input
from patrec_syntax.strings.earley.tables import GainingCycle, Tables, build_tables
from patrec_syntax.strings.network import END, build_network
from patrec_syntax.strings.rejection import furthest_failure
from patrec_syntax.strings.unwritten import LongArcs, PlainArcs, PlainDerivation

if TYPE_CHECKING:
    from patrec_syntax.grammar import Grammar
    from patrec_syntax.regular.automaton import Automaton
    from patrec_syntax.strings.best import BestFinder
    from patrec_syntax.strings.stretches.search import Stretches

_TABLES_KEPT = 8
_MANY_REPAIRS = 200_000
_MANY_NODES = 40
"""From here on, a lattice's best few derivations are sought in a part of its forest."""
_LONG, _LONGEST_ARC = 100_000, 256
"""In nodes. Under a regular grammar, a long lattice with no longer arc is parsed a stretch at a time."""


def parser_for(grammar: "Grammar") -> "Parser":
    if grammar.chomsky_type >= 2:
        with collector_paused():
            return Parser(grammar)
    from patrec_syntax.rewriting.parser import RewritingParser

    return RewritingParser(grammar)


def as_lattice(x: Iterable[object] | Lattice) -> Lattice:
    if isinstance(x, Lattice):
        return x
    if hasattr(x, "is_multigraph"):
        raise InputError("a string grammar cannot parse a graph: that takes `%kind graph` or `%kind tree`")
    if isinstance(x, Tree):
        raise InputError("a string grammar cannot parse a tree: that takes `%kind tree`")
    if not is_row(x):
        raise InputError(
            f"cannot parse {type(x).__name__}: give text, a list of symbols or a Lattice;"
            " `patrec.recognize` takes files and images"
        )
    return Lattice.from_symbols(x)


class Parser(Engine):
    """Parses a string grammar of type 2 or 3. A subclass parses any other, under a cover."""

    def __init__(self, grammar: "Grammar", cover: "Grammar | None" = None) -> None:
        super().__init__(grammar, cover)
        self.cutter = Cutter(self._indices, cut_pieces=not grammar.whole_words)
        regular = self.cover.chomsky_type == 3
        self.network = build_network(
            self.cover.rules, self.cover.start, list(self._indices), regular, self.parts_checked
        )
        self._terminal_of = np.array([*self.network.terminal_of, SKIP], np.int32)
        self._terminal_named = dict(zip(self._indices, self.network.terminal_of, strict=True))
        self._tables: dict[tuple[float, ...], Tables] = {}

    def __getstate__(self) -> dict[str, Any]:
        """Without what grows with use: each pickled result would carry it, and other threads add to it."""
        state = super().__getstate__()
        for name in ("shift_reducer", "_finder", "_automaton"):
            state.pop(name, None)
        return state | {"_tables": state.get("_tables", {}).copy()}

    def refuse_gaining_cycles(self) -> None:
        self.tables(None)

    def prepare(
        self, x: str | Iterable[object] | Lattice, edits: Edits | None, budget: int | None = None
    ) -> Arcs:
        if self.grammar.closed:
            return self.arcs_of(x, edits)
        if edits is None and (plain := self._plain(x)):
            return plain
        lattice = self._lattice(x)
        has_many_repairs = edits and len(lattice.labels) * len(self._indices) > _MANY_REPAIRS
        if has_many_repairs or (not isinstance(lattice, LazyLattice) and self._is_long(lattice.last)):
            return LongArcs(lattice, edits, self)
        return self.arcs_of(lattice, edits)

    def arcs_of(
        self, x: str | Iterable[object] | Lattice, edits: Edits | None, cheapest: bool = False
    ) -> Arcs:
        """With `cheapest`, only the repairs that the best derivation may need: one for each terminal."""
        alike = self._terminal_of[:-1] if cheapest else None
        arcs = arcs_for(self._lattice(x), edits, self._indices, self.cutter.skips, alike)
        return arcs.rotations() if self.grammar.closed else arcs

    def tables(self, edits: Edits | None) -> Tables:
        """Raises `GrammarError` if a cycle that consumes no input gains weight."""
        costs = self.insertion_costs(edits)
        if (tables := self._tables.get(costs)) is None:
            if len(self._tables) >= _TABLES_KEPT:
                self._tables = {}
            try:
                with collector_paused():
                    tables = self._tables[costs] = build_tables(self.network, costs)
            except GainingCycle as cycle:
                raise self._gaining(cycle.rule, by_inserting=bool(costs)) from None
        return tables

    def derivation(self, arcs: Arcs, logp: float, events: Array) -> Derivation:
        kind = PlainDerivation if type(arcs) is PlainArcs else Derivation
        return kind(logp, events, arcs, self.cover.rules, self.primitives)

    def best(self, arcs: Arcs) -> Derivation | None:
        if type(arcs) is LongArcs:
            if stretches := self.stretches(arcs.lattice, arcs.edits):
                return stretches.best()
            arcs = self.arcs_of(arcs.lattice, arcs.edits, cheapest=True)
        if type(arcs) is PlainArcs:
            found = self.best_of_string(arcs.terminals)
        elif len(arcs.source) < arcs.last and not _has_path(arcs):
            return None
        elif arcs.has_one_reading:
            found = fill(self.tables(None), self.kernel_input(arcs)).best()
        else:
            found = self._finder.best(self.kernel_input(arcs), arcs.edits)
        return found and self.derivation(arcs, *found)

    def best_of_string(self, terminals: Array) -> Found | None:
        """Arc `a` is taken to read `terminals[a]`."""
        outcome, logp, events = self.shift_reducer.parse(terminals)
        if outcome in (ACCEPTED, REJECTED):
            return (logp, events) if outcome == ACCEPTED else None
        if self._is_long(len(terminals)):
            names = {terminal: name for name, terminal in self._terminal_named.items()}
            lattice = Lattice.from_labels(tuple(names[at] for at in sorted(names)), terminals - 1)
            best = self.best(LongArcs(lattice, None, self))
            return (best.logp, best.events) if best else None
        nodes, read = np.arange(len(terminals) + 2, dtype=np.int32), np.append(terminals, np.int32(END))
        chain = Input(nodes[:-1], nodes[1:], read, np.zeros(len(read)), False, True)
        return fill(self.tables(None), chain).best()

    def stretches(self, lattice: Lattice, edits: Edits | None) -> "Stretches | None":
        """None unless the lattice is one to be parsed that way."""
        if not self._is_long(lattice.last):
            return None
        from patrec_syntax.strings.stretches.search import Stretches

        longest = int((lattice.ends - lattice.starts).max(initial=1))
        return Stretches(self, lattice, edits, longest) if longest <= _LONGEST_ARC else None

    def forest(self, arcs: Arcs) -> Forest:
        given = self.kernel_input(arcs)
        return self._forest(fill(self.tables(arcs.edits), given, keep_edges=True), given, arcs.edits)

    def forests_near(self, arcs: Arcs, best: float) -> Iterator[tuple[float, Forest]] | None:
        # Above type 2, the search's budget is better spent on one forest, which is small.
        if arcs.has_one_reading or arcs.last < _MANY_NODES or self.grammar.chomsky_type < 2:
            return None
        given = self.kernel_input(arcs)
        charts = self._finder.charts_near(given, arcs.edits, best)
        return ((floor, self._forest(chart, given, arcs.edits)) for floor, chart in charts if chart.goal >= 0)

    def quick_total(self, arcs: Arcs) -> float | None:
        if self.cover is not self.grammar or arcs.edits:
            return None
        if type(arcs) is PlainArcs:
            outcome, logp, _ = self.shift_reducer.parse(arcs.terminals)
            if outcome == ACCEPTED:  # There is no other derivation.
                return logp
        if self.grammar.chomsky_type < 3:
            return None
        if not arcs.has_one_reading and arcs.lattice.text is not None:
            return None  # Few of a large vocabulary's moves fit a text, and the chart tries only those.
        from patrec_syntax.regular.paths import lattice_total

        return lattice_total(self._automaton, arcs) if self._automaton else None

    def _forest(self, filled: FilledChart, given: Input, edits: Edits | None) -> Forest:
        chart, edges = filled.nodes, filled.edges()
        head, left, right, tag = edges.T
        is_best = (chart.left[head] == left) & (chart.right[head] == right) & (chart.tag[head] == tag)
        insertions = -np.array(self.insertion_costs(edits))
        scores = {CLOSE: self._log_weights, TAIL: self._log_weights, READ: given.score, INSERT: insertions}
        best_score = chart.score[: chart.counts[NODES]]
        return Forest.of(filled.goal, edges, by_event(tag, scores, np.float64), is_best, best_score)

    def failure(self, arcs: Arcs) -> Failure:
        if arcs.edits:
            return Failure("no repair is allowed that fits")
        if self.grammar.closed:
            return Failure("the grammar is %closed, and derives no rotation of it")
        return furthest_failure(self, arcs)

    def kernel_input(self, arcs: Arcs) -> Input:
        columns, scores = np.empty((3, len(arcs.source) + 1), np.int32), np.zeros(len(arcs.source) + 1)
        start, end, terminal = columns
        start[:-1], end[:-1], terminal[:-1] = arcs.starts, arcs.ends, self._terminal_of[arcs.primitive]
        columns[:, -1] = arcs.last, arcs.last + 1, END
        np.subtract(arcs.lattice.logps[arcs.source], arcs.cost, out=scores[:-1])
        return Input(start, end, terminal, scores, bool(terminal.min() == SKIP), True)

    @cached_property
    def shift_reducer(self) -> ShiftReducer:
        return ShiftReducer(self.network, self.tables(None).layout, self._log_weights)

    @cached_property
    def _finder(self) -> "BestFinder":
        from patrec_syntax.strings.best import BestFinder

        return BestFinder(self)

    @cached_property
    def _automaton(self) -> "Automaton | None":
        from patrec_syntax.regular.reading import automaton_of

        return automaton_of(self.grammar)

    def _is_long(self, nodes: int) -> bool:
        grammar = self.grammar
        return nodes >= _LONG and grammar.chomsky_type == 3 and not (grammar.closed or self.parts_checked)

    def _lattice(self, x: str | Iterable[object] | Lattice) -> Lattice:
        return self.cutter.lattice(x) if isinstance(x, str) else as_lattice(x)

    def _plain(self, x: object) -> PlainArcs | None:
        if isinstance(x, str):
            symbols, text = self.cutter.symbols(x), x
        elif isinstance(x, (list, tuple)) and {str}.issuperset(map(type, x)):
            symbols, text = tuple(x), None
        else:
            return None
        if symbols is None:
            return None
        try:
            terminals = np.fromiter(map(self._terminal_named.__getitem__, symbols), np.int32, len(symbols))
        except KeyError:
            return None
        return PlainArcs(symbols, terminals, text, self)

    def insertion_costs(self, edits: Edits | None) -> tuple[float, ...]:
        return tuple(map(edits.insertion, self._indices)) if edits else ()


def _has_path(arcs: Arcs) -> bool:
    return bool(best_to_end(arcs.last, arcs.starts, arcs.ends, arcs.cost)[0] > -math.inf)
