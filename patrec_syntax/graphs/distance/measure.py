"""The distance from one graph to another, or to each of many."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from patrec_base import Array, InputError
from patrec_syntax.budget import Budget
from patrec_syntax.graphs.distance.comparison import Comparison
from patrec_syntax.graphs.distance.labelled import GraphSet, Labelled
from patrec_syntax.graphs.distance.pricing import Reading, points_of, price, separation, with_measurements
from patrec_syntax.graphs.distance.result import GraphDistance
from patrec_syntax.graphs.flat import GraphEdit
from patrec_syntax.inputs.edits import Edits

Scales = Mapping[str, float]


def graph_distance(
    a: Any, b: Any, edits: Edits | None = None, budget: float | None = None, scales: Scales | None = None
) -> GraphDistance:
    """The cheapest way to turn one graph into another, or past the budget an upper bound on it.

    A graph is of any networkx class, the path of a graph file, or text such as `R(a b) C(a)`.
    The `label` attributes are compared. In tables of costs, a missing label is "node" or "edge". Those of
    `a` may be dicts of probabilities. Direction counts if both graphs are directed.

    Args:
        edits: by default, each edit of a node or an edge costs 1.
        budget: the steps that the search may take. 0 asks only for the quick bound.
        scales: a factor for each attribute that counts, which holds numbers or vectors. Matching two nodes,
            or two edges, then also costs the Euclidean distance between the attributes that both have.

    >>> import networkx as nx
    >>> graph_distance(nx.path_graph(3), nx.cycle_graph(4))
    <GraphDistance 3>
    """
    found: GraphDistance = graph_distances(a, [b], edits, budget, scales)[0]
    return found


def graph_distances(
    graph: Any,
    others: Iterable[Any] | GraphSet,
    edits: Edits | None = None,
    budget: float | None = None,
    scales: Scales | None = None,
) -> "Distances":
    """`graph_distance` to each of the others. They share the budget, which goes to the nearest first."""
    if not isinstance(edits, Edits | None):
        raise InputError(f"`edits` is an Edits, such as Edits(insert=2), and not {edits!r}")
    others = others if isinstance(others, GraphSet) else GraphSet(others)
    distances, steps = Distances(GraphSet([graph]), others, edits or Edits(), scales or {}), Budget(budget)
    if steps.steps:
        for index in distances.costs.argsort(kind="stable").tolist():
            distances.comparison.improve(index, steps)
    return distances


class Distances(Sequence[GraphDistance]):
    """A list whose items are built when they are asked for."""

    def __init__(self, one: GraphSet, others: GraphSet, edits: Edits, scales: Scales) -> None:
        is_directed = one.is_directed and others.is_directed
        prices, self.readings = [], list[Reading]()
        """For each node and then each edge of the one graph."""
        for seen, meant, own in zip(one.labels, others.labels, one.symbols, strict=True):
            table, readings = price(seen, meant, edits)
            prices.append(table)
            self.readings += [readings[symbol] for symbol in own]
        self._points = points_of(one, others, scales)
        if scales:
            prices = list(map(with_measurements, prices, one.symbols, others.symbols, self._points))
        a, b = (side.layout(is_directed, apart=bool(scales)) for side in (one, others))
        self.comparison = Comparison(a, b, *prices)
        self._one, self._others, self._edits = one, others, edits

    @property
    def costs(self) -> Array:
        """The cost of every item."""
        return self.comparison.costs

    @cached_property
    def symbols(self) -> Array:
        """For each other graph, and each of `readings`: the symbol that it is read as, or -1 if deleted."""
        pairs = zip(self._others.symbols, self._images, strict=True)
        return np.hstack([np.append(symbols, -1)[images] for symbols, images in pairs])

    def __len__(self) -> int:
        return len(self._others.graphs)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[place] for place in range(len(self))[index]]
        other, found = self._others.graphs[index], self.comparison
        edges = np.where(found.edge_images[index] < 0, -1, found.edge_images[index] + len(other.nodes))
        images = found.node_images[index].tolist() + edges.tolist()
        cost, edits = float(found.costs[index]), list(self._edits_to(index, other, images))
        return GraphDistance(cost, found.lower_bound(index), edits, images, self._one.graphs[0], other)

    @cached_property
    def _images(self) -> list[Array]:
        """For nodes and for edges, counted through all the others."""
        found = self.comparison
        sides = (found.node_images, found.b.node_start), (found.edge_images, found.b.edge_start)
        return [np.where(images < 0, -1, images + start[:-1, None]) for images, start in sides]

    def _edits_to(self, index: int, other: Labelled, images: list[int]) -> Iterator[GraphEdit]:
        labels = [str(label) for label in (*other.node_labels, *other.edge_labels)]
        items = zip(self.readings, images, self.symbols[index], self._shifts(index), strict=True)
        for item, (reading, image, symbol, shift) in enumerate(items):
            seen, meant = reading.names[reading.choice[symbol]], None if image < 0 else labels[image]
            if seen != meant or shift:
                cost, place = float(reading.cost[symbol] + shift), self._one.graphs[0].place(item)
                yield GraphEdit("substitute" if meant else "delete", item, seen, meant, cost, place)
        for item in sorted(set(range(len(labels))) - set(images)):
            cost = self._edits.insertion(labels[item])
            yield GraphEdit("insert", item, None, labels[item], cost, other.place(item))

    def _shifts(self, index: int) -> Iterator[float]:
        """For each of `readings`, what the numeric attributes add to its cost."""
        for (ours, theirs), images in zip(self._points, self._images, strict=True):
            shifts, is_kept = np.zeros(ours.shape[1]), images[index] >= 0
            shifts[is_kept] = separation(ours[:, is_kept], theirs[:, images[index][is_kept]])
            yield from shifts.tolist()
