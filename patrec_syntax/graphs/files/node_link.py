"""Node-link JSON, as networkx and D3 write it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import networkx as nx

from patrec_base import read_text
from patrec_syntax.graphs.files.assembly import check_ends, reading, simplified

_FORM = "node-link JSON"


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
        edges = _edges_of(data)
        names = [_hashable(node.get("id", index)) for index, node in enumerate(data["nodes"])]
        check_ends(names, [_hashable(edge[end]) for edge in edges for end in ("source", "target")])
        # Read as a multigraph without keys, no edge can replace another.
        edges = [{name: value for name, value in edge.items() if name != "key"} for edge in edges]
        return simplified(nx.node_link_graph({**data, "edges": edges, "multigraph": True}, edges="edges"))


def _edges_of(data: Any) -> Any:
    """Raises ValueError for JSON of another layout, which must not pass for a graph without edges."""
    if not isinstance(data, dict) or not isinstance(data.get("nodes"), list):
        raise ValueError("a graph is an object with a list of `nodes`, and one of `links` or `edges`")
    lists = [name for name, value in data.items() if name != "nodes" and value and isinstance(value, list)]
    if lists and not data.keys() & {"links", "edges"}:
        raise ValueError(f"it has a list `{lists[0]}`, but none called `links` or `edges`")
    edges = data.get("links") or data.get("edges") or []
    if not all(isinstance(node, dict) for node in data["nodes"]):
        raise ValueError('each node must be an object, such as {"id": "a"}')
    if not all(isinstance(edge, dict) and edge.keys() >= {"source", "target"} for edge in edges):
        raise ValueError('each edge must be an object, such as {"source": "a", "target": "b"}')
    if data.get("directed") not in (True, False, None):
        raise ValueError(f"`directed` must be true or false, without quotes, and not {data['directed']!r}")
    return edges


def _hashable(name: Any) -> Any:
    return tuple(name) if isinstance(name, list) else name
