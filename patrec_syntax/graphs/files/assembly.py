"""What every format ends in: a check of the nodes and edges, and the choice of a networkx class."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import networkx as nx

from patrec_base import InputError

Attributes = Mapping[str, Any]


def assemble(
    nodes: Iterable[tuple[Hashable, Attributes]],
    edges: Iterable[tuple[Hashable, Hashable, Attributes]],
    is_directed: bool,
    attributes: Attributes,
) -> nx.Graph:
    """A multigraph only if there are parallel edges. Text loses its padding."""
    nodes, edges = list(nodes), list(edges)
    check_ends([name for name, _ in nodes], [end for edge in edges for end in edge[:2]])
    pairs = {edge[:2] if is_directed else frozenset(edge[:2]) for edge in edges}
    simple, multiple = (nx.DiGraph, nx.MultiDiGraph) if is_directed else (nx.Graph, nx.MultiGraph)
    graph = simple() if len(pairs) == len(edges) else multiple()
    graph.graph.update(attributes)
    graph.add_nodes_from((name, _unpadded(data)) for name, data in nodes)
    graph.add_edges_from((source, target, _unpadded(data)) for source, target, data in edges)
    return graph


def simplified(graph: nx.Graph) -> nx.Graph:
    """What one of networkx's readers gave, as `assemble` would have built it."""
    return assemble(graph.nodes(data=True), graph.edges(data=True), graph.is_directed(), graph.graph)


def check_ends(names: Iterable[Hashable], ends: Iterable[Hashable]) -> None:
    """networkx would silently merge nodes of one name, and invent a node for a misspelt end."""
    counts = Counter(names)
    for name, count in counts.items():
        if name is None or count > 1:
            raise ValueError("a node has no id" if name is None else f"{count} nodes have the id {name!r}")
    for end in ends:
        if end not in counts:
            raise ValueError(f"an edge ends at {end!r}, which is not a node")


def one_direction(directions: Iterable[bool], default: bool) -> bool:
    """Whether a graph is directed, from whether each of its edges is."""
    found = set(directions)
    if len(found) > 1:
        raise ValueError("it mixes directed and undirected edges, which no networkx graph can hold")
    return found.pop() if found else default


@contextmanager
def reading(name: object, form: str) -> Iterator[None]:
    """Turn whatever a damaged file makes a reader raise into an InputError that names the file."""
    try:
        yield
    except InputError:
        raise
    except (nx.NetworkXError, ValueError, LookupError, TypeError, AttributeError) as error:
        problem = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
        raise InputError(f"cannot read {name} as {form}: {problem}") from None


def _unpadded(data: Attributes) -> dict[str, Any]:
    return {
        name: (value.strip() or value) if isinstance(value, str) else value for name, value in data.items()
    }
