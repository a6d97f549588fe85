"""The searches of one grammar: for the best derivation of a graph, for all, and for why there is none."""

import math
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from patrec_base import Array, collector_paused
from patrec_syntax.budget import OutOfBudget
from patrec_syntax.digraphs import close
from patrec_syntax.forest.forest import Forest
from patrec_syntax.graphs.chart.canonical import as_written, canonical
from patrec_syntax.graphs.chart.host import Host, Reading, form_of
from patrec_syntax.graphs.chart.moves import Goal, Moves
from patrec_syntax.graphs.chart.pieces import members
from patrec_syntax.graphs.chart.potentials import Potentials, evenly_weighted
from patrec_syntax.graphs.chart.program import Choose, Read, Step, calls_of
from patrec_syntax.graphs.chart.replay import Match, replay
from patrec_syntax.graphs.chart.screening import listed, objection
from patrec_syntax.graphs.chart.search import ALL, ANY, BEST, Chart
from patrec_syntax.graphs.chart.skeleton import is_series_parallel
from patrec_syntax.graphs.chart.tables import Tables
from patrec_syntax.graphs.productions import Production
from patrec_syntax.graphs.text import item_text
from patrec_syntax.parsing.events import CLOSE, KIND_BITS, KIND_MASK, OPEN, READ, event
from patrec_syntax.rules.rule import Rule


class Found(NamedTuple):
    logp: float
    matches: list[Match]
    is_best: bool


class Recognizer:
    """Each search raises `OutOfBudget` when the budget of its `Host` is spent."""

    def __init__(self, productions: Sequence[Production], potentials: Potentials) -> None:
        self.productions = productions
        self.potentials = potentials
        self._slacks = {production: potentials.slack(production) for production in productions}
        self._is_series_parallel = is_series_parallel(productions)
        self._primitives: dict[str, dict[str, None]] = {"node": {}, "edge": {}, "loop": {}}
        for symbol, nodes in (part for production in productions for part in production.parts):
            if isinstance(symbol, str):
                self._primitives[form_of(nodes)][symbol] = None

    def primitives_on(self, ends: tuple[int, ...]) -> Collection[str]:
        """Those that the grammar has on a node, on an edge or on a loop, whichever this is."""
        return self._primitives[form_of(ends)]

    def best(self, host: Host) -> Found | None:
        """Any derivation decides the verdict. Only if it has slack is there a second search, for the best."""
        if (chart := self._first(host)) is None:
            return None
        is_best = chart.slack[0] < BEST
        if not is_best:
            is_certain = all(sum(map(len, atom.readings.values())) == 1 for atom in host.atoms)
            moves = Moves(self._ordered, self._slacks, host)
            with suppress(OutOfBudget):
                chart, is_best = Chart(moves, BEST, chart.failed, self._even if is_certain else ()), True
        choices = chart.best_choices()
        return Found(chart.scores[0], replay(self._ordered.steps, lambda _: next(choices)), is_best)

    def derives(self, host: Host) -> bool:
        return self._first(host) is not None

    def forest(self, host: Host) -> Forest:
        """A rule's edge is tagged `CLOSE` and a primitive's `READ`. `OPEN` tells any other choice."""
        chart = Chart(Moves(self._plain, self._slacks, host), ALL)
        rows, logps, is_best = [], [], []
        for index, (head, tails, logp, choice) in enumerate(chart.edges):
            if all(chart.scores[tail] > -math.inf for tail in tails):
                rows.append(
                    (head, *[*tails, -1, -1][:2], _tag(self._plain.steps[chart.goals[head][0]], choice))
                )
                logps.append(logp)
                is_best.append(chart.best_edge[head] == index)
        return Forest.of(
            0, np.array(rows, np.int32), np.array(logps), np.array(is_best), np.array(chart.scores)
        )

    def matches(self, tags: Array, atom_of: Array) -> list[Match]:
        """The derivation with these tags of the forest. `atom_of` gives the atom of each arc."""
        remaining = tags.tolist()

        def choice_for(step: Step) -> Any:
            tag = remaining.pop()
            index = tag >> KIND_BITS
            if isinstance(step, Choose) and tag & KIND_MASK == CLOSE:
                return [one.origin[0].rule for one, _ in step.options].index(index)
            return (int(atom_of[index]), Reading(0.0, 0.0, index)) if isinstance(step, Read) else index

        return replay(self._plain.steps, choice_for)

    def reason(self, host: Host, names: Sequence[object], rules: Sequence[Rule]) -> str:
        """Why a graph has no derivation."""
        if plain := objection(self._ordered, self._is_series_parallel, host, names):
            return plain
        heads = {}
        for index, step in enumerate(self._ordered.steps):
            if (
                isinstance(step, Choose)
                and step.options
                and (rule := step.options[0][0].origin[0].rule) is not None
            ):
                heads[index] = rules[rule].head
        goal = Chart(Moves(self._ordered, self._slacks, host), ANY).furthest(heads)
        if goal is None or not goal[1]:
            return f"no rule for {heads[goal[0]] if goal else 'the start'} finds nodes that it can begin with"
        wanted = item_text(heads[goal[0]], (names[node] for node in goal[1]))
        return (
            f"no derivation covers the graph; the furthest needs {wanted} to be {_region(goal, host, names)}"
        )

    def _first(self, host: Host) -> Chart | None:
        """A chart with some derivation, if there is one."""
        if objection(self._ordered, self._is_series_parallel, host, range(host.node_count)):
            return None
        # Nothing marks the terminals of an undirected graph, and each start rule could try every pair.
        for is_hasty in (True, False) if host.terminals and not host.is_directed else (False,):
            chart = Chart(Moves(self._ordered, self._slacks, host, is_hasty), ANY)
            if chart.scores[0] > -math.inf:
                return chart
        return None

    @cached_property
    def _ordered(self) -> Tables:
        with collector_paused():
            return Tables(canonical(self.productions))

    @cached_property
    def _even(self) -> set[int]:
        """The steps under evenly weighted nonterminals."""
        steps, heads = self._ordered.steps, evenly_weighted(self.productions)
        seeds = [
            int(isinstance(step, Choose) and any(one.head in heads for one, _ in step.options))
            for step in steps
        ]
        reached = close(seeds, [[call.step for call in calls_of(step)] for step in steps])
        return {index for index, is_reached in enumerate(reached) if is_reached}

    @cached_property
    def _plain(self) -> Tables:
        with collector_paused():
            return Tables(as_written(self.productions))


def _tag(step: Step, choice: Any) -> int:
    if isinstance(step, Read):
        return event(READ, choice[1].arc)
    if isinstance(step, Choose) and (rule := step.options[choice][0].origin[0].rule) is not None:
        return event(CLOSE, rule)
    return 0 if choice is None else event(OPEN, choice)


def _region(goal: Goal, host: Host, names: Sequence[object]) -> str:
    atoms = [host.atoms[piece] for piece in goal[2] if piece < len(host.atoms)]
    parts = [item_text(next(iter(atom.readings)), (names[end] for end in atom.ends)) for atom in atoms]
    if inside := [names[node] for piece in goal[2] for node in members(host.pieces.inside[piece])]:
        return " and ".join(
            [
                *[listed(parts)] * bool(parts),
                f"the part with the node{'s' * (len(inside) > 1)} {listed(inside)}",
            ]
        )
    return listed(parts) or "nothing"
