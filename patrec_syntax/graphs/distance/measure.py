"""The distance from one graph to another, or to each of many."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from patrec_base import Array, InputError
from patrec_syntax.bounds import Budget
from patrec_syntax.graphs.distance.comparison import Comparison
from patrec_syntax.graphs.distance.labelled import Labelled, laid_out
from patrec_syntax.graphs.distance.layout import Layout
from patrec_syntax.graphs.distance.pricing import Reading, price
from patrec_syntax.graphs.distance.result import GraphDistance, GraphEdit
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.inputs.labels import Label


def graph_distance(a: Any, b: Any, edits: Edits | None = None, budget: float | None = None) -> GraphDistance:
    """The cheapest way to turn one networkx graph into another, or past the budget an upper bound on it.

    The `label` attributes are compared. In tables of costs, a missing label is "node" or "edge". Those of
    `a` may be dicts of probabilities. Direction counts if both graphs are directed.

    Args:
        edits: by default, each edit of a node or an edge costs 1.
        budget: the steps that the search may take. 0 asks only for the quick bound.

    >>> import networkx as nx
    >>> graph_distance(nx.path_graph(3), nx.cycle_graph(4))
    <GraphDistance 3>
    """
    return graph_distances(a, [b], edits, budget)[0]


def graph_distances(
    graph: Any, others: "Iterable[Any] | GraphSet", edits: Edits | None = None, budget: float | None = None
) -> "Distances":
    """`graph_distance` to each of the others. They share the budget, which goes to the nearest first."""
    if not isinstance(edits, Edits | None):
        raise InputError(f"`edits` is an Edits, such as Edits(insert=2), and not {edits!r}")
    others = others if isinstance(others, GraphSet) else GraphSet(others)
    distances, steps = Distances(Labelled.of(graph), others, edits or Edits()), Budget(budget)
    if steps.steps:
        for index in distances.costs.argsort(kind="stable").tolist():
            distances.comparison.improve(index, steps)
    return distances


class GraphSet:
    """Graphs laid out once, to be compared with many others. It does not follow later changes to them."""

    def __init__(self, graphs: Iterable[Any]) -> None:
        self.graphs = [graph if isinstance(graph, Labelled) else Labelled.of(graph) for graph in graphs]
        if len({graph.is_directed for graph in self.graphs}) > 1:
            raise InputError("the graphs to compare with must be all directed or all undirected")
        self.is_directed = all(graph.is_directed for graph in self.graphs)
        self._layouts: dict[bool, tuple[Layout, list[Label], list[Label]]] = {}

    def laid_out(self, is_directed: bool) -> tuple[Layout, list[Label], list[Label]]:
        if is_directed not in self._layouts:
            self._layouts[is_directed] = laid_out(self.graphs, is_directed)
        return self._layouts[is_directed]


class Distances(Sequence[GraphDistance]):
    """A list whose items are built when they are asked for."""

    def __init__(self, graph: Labelled, others: GraphSet, edits: Edits) -> None:
        is_directed = graph.is_directed and others.is_directed
        a, seen_nodes, seen_edges = laid_out([graph], is_directed)
        b, nodes, edges = others.laid_out(is_directed)
        node_prices, node_readings = price(seen_nodes, nodes, edits)
        edge_prices, edge_readings = price(seen_edges, edges, edits)
        self.comparison = Comparison(a, b, node_prices, edge_prices)
        self.readings: list[Reading] = [node_readings[symbol] for symbol in a.node_symbol]
        """For each node and then each edge of the graph."""
        self.readings += [edge_readings[symbol] for symbol in a.edge_symbol]
        self._graph, self._others, self._edits = graph, others.graphs, edits

    @property
    def costs(self) -> Array:
        """The cost of every item."""
        return self.comparison.costs

    @cached_property
    def symbols(self) -> Array:
        """For each other graph, and each of `readings`: the symbol that it is read as, or -1 if deleted."""
        found, b = self.comparison, self.comparison.b
        sides = (
            (found.node_images, b.node_start, b.node_symbol),
            (found.edge_images, b.edge_start, b.edge_symbol),
        )
        return np.hstack(
            [
                np.append(symbols, -1)[np.where(images < 0, -1, images + start[:-1, None])]
                for images, start, symbols in sides
            ]
        )

    def __len__(self) -> int:
        return len(self._others)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[place] for place in range(len(self))[index]]
        other, found = self._others[index], self.comparison
        edges = found.edge_images[index]
        images = (
            found.node_images[index].tolist() + np.where(edges < 0, -1, edges + len(other.nodes)).tolist()
        )
        cost, edits = float(found.costs[index]), list(self._edits_to(other, images, self.symbols[index]))
        return GraphDistance(cost, found.lower_bound(index), edits, images, self._graph, other)

    def _edits_to(self, other: Labelled, images: list[int], symbols: Array) -> Iterator[GraphEdit]:
        labels = [str(label) for label in (*other.node_labels, *other.edge_labels)]
        for item, (reading, image, symbol) in enumerate(zip(self.readings, images, symbols, strict=True)):
            seen, meant = reading.names[reading.choice[symbol]], None if image < 0 else labels[image]
            if seen != meant:
                cost, place = float(reading.cost[symbol]), self._graph.place(item)
                yield GraphEdit("substitute" if meant else "delete", item, seen, meant, cost, place)
        for item in sorted(set(range(len(labels))) - set(images)):
            yield GraphEdit(
                "insert", item, None, labels[item], self._edits.insertion(labels[item]), other.place(item)
            )
