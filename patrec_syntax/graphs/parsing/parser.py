"""The parser of one graph grammar, as `Grammar.parse` sees it."""

import math
import warnings
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from patrec_base import Array, InputError
from patrec_syntax.budget import Budget, OutOfBudget
from patrec_syntax.forest.forest import Forest
from patrec_syntax.graphs.chart.host import form_of
from patrec_syntax.graphs.chart.potentials import Potentials, potentials_for
from patrec_syntax.graphs.chart.recognizer import Found, Recognizer
from patrec_syntax.graphs.flat import NAMES_OR_LABELS, flatten, names_settled
from patrec_syntax.graphs.generation.listing import expansions, is_finite
from patrec_syntax.graphs.parsing.arcs import GraphArcs
from patrec_syntax.graphs.parsing.reading import derivation_of
from patrec_syntax.graphs.parsing.repairs import Repair, Repairs
from patrec_syntax.graphs.productions import Production, productions_of
from patrec_syntax.graphs.text import read_graph
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.inputs.labels import lattice_of, likeliest
from patrec_syntax.parsing.arcs import Arcs, arcs_for
from patrec_syntax.parsing.derivation import Derivation
from patrec_syntax.parsing.engine import Engine
from patrec_syntax.parsing.events import READ, by_event
from patrec_syntax.parsing.failure import Failure, either
from patrec_syntax.trees.text import shown

_MOST_PROTOTYPES = 10_000
_NOT_BEST = (
    "a graph was accepted, but the search ended before a better derivation was ruled out, "
    "so its logp is only a lower bound; a larger budget may find the best"
)


class GraphParser(Engine):
    """Repairs under a finite grammar are left to another engine, which matches each of its graphs."""

    def refuse_gaining_cycles(self) -> None:
        if not is_finite(self._productions):
            self._potentials(None)

    def prepare(self, x: Any, edits: Edits | None, budget: int | None = None) -> Arcs:
        graph = flatten(read_graph(x) if isinstance(x, str) else self._names_settled(x))
        if edits and _reshapes(edits) and self._prototypes:
            return self._prototypes.prepare(graph, edits, budget)
        arcs = arcs_for(lattice_of(graph.labels), edits, self._indices, lambda _: False)
        return GraphArcs(**vars(arcs), graph=graph, budget=budget, names=list(self._indices))

    def best(self, arcs: Any) -> Derivation | None:
        if not isinstance(arcs, GraphArcs):
            return self._matcher.best(arcs)
        repair = self._best_repair(arcs, Budget(arcs.budget))
        if repair and not repair.found.is_best:
            warnings.warn(_NOT_BEST, stacklevel=4)
        return repair and derivation_of(arcs, repair, self.grammar.rules, self.primitives)

    def finds(self, graph: Any, budget: int) -> bool:
        """Whether so many steps suffice to find some derivation of a graph."""
        arcs: Any = self.prepare(graph, None)
        with suppress(OutOfBudget):
            return self._recognizer.derives(arcs.host(arcs.atoms(self._recognizer), Budget(budget)))
        return False

    def forest(self, arcs: Any) -> Forest:
        if not isinstance(arcs, GraphArcs):
            return self._matcher.forest(arcs)
        if arcs.edits and _reshapes(arcs.edits):
            raise InputError(
                "under a recursive graph grammar, only the best repair that inserts or deletes is found; "
                "to count, sum or rank, allow relabelling alone: Edits(insert=math.inf, delete=math.inf)"
            )
        try:
            return self._recognizer.forest(arcs.host(arcs.atoms(self._recognizer), Budget(arcs.budget)))
        except OutOfBudget as fault:
            raise OutOfBudget(f"the graph has too many derivations to count, sum or rank: {fault}") from None

    def derivation(self, arcs: Any, logp: float, events: Array) -> Derivation:
        if not isinstance(arcs, GraphArcs):
            return self._matcher.derivation(arcs, logp, events)
        found = Found(logp, self._recognizer.matches(events, arcs.starts), is_best=True)
        repair = Repair(found, arcs.atoms(self._recognizer), range(len(arcs.graph.nodes)))
        return derivation_of(arcs, repair, self.grammar.rules, self.primitives)

    def spelling(self, arcs: Any, tags: Array) -> Array:
        if not isinstance(arcs, GraphArcs):
            return self._matcher.spelling(arcs, tags)
        if self.parts_checked:
            return tags
        # The tokens are negative, because the order in which labels are read does not matter.
        reads = arcs.starts.astype(np.int64) * (len(self.primitives) + 1) + arcs.primitive
        return by_event(tags, {READ: -1 - np.unique(reads, return_inverse=True)[1]}, np.int32)

    def failure(self, arcs: Any) -> Failure:
        if not isinstance(arcs, GraphArcs):
            return self._matcher.failure(arcs)
        if arcs.edits:
            return Failure("no repair is allowed that fits")
        atoms, graph = arcs.atoms(self._recognizer), arcs.graph
        for (ends, readings, _), label in zip(atoms, map(likeliest, graph.labels), strict=True):
            if not readings:
                form, expected = form_of(ends), tuple(self._recognizer.primitives_on(ends))
                place = "-".join(str(graph.nodes[end]) for end in ends)
                wanted = (
                    f"expected {either(expected)}" if expected else f"no rule has a primitive on any {form}"
                )
                reason = f"unexpected {shown(label)} on the {form} {place}; {wanted}"
                return Failure(reason, found=label, expected=expected)
        return Failure(
            self._recognizer.reason(arcs.host(atoms, Budget(math.inf)), graph.nodes, self.grammar.rules)
        )

    @cached_property
    def _productions(self) -> list[Production]:
        return productions_of(self.grammar.rules, self.grammar.start)

    @cached_property
    def _recognizer(self) -> Recognizer:
        return Recognizer(self._productions, self._potentials(None))

    @cached_property
    def _prototypes(self) -> Engine | None:
        if is_finite(self._productions):
            from patrec_syntax.graphs.parsing.prototypes import PrototypeParser

            with suppress(OutOfBudget):
                listed = list(islice(expansions(self._productions, Budget()), _MOST_PROTOTYPES + 1))
                return PrototypeParser(self.grammar, listed) if len(listed) <= _MOST_PROTOTYPES else None
        return None

    @property
    def _matcher(self) -> Engine:
        assert self._prototypes
        return self._prototypes

    def _best_repair(self, arcs: GraphArcs, budget: Budget) -> Repair | None:
        if arcs.edits and _reshapes(arcs.edits):
            return Repairs(self._recognizer, arcs, arcs.edits, self._potentials(arcs.edits)).best(budget)
        atoms = arcs.atoms(self._recognizer)
        if not all(atom.readings for atom in atoms):
            return None
        found = self._recognizer.best(arcs.host(atoms, budget))
        return found and Repair(found, atoms, range(len(arcs.graph.nodes)))

    def _potentials(self, edits: Edits | None) -> Potentials:
        found = (
            potentials_for(self._productions, edits.insertion) if edits else potentials_for(self._productions)
        )
        if found is None:
            suspects = (one for one in self._productions if edits or not one.size)
            raise self._gaining(max(suspects, key=lambda one: one.logp).rule or 0, by_inserting=bool(edits))
        return found

    def _names_settled(self, graph: Any) -> Any:
        """What may be the nodes' names or their labels is taken for labels if the grammar labels any node."""
        if not getattr(graph, "graph", {}).get(NAMES_OR_LABELS):
            return graph
        return names_settled(graph, are_labels=bool(self._recognizer.primitives_on((0,))))


def _reshapes(edits: Edits) -> bool:
    """Whether anything may be inserted or deleted."""
    tables = (
        {None: 1.0, **costs} if isinstance(costs, Mapping) else {None: costs}
        for costs in (edits.insert, edits.delete)
    )
    return any(cost < math.inf for table in tables for cost in table.values())
