"""From networkx graphs and `Edits` to the shapes and tables of costs that a comparison takes."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from patrec_base import Array, InputError
from patrec_syntax.graphs.distance.comparison import Prices, check_size
from patrec_syntax.graphs.distance.layout import Layout, Shape, lay_out
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.inputs.labels import Label, as_label

_DIGITS = 12
"""Kept of a probability's logarithm, so that rounding cannot break a tie between equal costs."""


@dataclass(frozen=True)
class Labelled:
    """A graph's nodes and edges in networkx's order, by networkx's names."""

    nodes: Sequence[Hashable]
    edges: Sequence[tuple[Hashable, ...]]
    node_labels: Sequence[Label]
    edge_labels: Sequence[Label]
    ends: Array
    is_directed: bool


def labelled(graph: Any) -> Labelled:
    if not hasattr(graph, "is_multigraph"):
        raise InputError(f"expected a networkx graph, and not {type(graph).__name__}")
    index = {node: number for number, node in enumerate(graph)}
    edges = list(graph.edges)
    return Labelled(
        list(index),
        edges,
        [_label(label, "node") for _, label in graph.nodes(data="label")],
        [_label(label, "edge") for *_, label in graph.edges(data="label")],
        np.array([(index[edge[0]], index[edge[1]]) for edge in edges], np.int64).reshape(-1, 2),
        graph.is_directed(),
    )


def laid_out(graphs: Sequence[Labelled], is_directed: bool) -> tuple[Layout, list[Label], list[Label]]:
    """The layout, and the label that each of its node symbols and edge symbols stands for."""

    def numbered(labels: Sequence[Label], numbers: dict[Label, int]) -> Array:
        return np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.int64)

    nodes: dict[Label, int] = {}
    edges: dict[Label, int] = {}
    shapes = [Shape(numbered(g.node_labels, nodes), numbered(g.edge_labels, edges), g.ends) for g in graphs]
    return lay_out(shapes, is_directed), list(nodes), list(edges)


def prices(seen: Sequence[Label], meant: Sequence[Label], edits: Edits) -> Prices:
    """An uncertain label is read as whichever of its choices is cheapest, edit and improbability together."""
    check_size(len(seen), len(meant))
    columns = {name: column for column, name in enumerate(meant) if isinstance(name, str)}
    if len(columns) < len(meant):
        raise InputError("only the first graph may have uncertain labels")
    substitute, delete = np.empty((len(seen), len(meant))), np.empty(len(seen))
    table = edits.substitute if isinstance(edits.substitute, Mapping) else {}
    paired = {key[0] for key in table if isinstance(key, tuple)}
    for row, label in enumerate(seen):
        names, shares = zip(*choices(label), strict=True)
        doubts = np.round(0.0 - np.log(shares), _DIGITS)
        delete[row] = (doubts + [edits.deletion(name) for name in names]).min()
        if paired.intersection(names):
            substitute[row] = (doubts[:, None] + edits.substitutions(names, columns)).min(axis=0)
            continue
        # Each choice costs the same for every symbol but itself, so a square table would be wasted.
        substitute[row] = (doubts + edits.substitutions(names, {"": 0})[:, 0]).min()
        known = [place for place, name in enumerate(names) if name in columns]
        np.minimum.at(substitute[row], [columns[names[place]] for place in known], doubts[known])
    return Prices(substitute, delete, np.array([edits.insertion(name) for name in columns], float))


def choices(label: Label) -> tuple[tuple[str, float], ...]:
    return ((label, 1.0),) if isinstance(label, str) else label


def _label(value: object, default: str) -> Label:
    return default if value is None or (isinstance(value, str) and not value) else as_label(value)
