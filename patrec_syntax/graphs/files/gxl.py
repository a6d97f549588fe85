"""GXL, the Graph eXchange Language, and the `.cxl` lists of the IAM graph database."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import networkx as nx

from patrec_base import InputError, limits, past_limit
from patrec_base.markup import children, name_of, read_xml
from patrec_syntax.graphs.files.assembly import Edge, graph_of, reading, truth
from patrec_syntax.graphs.files.elements import direction, members, root_of, typed

_MODE = "edgemode"


def read_gxl(path: Path) -> Iterator[nx.Graph]:
    """Graphs nested in nodes are flattened into the graph at the top."""
    with reading(path, "GXL"):
        yield from map(_graph, children(root_of(path, "gxl"), "graph"))


def read_list(path: Path) -> list[tuple[Path, str | None]]:
    """The files that a `.cxl` names, each with its class if it has one."""
    entries = [element.attrib for element in read_xml(path).iter() if "file" in element.attrib]
    if not entries:
        raise InputError(f'{path} lists no graphs: an entry looks like <print file="a.gxl" class="A"/>')
    return [
        (path.parent / entry["file"].strip().replace("\\", "/"), entry.get("class", "").strip() or None)
        for entry in entries
    ]


def read_listed(path: Path) -> Iterator[nx.Graph]:
    """The graphs of a `.cxl`, each with its `file` and `class` among the graph's attributes."""
    for file, label in read_list(path):
        for graph in read_gxl(file):
            graph.graph.update({"file": str(file), "class": label})
            yield graph


def _graph(graph: Element) -> nx.Graph:
    is_directed = direction(graph, _MODE, True)
    nodes, edges = members(graph, _MODE, is_directed)
    # In a tree, this is the order of a node's children.
    edges.sort(key=lambda edge: typed("fromorder", "int", edge[0].get("fromorder", "")) or 0)
    links = [
        Edge(
            edge.attrib["from"],
            edge.attrib["to"],
            truth("isdirected", edge.get("isdirected", usual)),
            _attributes(edge),
        )
        for edge, usual in edges
    ]
    own = {"name": graph.get("id", ""), **_attributes(graph)}
    return graph_of([(node.get("id"), _attributes(node)) for node in nodes], links, is_directed, own)


def _attributes(element: Element) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for child in element:
        if (kind := name_of(child)) == "type":
            found["type"] = _link(child).rpartition("#")[2]
        elif kind == "attr":
            name = child.attrib["name"].strip()
            # An attribute may have a type and attributes of its own, which come before its value.
            found[name] = _value(name, child[-1], 0) if len(child) else child.get("value", child.text)
    return found


def _value(name: str, element: Element, depth: int) -> Any:
    kind = name_of(element)
    if kind not in ("seq", "tup", "set", "bag"):
        return _link(element) if kind == "locator" else typed(name, kind, element.text or "")
    if depth >= limits.nesting:
        raise past_limit(f"the attribute `{name}` is nested too deeply", "nesting")
    return tuple([_value(name, part, depth + 1) for part in element])


def _link(element: Element) -> str:
    return next((value for name, value in element.items() if name.endswith("href")), "")
