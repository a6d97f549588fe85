"""The chart parser of one grammar: its tables, and each way of running the kernel on them."""

from collections.abc import Iterable
from functools import cached_property, reduce
from operator import or_
from typing import TYPE_CHECKING, Any

import numpy as np
from lark import Tree

from patrec_base import Array, InputError, collector_paused
from patrec_syntax.forest.forest import Forest
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.inputs.lattice import SKIP, Lattice
from patrec_syntax.inputs.text import Cutter
from patrec_syntax.parsing.arcs import Arcs, arcs_for
from patrec_syntax.parsing.derivation import Derivation
from patrec_syntax.parsing.engine import Engine
from patrec_syntax.parsing.events import CLOSE, INSERT, READ, TAIL, by_event
from patrec_syntax.parsing.failure import Failure
from patrec_syntax.strings.deterministic.kernel import ACCEPTED, REJECTED
from patrec_syntax.strings.deterministic.table import ShiftReducer
from patrec_syntax.strings.earley.chart import Found, best_in_chart, fill
from patrec_syntax.strings.earley.records import (
    EDGES,
    NODES,
    Input,
)
from patrec_syntax.strings.earley.tables import GainingCycle, Tables, build_tables
from patrec_syntax.strings.network import END, build_network
from patrec_syntax.strings.plain import PlainArcs, PlainDerivation

if TYPE_CHECKING:
    from patrec_syntax.grammar import Grammar
    from patrec_syntax.strings.best import BestFinder

_TABLES_KEPT = 8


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
    if isinstance(x, bytes | dict | set) or not isinstance(x, Iterable) or getattr(x, "ndim", 1) != 1:
        raise InputError(f"cannot parse {type(x).__name__}: give text, a list of symbols or a Lattice")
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
        state = vars(self).copy()
        state.pop("shift_reducer", None)
        state.pop("_finder", None)
        return state | {"_tables": state.get("_tables", {}).copy()}

    def refuse_gaining_cycles(self) -> None:
        self.tables(None)

    def prepare(
        self, x: str | Iterable[object] | Lattice, edits: Edits | None, budget: int | None = None
    ) -> Arcs:
        return (None if edits or self.grammar.closed else self._plain(x)) or self.arcs_of(x, edits)

    def arcs_of(self, x: str | Iterable[object] | Lattice, edits: Edits | None) -> Arcs:
        lattice = self.cutter.lattice(x) if isinstance(x, str) else as_lattice(x)
        arcs = arcs_for(lattice, edits, self._indices, self.cutter.skips)
        return arcs.rotations() if self.grammar.closed else arcs

    def tables(self, edits: Edits | None) -> Tables:
        """Raises `GrammarError` if a cycle that consumes no input gains weight."""
        costs = self.insertion_costs(edits)
        if costs not in self._tables:
            if len(self._tables) == _TABLES_KEPT:
                self._tables = {}
            try:
                with collector_paused():
                    self._tables[costs] = build_tables(self.network, costs)
            except GainingCycle as cycle:
                raise self._gaining(cycle.rule, by_inserting=bool(costs)) from None
        return self._tables[costs]

    def derivation(self, arcs: Arcs, logp: float, events: Array) -> Derivation:
        kind = PlainDerivation if type(arcs) is PlainArcs else Derivation
        return kind(logp, events, arcs, self.cover.rules, self.primitives)

    def best(self, arcs: Arcs) -> Derivation | None:
        if type(arcs) is PlainArcs:
            found = self.best_of_string(arcs.terminals)
        elif arcs.has_one_reading:
            found = best_in_chart(self.tables(None), self.kernel_input(arcs))
        else:
            found = self._finder.best(self.kernel_input(arcs), arcs.edits)
        return found and self.derivation(arcs, *found)

    def best_of_string(self, terminals: Array) -> Found | None:
        """Arc `a` is taken to read `terminals[a]`."""
        outcome, logp, events = self.shift_reducer.parse(terminals)
        if outcome in (ACCEPTED, REJECTED):
            return (logp, events) if outcome == ACCEPTED else None
        nodes, read = np.arange(len(terminals) + 2, dtype=np.int32), np.append(terminals, np.int32(END))
        return best_in_chart(
            self.tables(None), Input(nodes[:-1], nodes[1:], read, np.zeros(len(read)), False, True)
        )

    def forest(self, arcs: Arcs) -> Forest:
        """All derivations. There must be one."""
        given = self.kernel_input(arcs)
        filled = fill(self.tables(arcs.edits), given, keep_edges=True)
        chart = filled.nodes
        edges = chart.edges[: chart.counts[EDGES]]
        head, left, right, tag = edges.T
        is_best = (chart.left[head] == left) & (chart.right[head] == right) & (chart.tag[head] == tag)
        insertions = -np.array(self.insertion_costs(arcs.edits))
        scores = {CLOSE: self._log_weights, TAIL: self._log_weights, READ: given.score, INSERT: insertions}
        best_score = chart.score[: chart.counts[NODES]]
        return Forest.of(filled.goal, edges, by_event(tag, scores, np.float64), is_best, best_score)

    def failure(self, arcs: Arcs) -> Failure:
        """The furthest that any derivation gets, and what it would need there."""
        tables, lattice = self.tables(arcs.edits), arcs.lattice
        if self.grammar.closed or arcs.edits:
            return Failure(
                "no repair is allowed that fits" if arcs.edits else "it fits from no starting point"
            )
        chart = fill(tables, self.kernel_input(arcs)._replace(look_ahead=False))
        labels = chart.nodes.label[: chart.nodes.counts[NODES]]
        first_node = chart.positions.first_node[: lattice.last + 2]
        items = ((labels >= tables.layout.symbols) & (labels < tables.layout.labels)).nonzero()[0]
        node = int(first_node.searchsorted(items[-1], "right")) - 1
        furthest = set(labels[items[items >= first_node[node]]].tolist())
        bits = reduce(or_, [tables.begins[label] for label in furthest], 0)
        if not bits:
            return Failure("the grammar derives no string at all")
        expected = [
            name for name, index in self._indices.items() if bits >> self.network.terminal_of[index] & 1
        ]
        return _failure_at(lattice, node, expected, could_end=bool(bits >> END & 1))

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


def _failure_at(lattice: Lattice, node: int, expected: list[str], could_end: bool) -> Failure:
    leaving = ((lattice.starts == node) & (lattice.labels != SKIP)).nonzero()[0].tolist()
    if not leaving:
        arriving = lattice.spans[lattice.ends == node, 1].tolist()
        end = arriving[0] if arriving else 0
        return Failure.at(end, end, None, expected, could_end)
    arc = max(leaving, key=lambda arc: (lattice.logps[arc], lattice.ends[arc]))
    start, end = lattice.spans[arc].tolist()
    return Failure.at(start, end, lattice.symbols_of([arc])[0], expected, could_end)
