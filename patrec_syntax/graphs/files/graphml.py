"""GraphML, through networkx's reader, after spelling out what that reader would refuse or drop."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import networkx as nx
from networkx.readwrite.graphml import GraphMLReader

from patrec_base.markup import children, descendants, name_of, read_xml
from patrec_syntax.graphs.files.assembly import check_ends, one_direction, reading, simplified

_NAMESPACE = f"{{{GraphMLReader.NS_GRAPHML}}}"
_TYPES = "boolean", "int", "integer", "long", "float", "double"
"""Values of any other type, such as the lists that some tools write, stay text."""


def read_graphml(path: Path) -> Iterator[nx.Graph]:
    """Keys' defaults are filled in, nested graphs are flattened, and ports and edges' ids are dropped."""
    root = read_xml(path)
    for element in root.iter():
        if not element.tag.startswith("{") or "graphml.graphdrawing.org" in element.tag:
            element.tag = _NAMESPACE + name_of(element)
    with reading(path, "GraphML"):
        if name_of(root) != "graphml":
            raise ValueError(f"its outermost element is <{name_of(root)}>, and not <graphml>")
        for key in children(root, "key"):
            key.attrib = {"attr.name": key.attrib["id"], "for": "all", **key.attrib}
            if key.get("attr.type") not in _TYPES:
                key.set("attr.type", "string")
        reader = GraphMLReader(force_multigraph=True)
        keys, defaults = reader.find_graphml_keys(root)
        for element in children(root, "graph"):
            with warnings.catch_warnings(action="ignore"):
                graph = reader.make_graph(_flattened(element), keys, {})
            del graph.graph["node_default"], graph.graph["edge_default"]
            _fill_in(graph, keys, defaults)
            yield simplified(graph)


def _fill_in(graph: nx.Graph, keys: dict[str, Any], defaults: dict[str, Any]) -> None:
    for scope, items in ("node", graph.nodes.values()), ("edge", graph.edges.values()):
        given = {keys[key]["name"]: defaults[key] for key in defaults if keys[key]["for"] in (scope, "all")}
        for data in items:
            data.update(given | data)


def _flattened(graph: Element) -> Element:
    if descendants(graph, "hyperedge"):
        raise ValueError("it has a hyperedge, which no networkx graph can hold")
    nodes, edges = descendants(graph, "node"), descendants(graph, "edge")
    check_ends(
        [node.get("id") for node in nodes], [e.attrib[end] for e in edges for end in ("source", "target")]
    )
    default = graph.get("edgedefault") == "directed"
    is_directed = one_direction(
        (e.get("directed", str(default)).lower() in ("true", "1") for e in edges), default
    )
    for node in nodes:
        node.attrib = {"id": node.attrib["id"]}
    for number, edge in enumerate(edges):
        # Parallel edges with one id, or with none and the same attribute `key`, would be merged.
        edge.attrib = {"id": str(number), "source": edge.attrib["source"], "target": edge.attrib["target"]}
    flat = Element(graph.tag, edgedefault="directed" if is_directed else "undirected")
    flat.extend([*children(graph, "data"), *nodes, *edges])
    return flat
