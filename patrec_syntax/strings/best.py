"""The best derivation of a lattice or of a repair, with as little of a chart as will do.

A finite automaton that approximates the grammar from above finds its best string in linear time. If the
grammar derives that string at the same score, nothing can beat it. That is so under a regular grammar, and
under a nested one once the automaton follows the nesting deep enough. Failing that, the automaton's scores
tell the chart which nodes are not worth making. Every way is exact.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from patrec_base import Array, collector_paused
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.parsing.events import INSERT, KIND_BITS, READ, with_reads
from patrec_syntax.regular.approximation import Approximation, Outline
from patrec_syntax.regular.viterbi import NOTHING, Walker
from patrec_syntax.strings.earley.chart import NO_BOUND, FilledChart, Found, charts_within, fill
from patrec_syntax.strings.earley.records import Bound, Input

if TYPE_CHECKING:
    from patrec_syntax.strings.parser import Parser

_ROOMS = 200, 800, 3200
"""For ever deeper approximations, in states of the network."""
_ROOM_A_NODE, _ROOM_A_STATE = 16, 4
"""More room is no use to an input this short and a network this small."""
_SMALL_NETWORK = 1000
_SPARSE = 8
"""A lattice is sparse if its nodes offer less than one terminal in so many."""
_WALKERS_KEPT = 32
_ROUNDING = 1e-11


class BestFinder:
    def __init__(self, parser: "Parser") -> None:
        self._parser, self._network = parser, parser.network
        self._is_regular = parser.cover.chomsky_type == 3
        self._never_gains = all(rule.weight <= 1 for rule in parser.cover.rules)
        self._approximations: dict[int, Approximation] = {}
        self._walkers: dict[tuple[int, bool, tuple[float, ...]], Walker | None] = {}

    def best(self, arcs: Input, edits: Edits | None) -> Found | None:
        if not self._never_gains:
            self._parser.tables(edits)  # Refuses a cycle of insertions that gains.
        ceiling, (costs, inserted) = math.inf, self._insertions(edits)
        pays = edits is not None or self._automata_pay(arcs)
        for walker in self._ever_deeper(arcs, costs) if pays else ():
            ways = walker.run(arcs)
            ceiling = ways.score.item(0, walker.moves.start)
            if ceiling == -math.inf:
                return None
            found = self._derived(arcs, walker.path(arcs, ways), costs, inserted)
            if found and found[0] >= ceiling - _ROUNDING * (1 + abs(ceiling)):
                return found
            del ways  # The next table is larger still.
        for _, chart in self._charts(arcs, edits, ceiling, keep_edges=False):
            if chart.goal >= 0:
                return chart.best()
            del chart
        return None

    def charts_near(
        self, arcs: Input, edits: Edits | None, best: float
    ) -> Iterator[tuple[float, FilledChart]]:
        """Ever larger charts with all their edges, each with the floor of its derivations."""
        return self._charts(arcs, edits, best, keep_edges=True)

    def _charts(
        self, arcs: Input, edits: Edits | None, ceiling: float, keep_edges: bool
    ) -> Iterator[tuple[float, FilledChart]]:
        tables = self._parser.tables(edits)
        bound = self._bound(arcs, self._insertions(edits)[0]) if ceiling < math.inf else None
        if bound or (self._never_gains and not self._is_regular):
            return charts_within(tables, arcs, self._never_gains, ceiling, bound or NO_BOUND, keep_edges)
        return iter([(-math.inf, fill(tables, arcs, keep_edges=keep_edges))])

    def _automata_pay(self, arcs: Input) -> bool:
        """An automaton tries every move at every node, and the chart only those that the input leads to."""
        is_dense = _SPARSE * len(arcs.end) > arcs.end.item(-1) * self._network.terminals
        return bool(arcs.score.any()) and (is_dense or len(self._network.owner) < _SMALL_NETWORK)

    def _ever_deeper(self, arcs: Input, costs: tuple[float, ...]) -> Iterator[Walker]:
        size = len(self._network.owner)
        most = max(_ROOM_A_NODE * arcs.end.item(-1), _ROOMS[0], _ROOM_A_STATE * size)
        rooms = [] if self._is_regular else [room for room in _ROOMS if size < room <= most]
        tried = False
        for room in rooms:
            if not (walker := self._walker(arcs, room, costs)):
                break
            tried = True
            yield walker
        if not tried and (walker := self._walker(arcs, 0, costs)):
            yield walker

    def _walker(
        self, arcs: Input, room: int, costs: tuple[float, ...], mirrored: bool = False
    ) -> Walker | None:
        """None if it has no best paths, or if it would take too much room or work."""
        key = room, mirrored, costs
        if (walker := self._walkers.get(key)) is None and key not in self._walkers:
            if len(self._walkers) == _WALKERS_KEPT:
                self._walkers = {}
            moves = self._approximation(room).moves
            walker = self._walkers[key] = Walker.of(moves.mirrored() if mirrored else moves, costs)
        return walker if walker and walker.can_afford(arcs) else None

    def _approximation(self, room: int) -> Approximation:
        if room not in self._approximations:
            with collector_paused():
                self._approximations[room] = Approximation(self._outline, room)
        return self._approximations[room]

    @cached_property
    def _outline(self) -> Outline:
        return Outline(self._network, self._parser.tables(None).layout)

    @cached_property
    def _places(self) -> tuple[Array, Array, Array]:
        return self._approximation(0).places()

    def _insertions(self, edits: Edits | None) -> tuple[tuple[float, ...], list[int]]:
        """For each terminal, the least cost of inserting it, and the first primitive that costs no more."""
        if edits is None:
            return (), []
        costs, primitives = [math.inf] * self._network.terminals, [0] * self._network.terminals
        for primitive, cost in enumerate(self._parser.insertion_costs(edits)):
            if cost < costs[terminal := self._network.terminal_of[primitive]]:
                costs[terminal], primitives[terminal] = cost, primitive
        return tuple(costs), primitives

    def _derived(
        self, arcs: Input, steps: Array, costs: tuple[float, ...], inserted: list[int]
    ) -> Found | None:
        """The best derivation of the string that an automaton's path spells."""
        missing = (steps < 0).nonzero()[0]
        taken = steps[steps >= 0] if len(missing) else steps
        terminals, score = arcs.terminal.take(steps, mode="clip"), float(arcs.score[taken].sum())
        tags = steps << KIND_BITS | READ
        if len(missing):
            terminals[missing] = lacking = ~steps[missing]
            tags[missing] = np.array(inserted)[lacking] << KIND_BITS | INSERT
            score -= float(np.array(costs)[lacking].sum())
        spells = terminals != NOTHING
        if not (found := self._parser.best_of_string(terminals[spells][:-1])):
            return None
        return score + found[0], with_reads(found[1], tags, spells)

    def _bound(self, arcs: Input, costs: tuple[float, ...]) -> Bound | None:
        onwards, backwards = self._walker(arcs, 0, costs), self._walker(arcs, 0, costs, mirrored=True)
        if onwards is None or backwards is None:
            return None
        order, last = np.argsort(-arcs.end, kind="stable"), arcs.end[-1]
        mirrored = arcs._replace(
            start=last - arcs.end[order],
            end=last - arcs.start[order],
            terminal=arcs.terminal[order],
            score=arcs.score[order],
        )
        behind = backwards.run(mirrored).score[::-1].copy()
        return Bound(behind, onwards.run(arcs).score, *self._places, -math.inf)
