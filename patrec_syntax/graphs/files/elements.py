"""What GraphML and GXL have in common: graphs within nodes and edges, and values with a type."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from patrec_base.markup import name_of, read_xml
from patrec_syntax.graphs.files.assembly import chosen, truth

_UNSUPPORTED = {
    "hyperedge": "a hyperedge, which no networkx graph can hold",
    "rel": "a hyperedge (`rel`), which no networkx graph can hold",
    "locator": "a `locator`, which leaves a part of the graph to another file",
}
_MODES = {"directed": True, "undirected": False, "defaultdirected": True, "defaultundirected": False}


def root_of(path: Path, name: str) -> Element:
    root = read_xml(path)
    if name_of(root) != name:
        raise ValueError(f"its outermost element is <{name_of(root)}>, and not <{name}>")
    return root


def direction(graph: Element, setting: str, default: bool) -> bool:
    """Whether the edges of a graph are directed, unless they say otherwise."""
    return chosen(setting, graph.get(setting), _MODES) if setting in graph.attrib else default


def members(graph: Element, setting: str, default: bool) -> tuple[list[Element], list[tuple[Element, bool]]]:
    """The nodes and the edges at any depth, in the file's order. An edge has its own graph's `direction`."""
    nodes, edges, pending = [], [], [(graph, default)]
    while pending:
        element, is_directed = pending.pop()
        match name_of(element):
            case "graph":
                is_directed = direction(element, setting, is_directed)
            case "node":
                nodes.append(element)
            case "edge":
                edges.append((element, is_directed))
            case name if name in _UNSUPPORTED:
                raise ValueError(f"it has {_UNSUPPORTED[name]}")
            case _:
                continue
        pending += ((child, is_directed) for child in reversed(element))
    return nodes, edges


def typed(name: str, kind: str, text: str) -> Any:
    """A value of an unknown type, such as the lists of some tools, stays text. A blank number is None."""
    if kind not in _TYPES:
        return text
    if not text.strip():
        return None
    try:
        return _TYPES[kind](text)
    except ValueError:
        raise ValueError(f"`{name}` is {text!r:.40}, which is not of its type, {kind}") from None


def _whole(text: str) -> float:
    return int(text) if text.strip().lstrip("+-").isdigit() else float(text)


_TYPES: Mapping[str, Any] = {
    **dict.fromkeys(["int", "integer", "long"], _whole),
    **dict.fromkeys(["float", "double"], float),
    **dict.fromkeys(["bool", "boolean"], lambda text: truth("it", text)),
}
