"""Error-correcting parsing under a finite graph grammar: each graph that it derives is a prototype.

A prototype has one derivation here, by its cheapest correction. So the best parse is the nearest prototype,
`count` is the number of prototypes within reach, and `total` sums over them.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

from patrec_base import Array
from patrec_syntax.budget import OutOfBudget
from patrec_syntax.forest.forest import Forest
from patrec_syntax.graphs.derivation import Applied, Covered, GraphDerivation, Outline
from patrec_syntax.graphs.distance import GraphDistance, GraphSet, graph_distances
from patrec_syntax.graphs.distance.labelled import Labelled
from patrec_syntax.graphs.distance.measure import Distances
from patrec_syntax.graphs.flat import FlatGraph, GraphEdit, new_names
from patrec_syntax.graphs.generation.listing import Expansion
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.inputs.labels import lattice_of
from patrec_syntax.inputs.lattice import SKIP
from patrec_syntax.parsing.arcs import Arcs, read_as
from patrec_syntax.parsing.engine import Engine
from patrec_syntax.parsing.events import CLOSE, KIND_BITS, KIND_MASK, NOTHING, READ, event
from patrec_syntax.parsing.failure import Failure

if TYPE_CHECKING:
    from patrec_syntax.grammar import Grammar


@dataclass(frozen=True)
class MatchedArcs(Arcs):
    """One arc for each way in which some prototype reads a position."""

    graph: FlatGraph
    items: list[int]
    """For each position, its place among all the graph's nodes and then its edges."""
    distances: Distances
    taken: Array
    """Shape (prototypes, positions): the arcs."""


@dataclass(frozen=True, eq=False, repr=False)
class Correction(GraphDerivation):
    distance: GraphDistance = field(kw_only=True)
    """From the input to the prototype, whose nodes are numbered in the order that its rules name them."""


class PrototypeParser(Engine):
    """A derivation's first event does nothing, and its index is one more than its prototype's."""

    def __init__(self, grammar: "Grammar", expansions: Iterable[Expansion]) -> None:
        super().__init__(grammar)
        self._expansions = [one for one in expansions if one.is_graph]
        self._prototypes = GraphSet(map(_prototype, self._expansions))
        self._logps = np.array([one.logp for one in self._expansions])

    def refuse_gaining_cycles(self) -> None:
        """A finite grammar has no cycles."""

    def prepare(self, x: Any, edits: Edits | None, budget: int | None = None) -> MatchedArcs:
        graph: FlatGraph = x
        distances = graph_distances(graph, self._prototypes, edits, budget)
        lattice, edge_items = lattice_of(graph.labels), count(len(graph.nodes))
        items = [ends[0] if len(ends) == 1 else next(edge_items) for ends in graph.ends]
        names = self._prototypes.labels
        meant = [np.array([*(self._indices.get(str(name), SKIP) for name in side), SKIP]) for side in names]
        first_arcs = lattice.starts.searchsorted(np.arange(len(items)))
        taken, parts, total = np.zeros((len(distances), len(items)), np.int64), [np.zeros((3, 0))], 0
        for position, item in enumerate(items):
            symbols, inverse = np.unique(distances.symbols[:, item], return_inverse=True)
            _, choice, cost = distances.readings[item]
            primitives = meant[item >= len(graph.nodes)][symbols]
            parts.append(np.array([first_arcs[position] + choice[symbols], primitives, cost[symbols]]))
            taken[:, position], total = total + inverse, total + len(symbols)
        source, primitive, cost = np.hstack(parts)
        source, known = source.astype(int), read_as(lattice.alphabet, self._indices, lambda _: False)
        arcs = source, primitive.astype(np.int32), cost, lattice.starts[source], lattice.ends[source]
        return MatchedArcs(lattice, edits, known, *arcs, lattice.last, graph, items, distances, taken)

    def best(self, arcs: MatchedArcs) -> Correction | None:
        scores = self._logps - arcs.distances.costs
        if np.isfinite(scores).any():
            return self.derivation(arcs, float(scores.max()), self._events(arcs, int(scores.argmax())))
        if self._best_possible(arcs) > -np.inf:
            raise OutOfBudget("the search used up its budget before it found edits that are allowed")
        return None

    def forest(self, arcs: MatchedArcs) -> Forest:
        """Each prototype is a chain of edges, one an event, that ends at the goal."""
        scores = self._logps - arcs.distances.costs
        (reached,) = np.isfinite(scores).nonzero()
        chains = [self._events(arcs, index) for index in reached.tolist()]
        tags, lengths = np.concatenate(chains), [len(chain) for chain in chains]
        is_first, is_last = tags & KIND_MASK == NOTHING, np.roll(tags & KIND_MASK == NOTHING, -1)
        goal, chain_score = (
            int(is_last.nonzero()[0][scores[reached].argmax()]),
            scores[reached].repeat(lengths),
        )
        nodes = np.arange(len(tags))
        edges = [
            np.where(is_last, goal, nodes),
            np.where(is_first, -1, nodes - 1),
            np.full(len(tags), -1),
            tags,
        ]
        weights, is_best = np.where(is_first, chain_score, 0.0), ~is_last | (nodes == goal)
        return Forest.of(goal, np.array(edges, np.int32).T, weights, is_best, chain_score)

    def derivation(self, arcs: MatchedArcs, logp: float, events: Array) -> Correction:
        index = int(events[0] >> KIND_BITS) - 1
        distance: GraphDistance = arcs.distances[index]
        names = _names(distance)
        outline = _laid_on(self._expansions[index].outline, names, distance, arcs.items)
        positions = {item: position for position, item in enumerate(arcs.items)}
        edits = [_placed(edit, names, positions) for edit in distance.edits]
        is_best = (
            distance.is_exact and self._best_possible(arcs) <= (self._logps - arcs.distances.costs).max()
        )
        shared = logp, events, arcs, self.grammar.rules, self.primitives
        return Correction(*shared, arcs.graph, outline, edits, bool(is_best), distance=distance)

    def failure(self, arcs: MatchedArcs) -> Failure:
        return Failure("the edits that are allowed turn it into none of the grammar's graphs")

    def spelling(self, arcs: MatchedArcs, tags: Array) -> Array:
        return np.where(tags & KIND_MASK == NOTHING, tags >> KIND_BITS, 0).astype(np.int32)

    def _best_possible(self, arcs: MatchedArcs) -> float:
        bounds = [arcs.distances.comparison.lower_bound(index) for index in range(len(self._logps))]
        return float((self._logps - bounds).max(initial=-np.inf))

    def _events(self, arcs: MatchedArcs, index: int) -> Array:
        closes = [
            event(CLOSE, one.rule) for one in self._expansions[index].outline if isinstance(one, Applied)
        ]
        reads = [event(READ, arc) for arc in arcs.taken[index].tolist()]
        return np.array([event(NOTHING, index + 1), *reads, *closes], np.int32)


def _prototype(expansion: Expansion) -> Labelled:
    covered = ((symbol, nodes, nodes) for symbol, nodes in expansion.primitives)
    return Labelled.assembled(range(expansion.node_count), covered)


def _names(distance: GraphDistance) -> dict[Hashable, Hashable]:
    """For each node of the prototype: the input's node, or a new name for one that is inserted."""
    names: dict[Hashable, Hashable] = {image: node for node, image in distance.nodes.items()}
    fresh = new_names(distance.first.nodes)
    return {node: names[node] if node in names else next(fresh) for node in distance.second.nodes}


def _laid_on(
    outline: Outline, names: dict[Hashable, Hashable], distance: GraphDistance, items: Sequence[int]
) -> Outline:
    """The prototype's derivation, on the input's nodes and positions."""
    positions: dict[Any, int] = {distance.images[item]: position for position, item in enumerate(items)}
    edge_items, laid = count(len(names)), list[Applied | Covered]()
    for one in outline:
        if isinstance(one, Applied):
            laid.append(one._replace(nodes={name: names[node] for name, node in one.nodes.items()}))
        else:
            position = positions.get(one.nodes[0] if len(one.nodes) == 1 else next(edge_items))
            laid.append(one._replace(nodes=tuple(names[node] for node in one.nodes), position=position))
    return laid


def _placed(edit: GraphEdit, names: dict[Hashable, Hashable], positions: dict[int, int]) -> GraphEdit:
    """In the terms of a parse, where what has no position lies after the last."""
    if edit.kind == "insert":
        return replace(edit, position=len(positions), nodes=tuple(names[node] for node in edit.nodes))
    return replace(edit, position=positions.get(edit.position, len(positions)))
