"""An edit distance, with the correspondence and the edits behind it."""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from patrec_base import Array
from patrec_syntax.graphs.distance.labelled import Labelled, choices
from patrec_syntax.inputs.edits import Edit, Edits
from patrec_syntax.inputs.labels import Label


@dataclass(frozen=True)
class GraphEdit(Edit):
    """`position` counts the input's nodes and then its edges. What is inserted is counted in the other graph."""

    nodes: tuple[Hashable, ...] = ()
    """The node, or the two ends of the edge: the other graph's for an insertion, and else the input's."""

    def __str__(self) -> str:
        where = "node " if len(self.nodes) == 1 else "edge "
        return super().__str__().removesuffix(str(self.position)) + where + "-".join(map(str, self.nodes))


@dataclass(frozen=True, eq=False, repr=False)
class GraphDistance:
    """What `graph_distance` returns. `float()` of it is its cost."""

    cost: float
    """Of the edits, and of any uncertain labels. It is the distance if `is_exact`, and else an upper bound."""
    lower_bound: float
    images: Array
    """For each node and then each edge of the first graph: its place in the second, counted so, or -1."""
    _first: Labelled = field(repr=False)
    _second: Labelled = field(repr=False)
    _costs: Edits = field(repr=False)

    def __float__(self) -> float:
        return self.cost

    def __str__(self) -> str:
        if self.is_exact:
            return f"{self.cost:g}"
        return f"{self.cost:g} (an upper bound: the distance is at least {self.lower_bound:g})"

    def __repr__(self) -> str:
        return f"<GraphDistance {self}>"

    @property
    def is_exact(self) -> bool:
        return self.lower_bound == self.cost

    @cached_property
    def nodes(self) -> dict[Hashable, Hashable]:
        """The node of the second graph that each node of the first becomes. Deleted ones are left out."""
        pairs = zip(self._first.nodes, self.images.tolist(), strict=False)
        return {node: self._second.nodes[image] for node, image in pairs if image >= 0}

    @cached_property
    def edges(self) -> dict[Any, Any]:
        """The same for edges, which are named as `graph.edges` names them."""
        pairs = zip(self._first.edges, self.images[len(self._first.nodes) :].tolist(), strict=True)
        return {edge: self._second.edges[at - len(self._second.nodes)] for edge, at in pairs if at >= 0}

    @cached_property
    def edits(self) -> list[GraphEdit]:
        """What turns the first graph into the second: substitutions and deletions, and then insertions."""
        meant = [(str(label), nodes) for label, nodes in _items(self._second)]
        images, edits = self.images.tolist(), []
        for position, ((label, nodes), image) in enumerate(zip(_items(self._first), images, strict=True)):
            name = None if image < 0 else meant[image][0]
            seen, cost = self._cheapest(label, name)
            if seen != name:
                edits.append(GraphEdit("substitute" if name else "delete", position, seen, name, cost, nodes))
        for position in sorted(set(range(len(meant))) - set(images)):
            name, nodes = meant[position]
            edits.append(GraphEdit("insert", position, None, name, self._costs.insertion(name), nodes))
        return edits

    def _cheapest(self, label: Label, meant: str | None) -> tuple[str, float]:
        """The choice of an uncertain label that is read, and the cost of editing it."""
        names = [name for name, _ in choices(label)]
        if meant is None:
            costs: Sequence[float] = [self._costs.deletion(name) for name in names]
        else:
            costs = self._costs.substitutions(names, {meant: 0})[:, 0].tolist()
        totals = [cost - math.log(share) for cost, (_, share) in zip(costs, choices(label), strict=True)]
        best = totals.index(min(totals))
        return names[best], costs[best]


def _items(graph: Labelled) -> Iterator[tuple[Label, tuple[Hashable, ...]]]:
    yield from zip(graph.node_labels, zip(graph.nodes), strict=True)
    yield from zip(graph.edge_labels, (edge[:2] for edge in graph.edges), strict=True)
