"""GraphML, through networkx's reader, after spelling out what that reader would refuse or drop."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

import networkx as nx
from networkx.readwrite.graphml import GraphMLReader

from patrec_base.markup import children, descendants, name_of, read_xml
from patrec_syntax.graphs.files.assembly import check_ends, one_direction, reading, simplified

_NAMESPACE = f"{{{GraphMLReader.NS_GRAPHML}}}"


def read_graphml(path: Path) -> Iterator[nx.Graph]:
    """Keys' defaults are filled in, nested graphs are flattened, and ports and edges' ids are dropped."""
    root = read_xml(path)
    for element in root.iter():
        if not element.tag.startswith("{") or "graphml.graphdrawing.org" in element.tag:
            element.tag = _NAMESPACE + name_of(element)
    with reading(path, "GraphML"):
        for key in children(root, "key"):
            key.attrib = {"attr.name": key.attrib["id"], "attr.type": "string", "for": "all", **key.attrib}
        reader = GraphMLReader(force_multigraph=True)
        keys, defaults = reader.find_graphml_keys(root)
        for element in children(root, "graph"):
            with warnings.catch_warnings(action="ignore"):
                graph = reader.make_graph(_flattened(element), keys, {})
            del graph.graph["node_default"], graph.graph["edge_default"]
            for scope, items in ("node", graph.nodes.values()), ("edge", graph.edges.values()):
                given = {
                    keys[k]["name"]: value
                    for k, value in defaults.items()
                    if keys[k]["for"] in (scope, "all")
                }
                for data in items:
                    data.update(given | data)
            yield simplified(graph)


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
    for edge in edges:
        edge.attrib = {end: edge.attrib[end] for end in ("source", "target")}
    flat = Element(graph.tag, edgedefault="directed" if is_directed else "undirected")
    flat.extend([*children(graph, "data"), *nodes, *edges])
    return flat
