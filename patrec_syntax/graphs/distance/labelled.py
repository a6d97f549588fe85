"""A networkx graph as the edit distance sees it: every node has a label, as every edge has."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from patrec_base import Array, InputError
from patrec_syntax.graphs.distance.layout import Layout, Shape, lay_out
from patrec_syntax.graphs.flat import flatten
from patrec_syntax.inputs.labels import Label

NODE = "node"
"""In tables of costs and in edits, the label of a node that has none."""


@dataclass(frozen=True)
class Labelled:
    """Its items are its nodes and then its edges, by networkx's names."""

    nodes: Sequence[Hashable]
    edges: Sequence[Any]
    node_labels: Sequence[Label]
    edge_labels: Sequence[Label]
    ends: Array
    is_directed: bool

    @classmethod
    def of(cls, graph: Any) -> "Labelled":
        if not hasattr(graph, "is_multigraph"):
            raise InputError(f"expected a networkx graph, and not {type(graph).__name__}")
        flat = flatten(graph)
        return cls.assembled(
            flat.nodes, zip(flat.labels, flat.ends, flat.keys, strict=True), flat.is_directed
        )

    @classmethod
    def assembled(
        cls, nodes: Sequence[Hashable], primitives: Iterable[tuple[Label, Any, Any]], is_directed: bool
    ) -> "Labelled":
        """Each primitive has its label, the numbers of its one or two nodes, and its name."""
        node_labels: list[Label] = [NODE] * len(nodes)
        edges = []
        for label, ends, key in primitives:
            if len(ends) == 1:
                node_labels[ends[0]] = label
            else:
                edges.append((label, ends, key))
        labels, pairs, keys = zip(*edges, strict=True) if edges else ((), (), ())
        return cls(nodes, keys, node_labels, labels, np.array(pairs, np.int64).reshape(-1, 2), is_directed)

    def place(self, item: int) -> tuple[Hashable, ...]:
        """The item's node, or its two ends."""
        return (
            (self.nodes[item],) if item < len(self.nodes) else tuple(self.edges[item - len(self.nodes)][:2])
        )


def laid_out(graphs: Sequence[Labelled], is_directed: bool) -> tuple[Layout, list[Label], list[Label]]:
    """The layout, and the label that each of its node symbols and edge symbols stands for."""

    def numbered(labels: Sequence[Label], numbers: dict[Label, int]) -> Array:
        return np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.int64)

    nodes: dict[Label, int] = {}
    edges: dict[Label, int] = {}
    shapes = [Shape(numbered(g.node_labels, nodes), numbered(g.edge_labels, edges), g.ends) for g in graphs]
    return lay_out(shapes, is_directed), list(nodes), list(edges)
