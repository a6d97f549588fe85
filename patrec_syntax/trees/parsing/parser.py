"""The parser of a weighted regular tree grammar."""

import math
import threading
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from patrec_base import Array, collector_paused, limits
from patrec_syntax.forest.forest import Forest
from patrec_syntax.forest.scoring import Gaining, best_tags, scored
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.inputs.trees import as_tree
from patrec_syntax.parsing.arcs import read_as
from patrec_syntax.parsing.engine import Engine
from patrec_syntax.parsing.events import ASCEND, CLOSE, INSERT, KIND_BITS, KIND_MASK, READ, by_event, event
from patrec_syntax.parsing.failure import Failure
from patrec_syntax.trees.parsing.arcs import TreeArcs, tree_arcs
from patrec_syntax.trees.parsing.automaton import State, TreeAutomaton
from patrec_syntax.trees.parsing.best import BestChart, chain_order
from patrec_syntax.trees.parsing.chart import EMPTY, Chart
from patrec_syntax.trees.parsing.derivation import TreeDerivation
from patrec_syntax.trees.parsing.failure import first_fault
from patrec_syntax.trees.parsing.repair import RepairChart

_growing = threading.Lock()
"""An automaton grows as it is run."""


class TreeParser(Engine):
    """Fills a `Chart` with bare edges, and then scores those that lead to the goal."""

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_machine"}

    def refuse_gaining_cycles(self) -> None:
        rules = self.grammar.rules
        chains = self._machine[0].chains
        if any(rules[rule].weight > 1 for heads in chains.values() for rule in heads.values()):
            chart, derived, goal = Chart(self._machine[0]), dict[str, int](), dict[None, int]()
            for name in chains:
                chart.add(derived, name, EMPTY, -1, 0)
            chart.chain(derived)
            for node in derived.values():
                chart.add(goal, None, node, -1, 0)
            self._scored(chart, goal[None], {})

    def prepare(self, x: object, edits: Edits | None, budget: int | None = None) -> TreeArcs:
        return tree_arcs(as_tree(x), edits, self._meant if edits else {}, self._spelled)

    def best(self, arcs: TreeArcs) -> TreeDerivation | None:
        forest = (self._unrepaired(arcs) or self._forest(arcs, True)) if arcs.edits else self._best_only(arcs)
        if forest is None:
            return None
        return self.derivation(arcs, float(forest.best_score[forest.goal]), best_tags(forest))

    def forest(self, arcs: TreeArcs) -> Forest:
        forest = self._forest(arcs, repairs=bool(arcs.edits))
        assert forest is not None
        return forest

    def derivation(self, arcs: TreeArcs, logp: float, events: Array) -> TreeDerivation:
        return TreeDerivation(logp, events, arcs, self.grammar.rules, arcs.names)

    def spelling(self, arcs: TreeArcs, tags: Array) -> Array:
        tokens = {READ: arcs.primitive + 1, INSERT: np.arange(len(arcs.names)) + 1}
        return by_event(tags, tokens | {ASCEND: np.array([len(arcs.names) + 1])}, np.int32)

    def failure(self, arcs: TreeArcs) -> Failure:
        if arcs.edits:
            return Failure("no repair is allowed that fits")
        with _growing, collector_paused():
            automaton, start = self._machine
            return first_fault(automaton, arcs.tree, arcs.choices(False), start)

    @cached_property
    def _machine(self) -> tuple[TreeAutomaton, State]:
        with collector_paused():
            automaton = TreeAutomaton(self.grammar.rules)
        return automaton, automaton.expecting(self.grammar.start)

    @cached_property
    def _meant(self) -> dict[str, int]:
        """The labels that a repair may put in, by index."""
        from patrec_syntax.trees.strings import stand_ins

        names = [
            *self.grammar.primitives,
            *(labels[0] for labels in stand_ins(self.grammar).values() if labels),
        ]
        return {name: index for index, name in enumerate(dict.fromkeys(names))}

    def _spelled(self, labels: Sequence[str]) -> Sequence[str]:
        if "".join(labels).isascii():
            return labels
        known = zip(labels, read_as(labels, self._indices, lambda _: False), strict=False)
        return [label if index < 0 else self.primitives[index] for label, index in known]

    def _unrepaired(self, arcs: TreeArcs) -> Forest | None:
        """The forest without edits, if no repair can beat its best. Repairs visit the whole grammar."""
        if self._log_weights.max() > 0 or arcs.lattice.logps.max() > 0:
            return None
        forest = self._best_only(arcs)
        cheapest = np.concatenate([arcs.cost[~arcs.is_unedited], arcs.insertions]).min(initial=math.inf)
        return forest if forest and forest.best_score[forest.goal] >= -cheapest else None

    @cached_property
    def _chain_order(self) -> dict[str, int] | None:
        with _growing:
            return chain_order(self._machine[0].chains)

    def _small_machine(self) -> tuple[TreeAutomaton, State]:
        if self._machine[0].size > limits.states // 2:
            del self._machine  # An endless stream of new labels must not fill the memory.
        return self._machine

    def _best_only(self, arcs: TreeArcs) -> Forest | None:
        """Without repairs. A cycle of chain rules can be scored only once the forest is whole."""
        if (order := self._chain_order) is None:
            return self._forest(arcs, repairs=False)
        with _growing, collector_paused():
            automaton, start = self._small_machine()
            chart = BestChart(
                automaton, order, self._log_weights, arcs.lattice.logps[arcs.source] - arcs.cost
            )
            goal = chart.fill(arcs.tree, arcs.choices(False), start)
        return None if goal is None else chart.forest(goal)

    def _forest(self, arcs: TreeArcs, repairs: bool) -> Forest | None:
        with _growing, collector_paused():
            automaton, start = self._small_machine()
            chart = Chart(automaton)
            if repairs:
                allowed = (arcs.insertions < math.inf).nonzero()[0].tolist()
                insertions = {arcs.names[index]: [event(INSERT, index)] for index in allowed}
                chart = RepairChart(automaton, insertions, arcs.deletions())
            goal = chart.fill(arcs.tree, arcs.choices(repairs), start)
        scores = {READ: arcs.lattice.logps[arcs.source] - arcs.cost, INSERT: -arcs.insertions}
        return None if goal is None else self._scored(chart, goal, scores)

    def _scored(self, chart: Chart, goal: int, scores: dict[int, Array]) -> Forest | None:
        weights = by_event(chart.edges[:, 3], scores | {CLOSE: self._log_weights}, np.float64)
        try:
            return scored(goal, chart.edges, weights, chart.size)
        except Gaining as cycle:
            rules = cycle.tags[cycle.tags & KIND_MASK == CLOSE] >> KIND_BITS
            rules = rules if len(rules) else np.arange(len(self.grammar.rules))
            raise self._gaining(int(rules[self._log_weights[rules].argmax()]), bool(scores)) from None
