"""The parser of one graph grammar, as `Grammar.parse` sees it."""

import math
import warnings
from collections.abc import Mapping, Sequence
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
from patrec_syntax.graphs.derivation import GraphDerivation, Use, outline_of
from patrec_syntax.graphs.flat import flatten
from patrec_syntax.graphs.generation.listing import expansions, is_finite
from patrec_syntax.graphs.parsing.arcs import GraphArcs
from patrec_syntax.graphs.parsing.repairs import Repair, Repairs, can_have
from patrec_syntax.graphs.productions import Production, productions_of
from patrec_syntax.graphs.text import read_graph
from patrec_syntax.inputs.edits import Edit, Edits
from patrec_syntax.inputs.labels import lattice_of, likeliest
from patrec_syntax.inputs.lattice import SKIP
from patrec_syntax.parsing.arcs import Arcs, arcs_for
from patrec_syntax.parsing.derivation import Derivation
from patrec_syntax.parsing.engine import Engine
from patrec_syntax.parsing.events import CLOSE, OPEN, READ, by_event, event
from patrec_syntax.parsing.failure import Failure, either
from patrec_syntax.trees.text import shown

_MOST_PROTOTYPES = 10_000
_NOT_BEST = (
    "a graph was accepted, but the budget ended before a better derivation was ruled out, "
    "so its logp is only a lower bound; a larger budget may find the best"
)


class GraphParser(Engine):
    """Repairs under a finite grammar are left to another engine, which matches each of its graphs."""

    def refuse_gaining_cycles(self) -> None:
        if not is_finite(self._productions):
            self._potentials(None)

    def prepare(self, x: Any, edits: Edits | None, budget: int | None = None) -> Arcs:
        graph = flatten(read_graph(x) if isinstance(x, str) else x)
        if edits and _reshapes(edits) and self._prototypes:
            return self._prototypes.prepare(graph.source, edits, budget)
        arcs = arcs_for(lattice_of(graph.labels), edits, self._indices, lambda _: False)
        return GraphArcs(**vars(arcs), graph=graph, budget=budget, names=list(self._indices))

    def best(self, arcs: Any) -> Derivation | None:
        if not isinstance(arcs, GraphArcs):
            return self._matcher.best(arcs)
        repair = self._best_repair(arcs, Budget(arcs.budget))
        if repair and not repair.found.is_best:
            warnings.warn(_NOT_BEST, stacklevel=4)
        return repair and self._derivation(arcs, repair)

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
        return self._derivation(arcs, Repair(found, arcs.atoms(self._recognizer), []))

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
            if can_have(self._productions, len(arcs.graph.nodes), Budget(math.inf)):
                return Failure("no repair is allowed that fits")
            return Failure("no graph of the grammar has as many nodes, and a repair here cannot change those")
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
        return found and Repair(found, atoms, [])

    def _potentials(self, edits: Edits | None) -> Potentials:
        found = (
            potentials_for(self._productions, edits.insertion) if edits else potentials_for(self._productions)
        )
        if found is None:
            suspects = (one for one in self._productions if edits or not one.size)
            raise self._gaining(max(suspects, key=lambda one: one.logp).rule or 0, by_inserting=bool(edits))
        return found

    def _derivation(self, arcs: GraphArcs, repair: Repair) -> GraphDerivation:
        """The events name every node and arc, so that those of two derivations differ."""
        (logp, matches, is_best), atoms, deletions = repair
        uses, taken, inserted = [], list(deletions), []
        events = [event(READ, arc) for arc in deletions]
        for match in matches:
            production, nodes = match.production, [node for _, node in sorted(match.nodes.items())]
            events += [event(OPEN, node) for node in nodes]
            events.append(
                event(OPEN, len(production.parts))
                if production.rule is None
                else event(CLOSE, production.rule)
            )
            for part, (atom, reading) in sorted(match.readings.items()):
                if reading.arc is None:
                    inserted.append((atoms[atom].ends, str(production.parts[part].symbol), -reading.logp))
                else:
                    events.append(event(READ, reading.arc))
                    taken.append(reading.arc)
            positions = {part: atoms[atom].position for part, (atom, _) in match.readings.items()}
            uses.append(Use(production, [arcs.graph.nodes[node] for node in nodes], positions))
        corrections = self._corrections(arcs, sorted(taken), inserted) if arcs.edits else []
        shared = np.array(events, np.int32), arcs, self.grammar.rules, self.primitives
        return GraphDerivation(logp, *shared, arcs.graph, outline_of(uses), corrections, is_best)

    def _corrections(
        self, arcs: GraphArcs, taken: list[int], inserted: Sequence[tuple[tuple[int, ...], str, float]]
    ) -> list[Edit]:
        from patrec_syntax.graphs.distance.result import GraphEdit

        graph, edits = arcs.graph, list[Edit]()
        for arc in filter(arcs.is_edit, taken):
            position, (seen,) = int(arcs.starts[arc]), arcs.lattice.symbols_of([arcs.source[arc]])
            meant = None if arcs.primitive[arc] == SKIP else self.primitives[arcs.primitive[arc]]
            nodes = tuple(graph.nodes[end] for end in graph.ends[position])
            edits.append(
                GraphEdit(
                    "substitute" if meant else "delete", position, seen, meant, float(arcs.cost[arc]), nodes
                )
            )
        for ends, meant, cost in inserted:
            edits.append(
                GraphEdit(
                    "insert", len(graph.ends), None, meant, cost, tuple(graph.nodes[end] for end in ends)
                )
            )
        return edits


def _reshapes(edits: Edits) -> bool:
    """Whether anything may be inserted or deleted."""
    tables = (
        {None: 1.0, **costs} if isinstance(costs, Mapping) else {None: costs}
        for costs in (edits.insert, edits.delete)
    )
    return any(cost < math.inf for table in tables for cost in table.values())
