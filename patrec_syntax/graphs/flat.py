"""A networkx graph of any class as it is parsed: numbered nodes, and what must be covered or edited."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from numbers import Real
from typing import Any

from patrec_base import InputError
from patrec_syntax.inputs.edits import Edit
from patrec_syntax.inputs.labels import Label, as_label

EDGE = "edge"
"""The primitive of an edge that has no label."""
NODE = "node"
"""In tables of costs and in edits, the label of a node that has none."""
NAMES_OR_LABELS = "names_or_labels"
"""A graph's attribute, where its file does not tell which of the two its nodes have: a list of them."""


@dataclass(frozen=True, eq=False)
class FlatGraph:
    """The positions of a graph are its node labels and then its edges, each in networkx's order."""

    source: Any
    nodes: tuple[Hashable, ...]
    ends: tuple[tuple[int, ...], ...]
    """For each position, the numbers of its nodes: one for a node label, and two for an edge."""
    labels: tuple[Label, ...]
    keys: tuple[Hashable, ...]
    """For each position, what networkx calls it: a node, `(u, v)`, or in a multigraph `(u, v, key)`."""

    @property
    def is_directed(self) -> bool:
        return bool(self.source.is_directed())


@dataclass(frozen=True)
class GraphEdit(Edit):
    """`position` counts the nodes, then the edges of the input, or for an insertion of the other graph."""

    nodes: tuple[Hashable, ...] = ()
    """The node, or the two ends of the edge, in that graph."""

    def __str__(self) -> str:
        where = ("node " if len(self.nodes) == 1 else "edge ") + "-".join(map(str, self.nodes))
        if self.seen == self.meant:
            return f"change the attributes of {where}"
        return super().__str__().removesuffix(str(self.position)) + where


def flatten(graph: Any) -> FlatGraph:
    """Raises `InputError` for anything but a networkx graph with usable labels."""
    if not hasattr(graph, "is_multigraph"):
        raise InputError(f"a graph grammar parses a networkx graph or its text, not {type(graph).__name__}")
    number = {node: index for index, node in enumerate(graph)}
    found: list[tuple[tuple[int, ...], Label, Hashable]] = [
        ((number[node],), as_label(label), node)
        for node, label in graph.nodes(data="label")
        if is_given(label)
    ]
    for edge in graph.edges(data="label", **({"keys": True} if graph.is_multigraph() else {})):
        label = as_label(edge[-1]) if is_given(edge[-1]) else EDGE
        found.append(((number[edge[0]], number[edge[1]]), label, edge[:-1]))
    ends, labels, keys = zip(*found, strict=True) if found else ((), (), ())
    return FlatGraph(graph, tuple(number), ends, labels, keys)


def assemble(
    nodes: Iterable[Hashable], primitives: Iterable[tuple[str, tuple[Hashable, ...]]], directed: bool = True
) -> Any:
    """A networkx multigraph of these nodes, and of primitives that are each on one node or two."""
    import networkx as nx

    graph = nx.MultiDiGraph() if directed else nx.MultiGraph()
    graph.add_nodes_from(nodes)
    for label, ends in primitives:
        if len(ends) == 1:
            graph.add_node(*ends, label=label)
        else:
            graph.add_edge(*ends, label=label)
    return graph


def names_settled(graph: Any, are_labels: bool) -> Any:
    """The graph with its `NAMES_OR_LABELS` as the one or the other, unless its nodes were changed since."""
    import networkx as nx

    texts, numbers = graph.graph[NAMES_OR_LABELS], list(range(len(graph)))
    labels = [label for _, label in graph.nodes(data="label")]
    if are_labels and list(graph) == texts and not any(labels):
        graph = nx.convert_node_labels_to_integers(graph, label_attribute="label")
    elif not are_labels and list(graph) == numbers and labels == texts:
        graph = nx.relabel_nodes(graph, dict(enumerate(texts)))
        for data in graph.nodes.values():
            del data["label"]
    return graph


def new_names(nodes: Iterable[Hashable]) -> Iterator[str]:
    """For the nodes that a repair inserts beside these."""
    taken = set(nodes)
    return (name for number in count(1) if (name := f"new{number}") not in taken)


def is_given(label: object) -> bool:
    """Files that give one node a label often give the others an empty one, and tables give them NaN."""
    if isinstance(label, str):
        return bool(label)
    return label is not None and not (isinstance(label, Real) and label != label)
