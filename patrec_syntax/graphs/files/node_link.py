"""Node-link JSON, as networkx and D3 write it.

networkx's reader takes D3's links by place for links to further nodes, and merges nodes of one id.
"""

import json
from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import Any

import networkx as nx

from patrec_base import read_text
from patrec_syntax.graphs.files.assembly import Edge, graph_of, reading, truth

_FORM = "node-link JSON"
_ENDS = "source", "target"


def read_json(path: Path) -> Iterator[nx.Graph]:
    """One graph, or a list of them."""
    with reading(path, _FORM):
        data = json.loads(read_text(path))
    for item in data if isinstance(data, list) else [data]:
        yield from_node_link(item, path)


def read_json_lines(path: Path) -> Iterator[nx.Graph]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            with reading(place := f"{path}, line {number},", _FORM):
                yield from_node_link(json.loads(line), place)


def from_node_link(data: Any, name: object = "the data") -> nx.Graph:
    """The graph in an object with `nodes`, and `links` or `edges`. `name` is for the error.

    >>> list(from_node_link({"nodes": [{}, {}], "links": [{"source": 0, "target": 1}]}).edges)
    [(0, 1)]
    """
    with reading(name, _FORM):
        data = {key.lower(): value for key, value in data.items()} if isinstance(data, dict) else {}
        nodes, edges = _lists(data)
        is_directed = truth("directed", data.get("directed") or False)
        names = [_name(node.pop("id", index)) for index, node in enumerate(nodes)]
        # D3 up to version 3 gives a node by its place in the list.
        by_place = dict[Hashable, Hashable](
            enumerate(names) if all(isinstance(one, str) for one in names) else ()
        )
        links = []
        for edge in edges:
            source, target = (by_place.get(end := _name(edge.pop(key)), end) for key in _ENDS)
            edge.pop("key", None)
            links.append(Edge(source, target, truth("directed", edge.pop("directed", is_directed)), edge))
        own = data["graph"] if isinstance(data.get("graph"), dict) else {}
        return graph_of(list(zip(names, nodes, strict=True)), links, is_directed, own)


def _lists(data: dict[str, Any]) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """Copies of the nodes and the edges. JSON of another layout must not pass for a graph without edges."""
    nodes, edges = data.get("nodes"), data.get("links") or data.get("edges") or []
    if (
        not isinstance(nodes, list)
        or not isinstance(edges, list)
        or (data.get("links") and data.get("edges"))
    ):
        raise ValueError("a graph is an object with a list of `nodes`, and one of `links` or `edges`")
    lists = [name for name, value in data.items() if name != "nodes" and value and isinstance(value, list)]
    if lists and not data.keys() & {"links", "edges"}:
        raise ValueError(f"it has a list `{lists[0]}`, but none called `links` or `edges`")
    if not all(isinstance(node, dict) for node in nodes):
        raise ValueError('each node must be an object, such as {"id": "a"}')
    if not all(isinstance(edge, dict) and edge.keys() >= set(_ENDS) for edge in edges):
        raise ValueError('each edge must be an object, such as {"source": "a", "target": "b"}')
    return list(map(dict, nodes)), list(map(dict, edges))


def _name(value: Any) -> Hashable:
    """networkx writes a tuple as a list."""
    if isinstance(value, dict):
        raise ValueError(f"a node's id is text or a number, and not {value!r:.60}")
    return tuple(map(_name, value)) if isinstance(value, list) else value
