"""A graph on one line, written like the right side of a rule.

`R(a b)` is an edge from `a` to `b`, and `C(a)` labels a node. `(a b)` and `(a)` have no label. A line that
begins with `undirected` is an undirected graph, and `ε` has no nodes.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from patrec_base import InputError
from patrec_syntax.graphs.flat import EDGE, assemble, flatten
from patrec_syntax.inputs.labels import likeliest

_BARE = r"""[^\s(),"']+"""
_NAME = rf"""{_BARE}|"(?:\\.|[^"\\])*"|'[^']*'"""
_ITEM = re.compile(rf"({_NAME})?\(\s*({_NAME})(?:[\s,]+({_NAME}))?\s*\)[\s,]*")
_OPENING = re.compile(r"\s*(undirected(?:\s+|$))?(?:ε\s*$)?")


def read_graph(text: str) -> Any:
    """A networkx multigraph.

    >>> graph = read_graph("C(a) (a b) R(b c)")
    >>> list(graph.nodes(data="label")), list(graph.edges(data="label"))
    ([('a', 'C'), ('b', None), ('c', None)], [('a', 'b', 'edge'), ('b', 'c', 'R')])
    """
    nodes: dict[str, bool] = {}
    primitives = []
    for offset, label, ends in _items(text):
        nodes.update((node, nodes.get(node, False)) for node in ends)
        if label and len(ends) == 1:
            if nodes[ends[0]]:
                raise InputError(f"at {offset}: the node `{ends[0]}` already has a label")
            nodes[ends[0]] = True
        if label or len(ends) == 2:
            primitives.append((label or EDGE, ends))
    return assemble(nodes, primitives, directed=text.split(maxsplit=1)[:1] != ["undirected"])


def are_graphs(texts: Iterable[str]) -> bool:
    """Whether each text is a graph, and one has two edges or labels that meet, as no tree or formula would.

    >>> are_graphs(["R(a b)", "R(a b) (b c)"]), are_graphs(["f(a b)", "(a b)"])
    (True, False)
    """
    try:
        graphs = [[set(ends) for _, _, ends in _items(text)] for text in texts]
    except InputError:
        return False
    return any(2 in map(len, items) and len(set().union(*items)) < sum(map(len, items)) for items in graphs)


def graph_text(graph: Any) -> str:
    """The line that `read_graph` reads back. An uncertain label is written as its likeliest primitive.

    >>> graph_text(read_graph("undirected 'a label'(1) (1, 2) (3)"))
    'undirected "a label"(1) (1 2) (3)'
    """
    flat = flatten(graph)
    names = [str(node) for node in flat.nodes]
    if len(set(names)) < len(names):
        names = [str(number) for number in range(len(names))]
    items = []
    for ends, label in zip(flat.ends, map(likeliest, flat.labels), strict=True):
        items.append(
            item_text("" if label == EDGE and len(ends) == 2 else label, (names[end] for end in ends))
        )
    mentioned = {end for ends in flat.ends for end in ends}
    items += [item_text("", [name]) for number, name in enumerate(names) if number not in mentioned]
    return "undirected " * (not flat.is_directed) + (" ".join(items) or "ε")


def item_text(symbol: str, nodes: Iterable[object]) -> str:
    """A symbol on its nodes, such as `R(a b)`."""
    inside = " ".join(_quoted(str(node)) for node in nodes)
    return (_quoted(symbol) if symbol else "") + (f"({inside})" if inside else "")


def _items(text: str) -> Iterator[tuple[int, str, tuple[str, ...]]]:
    """The offset, label and nodes of each."""
    opening: Any = _OPENING.match(text)
    offset = opening.end()
    while offset < len(text):
        if not (item := _ITEM.match(text, offset)):
            raise InputError(
                f"at {offset}: `{text[offset : offset + 20]}` is no part of a graph; "
                "an edge is written like R(a b), and a node's label like C(a)"
            )
        yield offset, _unquoted(item[1] or "''"), tuple(_unquoted(name) for name in item.groups()[1:] if name)
        offset = item.end()


def _quoted(name: str) -> str:
    if not name.isprintable():
        return json.dumps(name)
    return name if re.fullmatch(_BARE, name) else json.dumps(name, ensure_ascii=False)


def _unquoted(name: str) -> str:
    if name[0] != '"':
        return name.strip("'")
    try:
        return str(json.loads(name))
    except ValueError:
        return name[1:-1].replace(
            '\\"', '"'
        )  # Not every backslash is an escape: "\Omega" is what it looks like.
