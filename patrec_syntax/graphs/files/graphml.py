"""GraphML, with the labels and places of yEd.

networkx's reader expands entities, drops keys' defaults and most nested graphs, and merges edges of one id.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import networkx as nx

from patrec_base.markup import children, name_of
from patrec_syntax.graphs.files.assembly import Edge, graph_of, reading, truth
from patrec_syntax.graphs.files.elements import direction, members, root_of, typed

_MODE = "edgedefault"


def read_graphml(path: Path) -> Iterator[nx.Graph]:
    """Keys' defaults are filled in, nested graphs are flattened, and ports and edges' ids are dropped."""
    with reading(path, "GraphML"):
        root = root_of(path, "graphml")
        graphs = children(root, "graph")
        keys = _Keys([key for holder in (root, *graphs) for key in children(holder, "key")])
        yield from (_graph(graph, keys) for graph in graphs)


class _Keys:
    def __init__(self, keys: list[Element]) -> None:
        # Some tools give a key for nodes and one for edges the same id.
        self._keys = {(key.attrib["id"], key.get("for", "all")): key for key in keys}
        self._defaults: dict[str, dict[str, Any]] = {"graph": {}, "node": {}, "edge": {}}
        for (_, scope), key in self._keys.items():
            for default in children(key, "default"):
                for kind in self._defaults.keys() & (self._defaults if scope == "all" else {scope}):
                    self._defaults[kind] |= _values(key, default)

    def attributes(self, element: Element) -> dict[str, Any]:
        kind, found = name_of(element), dict[str, Any]()
        for data in children(element, "data"):
            found |= _values(self._key(data.attrib["key"], kind), data)
        return self._defaults[kind] | found

    def _key(self, name: str, kind: str) -> Element:
        for scope in kind, "all", *self._defaults:
            if (name, scope) in self._keys:
                return self._keys[name, scope]
        raise ValueError(f"it has no key {name}, which a <data> names")


def _graph(graph: Element, keys: _Keys) -> nx.Graph:
    is_directed = direction(graph, _MODE, False)
    nodes, edges = members(graph, _MODE, is_directed)
    links = [
        Edge(
            edge.attrib["source"],
            edge.attrib["target"],
            truth("directed", edge.get("directed", usual)),
            keys.attributes(edge),
        )
        for edge, usual in edges
    ]
    return graph_of(
        [(node.get("id"), keys.attributes(node)) for node in nodes],
        links,
        is_directed,
        keys.attributes(graph),
    )


def _values(key: Element, data: Element) -> dict[str, Any]:
    if len(data) and "attr.type" not in key.attrib:
        return _drawn(data)
    name = key.get("attr.name", key.attrib["id"])
    value = typed(name, key.get("attr.type", "string").lower(), "".join(data.itertext()))
    return {} if value is None else {name: value}


def _drawn(data: Element) -> dict[str, Any]:
    """What yEd shows. Of several labels, and of a group's open and closed looks, the first counts."""
    found: dict[str, Any] = {}
    for element in reversed(list(data.iter())):
        match name_of(element):
            case "nodelabel" | "edgelabel" | "label.text" if (element.text or "").strip():
                found["label"] = element.text
            case "geometry":
                found |= {axis: typed(axis, "float", element.get(axis, "")) for axis in "xy"}
            case "shape" | "genericnode":
                found["shape_type"] = element.get("type", element.get("configuration"))
    return found
