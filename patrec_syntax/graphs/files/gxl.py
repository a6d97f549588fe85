"""GXL, the Graph eXchange Language, and the `.cxl` lists of the IAM graph database."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import networkx as nx

from patrec_base import InputError
from patrec_base.markup import children, descendants, name_of, read_xml
from patrec_syntax.graphs.files.assembly import assemble, one_direction, reading

_TRUTH = {"true": True, "1": True, "false": False, "0": False}
_LINK = "http://www.w3.org/1999/xlink}href"


def read_gxl(path: Path) -> Iterator[nx.Graph]:
    """Graphs nested in nodes are flattened into the graph at the top."""
    root = read_xml(path)
    with reading(path, "GXL"):
        if name_of(root) != "gxl":
            raise ValueError(f"its outermost element is <{name_of(root)}>, and not <gxl>")
        yield from map(_graph, children(root, "graph"))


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


def _graph(element: Element) -> nx.Graph:
    if descendants(element, "rel"):
        raise ValueError("it has a hyperedge (`rel`), which no networkx graph can hold")
    edges = descendants(element, "edge")
    default = not element.get("edgemode", "directed").strip().lower().endswith("undirected")
    directions = (_TRUTH[edge.get("isdirected", str(default)).lower()] for edge in edges)
    return assemble(
        [(node.get("id"), _attributes(node)) for node in descendants(element, "node")],
        [(edge.attrib["from"], edge.attrib["to"], _attributes(edge)) for edge in edges],
        one_direction(directions, default),
        {"name": element.get("id", ""), **_attributes(element)},
    )


def _attributes(element: Element) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for child in element:
        if name_of(child) == "type":
            found["type"] = child.get(_LINK, "").rpartition("#")[2]
        elif name_of(child) == "attr":
            # An attribute may have a type and attributes of its own, which come before its value.
            found[child.attrib["name"].strip()] = (
                _value(child[-1]) if len(child) else child.get("value", child.text)
            )
    return found


def _value(element: Element) -> Any:
    text = element.text or ""
    match name_of(element):
        case "int" | "integer" | "long":
            return int(text) if text.strip().lstrip("+-").isdigit() else float(text)
        case "float" | "double":
            return float(text)
        case "bool" | "boolean":
            return _TRUTH[text.strip().lower()]
        case "seq" | "tup" | "set" | "bag":
            return tuple(map(_value, element))
        case "locator":
            return element.get(_LINK)
    return text
