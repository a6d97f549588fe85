"""GML, the Graph Modelling Language.

networkx's reader refuses or misreads what other tools write: `1e-05`, `Inf`, text of several lines, parallel
edges that are not announced, and the direction of single edges.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import networkx as nx
from networkx.readwrite.gml import LIST_START_VALUE, unescape

from patrec_base import limits, past_limit, read_text
from patrec_syntax.graphs.files.assembly import Edge, graph_of, reading, truth
from patrec_syntax.graphs.flat import LABELS_MAY_BE_NAMES

_Record = dict[str, list[Any]]
"""The values of each key, which may be repeated."""

_TOKEN = re.compile(r'"[^"]*"?|#.*|[\[\]]|[^\s\[\]"]+')
_SINGLE = "id", "label", "source", "target", "directed"


def read_gml(path: Path) -> Iterator[nx.Graph]:
    """A node is named by its `id`, so that its `label` stays a label."""
    with reading(path, "GML"):
        yield from map(_graph, _records(_parsed(read_text(path)), "graph"))


def _parsed(text: str) -> _Record:
    path: list[_Record] = [{}]
    tokens = (token for token in _TOKEN.finditer(text) if token[0][0] != "#")

    def unexpected(token: re.Match[str] | None, wanted: str) -> ValueError:
        found = (
            f"{token[0]!r:.30} in line {text.count(chr(10), 0, token.start()) + 1}" if token else "the end"
        )
        return ValueError(f"expected {wanted}, and found {found}")

    for key in tokens:
        if key[0] == "]" and len(path) > 1:
            path.pop()
            continue
        if not key[0].isidentifier():
            raise unexpected(key, "a key")
        value = next(tokens, None)
        if value is None or value[0] == "]" or value[0].count('"') == 1:
            raise unexpected(value, f"a number, quoted text or a list for `{key[0]}`")
        values = path[-1].setdefault(key[0], [])
        values.append({} if value[0] == "[" else _atom(key[0], value[0]))
        if value[0] == "[":
            path.append(values[-1])
            if len(path) > limits.nesting:
                raise past_limit("the lists of a GML file are nested too deeply", "nesting")
    if len(path) > 1:
        raise unexpected(None, "`]`")
    return path[0]


def _atom(key: str, word: str) -> Any:
    """A label is text even without quotes, so that `007` keeps its zeros."""
    if word[0] == '"':
        return unescape(word[1:-1])
    for number in () if key == "label" else (int, float):
        with suppress(ValueError):
            return number(word)
    return word


def _records(record: _Record, key: str) -> list[_Record]:
    """They are taken out of the record."""
    found = record.pop(key, [])
    if not all(isinstance(one, dict) for one in found):
        raise ValueError(f"each `{key}` must be a list in [ ]")
    return found


def _graph(graph: _Record) -> nx.Graph:
    nodes, edges = ([_attributes(one) for one in _records(graph, key)] for key in ("node", "edge"))
    own = _attributes(graph)
    is_directed = truth("directed", own.pop("directed", 0))
    if any(isinstance(node.get(key), dict | list) for node in nodes for key in ("node", "graph")):
        raise ValueError("it has nodes within a node, which GML does not define")
    for edge in edges if own.pop("multigraph", False) else ():
        edge.pop("key", None)
    # No edge can end at a node that has no id.
    named = [(node.pop("id", (index,)), node) for index, node in enumerate(nodes)]
    links = [
        Edge(
            edge.pop("source"), edge.pop("target"), truth("directed", edge.pop("directed", is_directed)), edge
        )
        for edge in edges
    ]
    return _with_names_told_apart(graph_of(named, links, is_directed, own))


def _with_names_told_apart(graph: nx.Graph) -> nx.Graph:
    """networkx numbers the nodes from 0, and writes each one's name as its label."""
    labels = [label for _, label in graph.nodes(data="label")]
    if labels == list(map(str, graph)):
        for data in graph.nodes.values():
            del data["label"]
    elif list(graph) == list(range(len(set(labels) - {None}))):
        graph.graph[LABELS_MAY_BE_NAMES] = True
    return graph


def _attributes(record: _Record) -> dict[str, Any]:
    for key in _SINGLE:
        if key in record and (len(record[key]) > 1 or isinstance(record[key][0], dict)):
            raise ValueError(f"`{key}` must have one plain value")
    return _plain(record)


def _plain(record: _Record) -> dict[str, Any]:
    """A repeated key gives a list. networkx marks one that has a single item."""
    found = {}
    for key, values in record.items():
        items = [_plain(one) if isinstance(one, dict) else one for one in values if one != LIST_START_VALUE]
        found[key] = items if len(values) > 1 or not items else items[0]
    return found
