"""networkx graphs as the edit distance sees them: every node has a label, as every edge has."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

import numpy as np

from patrec_base import Array, InputError
from patrec_syntax.graphs.distance.layout import Layout, Shape, lay_out_joined
from patrec_syntax.graphs.files import as_graph
from patrec_syntax.graphs.flat import NODE, FlatGraph, flatten
from patrec_syntax.inputs.labels import Label

Attributes = Mapping[str, Any]


@dataclass(frozen=True)
class Labelled:
    """Its items are its nodes and then its edges, by networkx's names."""

    nodes: Sequence[Hashable]
    edges: Sequence[Any]
    node_labels: Sequence[Label]
    edge_labels: Sequence[Label]
    ends: Array
    is_directed: bool
    attributes: tuple[Sequence[Attributes], Sequence[Attributes]]
    """Of the nodes, and of the edges."""

    @classmethod
    def of(cls, graph: Any) -> "Labelled":
        flat = graph if isinstance(graph, FlatGraph) else flatten(as_graph(graph))
        nodes, edges = flat.source.nodes(data=True), flat.source.edges(data=True)
        attributes = [dict(data) for _, data in nodes], [dict(edge[2]) for edge in edges]
        primitives = zip(flat.labels, flat.ends, flat.keys, strict=True)
        return replace(
            cls.assembled(flat.nodes, primitives), is_directed=flat.is_directed, attributes=attributes
        )

    @classmethod
    def assembled(cls, nodes: Sequence[Hashable], primitives: Iterable[tuple[Label, Any, Any]]) -> "Labelled":
        """A directed graph. Each primitive has its label, the numbers of its nodes, and its name."""
        node_labels: list[Label] = [NODE] * len(nodes)
        edges = []
        for label, ends, key in primitives:
            if len(ends) == 1:
                node_labels[ends[0]] = label
            else:
                edges.append((label, ends, key))
        labels, pairs, keys = zip(*edges, strict=True) if edges else ((), (), ())
        ends = np.array(pairs, np.int64).reshape(-1, 2)
        return cls(nodes, keys, node_labels, labels, ends, True, ([{}] * len(nodes), [{}] * len(keys)))

    def place(self, item: int) -> tuple[Hashable, ...]:
        """The item's node, or its two ends."""
        edge = item - len(self.nodes)
        return (self.nodes[item],) if edge < 0 else tuple(self.edges[edge][:2])


class GraphSet:
    """Graphs laid out once, to be compared with many others. It does not follow later changes to them."""

    def __init__(self, graphs: Iterable[Any]) -> None:
        if isinstance(graphs, str) or hasattr(graphs, "is_multigraph") or not isinstance(graphs, Iterable):
            raise InputError(f"expected a list of graphs to compare with, and not {type(graphs).__name__}")
        self.graphs = [graph if isinstance(graph, Labelled) else Labelled.of(graph) for graph in graphs]
        if len({graph.is_directed for graph in self.graphs}) > 1:
            raise InputError("the graphs to compare with must be all directed or all undirected")
        self.is_directed = all(graph.is_directed for graph in self.graphs)
        nodes = _numbered(label for graph in self.graphs for label in graph.node_labels)
        edges = _numbered(label for graph in self.graphs for label in graph.edge_labels)
        self.labels = nodes[0], edges[0]
        """The distinct ones, for nodes and for edges."""
        self.symbols = nodes[1], edges[1]
        """For each node of all the graphs, and for each edge: its place in `labels`."""
        self._layouts: dict[tuple[bool, bool], Layout] = {}
        self._values: dict[tuple[str, int], Array] = {}

    def layout(self, is_directed: bool, apart: bool) -> Layout:
        """If `apart`, each node and each edge is a symbol of its own."""
        if (is_directed, apart) not in self._layouts:
            starts = (
                np.array([0, *accumulate(len(graph.nodes) for graph in self.graphs)]),
                np.array([0, *accumulate(len(graph.edges) for graph in self.graphs)]),
            )
            nodes, edges = (np.arange(len(symbols)) if apart else symbols for symbols in self.symbols)
            ends = np.concatenate([np.zeros((0, 2), np.int64), *(graph.ends for graph in self.graphs)])
            self._layouts[is_directed, apart] = lay_out_joined(
                Shape(nodes, edges, ends), *starts, is_directed
            )
        return self._layouts[is_directed, apart]

    def values(self, name: str, side: int) -> Array:
        """An attribute of the nodes (0) or the edges (1): a column an item, with NaN where it is missing.

        There is one row for a number, one for each component of a vector, and none if no item has it.
        """
        if (name, side) not in self._values:
            found = [data.get(name) for graph in self.graphs for data in graph.attributes[side]]
            self._values[name, side] = _table(name, found)
        return self._values[name, side]


def _table(name: str, found: list[Any]) -> Array:
    given = [value for value in found if value is not None]
    if not given:
        return np.zeros((0, len(found)))
    try:
        numbers = np.atleast_2d(np.array(given, float).T)
    except (TypeError, ValueError, OverflowError):
        numbers = None
    if numbers is None or numbers.ndim > 2 or np.isinf(numbers).any():
        raise InputError(f"the attribute `{name}` must hold finite numbers, or vectors of one length")
    if len(given) == len(found):
        return numbers
    table = np.full((len(numbers), len(found)), np.nan)
    table[:, [value is not None for value in found]] = numbers
    return table


def _numbered(labels: Iterable[Label]) -> tuple[list[Label], Array]:
    numbers: dict[Label, int] = {}
    symbols = np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.int64)
    return list(numbers), symbols
