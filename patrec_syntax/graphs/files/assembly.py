"""What every format ends in: a check of the nodes and edges, and the choice of a networkx class."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import networkx as nx

from patrec_base import InputError

Attributes = Mapping[str, Any]

_LABELS = "label", "edge label"
"""In any letter case. The second is Gephi's."""


class Edge(NamedTuple):
    source: Hashable
    target: Hashable
    is_directed: bool
    attributes: Attributes


def graph_of(
    nodes: Sequence[tuple[Hashable, Attributes]],
    edges: Sequence[Edge],
    is_directed: bool,
    attributes: Attributes,
) -> nx.Graph:
    """A multigraph only if there are parallel edges. `is_directed` decides where there is no edge at all."""
    _check_ends(Counter(name for name, _ in nodes), edges)
    is_directed, *others = {edge.is_directed for edge in edges} or {is_directed}
    if others:
        raise ValueError("it mixes directed and undirected edges, which no networkx graph can hold")
    pairs = {edge[:2] if is_directed else frozenset(edge[:2]) for edge in edges}
    simple, multiple = (nx.DiGraph, nx.MultiDiGraph) if is_directed else (nx.Graph, nx.MultiGraph)
    graph = simple() if len(pairs) == len(edges) else multiple()
    graph.graph.update(attributes)
    graph.add_nodes_from((name, _tidied(data)) for name, data in nodes)
    graph.add_edges_from((source, target, _tidied(data)) for source, target, _, data in edges)
    return graph


def chosen(name: str, value: object, choices: Mapping[str, bool]) -> bool:
    """What the value of a setting means, in any letter case."""
    if (word := str(value).strip().lower()) not in choices:
        raise ValueError(f"`{name}` is {value!r:.40}, and not one of {', '.join(choices)}")
    return choices[word]


def truth(name: str, value: object) -> bool:
    return chosen(name, value, {"true": True, "false": False, "1": True, "0": False})


@contextmanager
def reading(name: object, form: str) -> Iterator[None]:
    """A reader says what is wrong by a ValueError, and what is missing by a KeyError. This names the file."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, KeyError) as error:
        problem = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
        raise InputError(f"cannot read {name} as {form}: {problem!s:.300}") from None


def _check_ends(counts: Counter[Hashable], edges: Sequence[Edge]) -> None:
    """networkx would silently merge nodes of one name, and invent a node for a misspelt end."""
    for name, count in counts.items():
        if name is None or count > 1:
            raise ValueError("a node has no id" if name is None else f"{count} nodes have the id {name!r}")
    for end in (end for edge in edges for end in edge[:2]):
        if end not in counts:
            raise ValueError(f"an edge ends at {end!r}, which is not a node")


def _tidied(data: Attributes) -> dict[str, Any]:
    """Text loses its padding, and the label gets the name by which parsers know it."""
    has_label, tidied = "label" in data, {}
    for name, value in data.items():
        is_label = not has_label and name.lower() in _LABELS
        tidied["label" if is_label else name] = (value.strip() or value) if isinstance(value, str) else value
    return tidied
