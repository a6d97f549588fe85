"""GML, the Graph Modelling Language, through networkx's reader."""

import re
from collections.abc import Iterator
from pathlib import Path

import networkx as nx

from patrec_base import read_text
from patrec_syntax.graphs.files.assembly import reading, simplified

_TOKEN = re.compile(r'"[^"]*"|#.*|(?P<graph>\bgraph\s*\[)|(?P<exponent>(?<![\w.])\d+(?=[eE][-+]?\d))')


def read_gml(path: Path) -> Iterator[nx.Graph]:
    """A node is named by its `id`, so that its `label` stays a label."""
    text = _TOKEN.sub(_for_networkx, read_text(path))
    with reading(path, "GML"):
        graph = nx.parse_gml(text.split("\n"), label="id")
        # networkx writes each node's name as its label. A node that is only numbered has none.
        if all(label == str(node) for node, label in graph.nodes(data="label")):
            for data in graph.nodes.values():
                del data["label"]
        yield simplified(graph)


def _for_networkx(token: re.Match[str]) -> str:
    """networkx wants parallel edges announced, and reads `1e-05` as a number, a key and another number."""
    return token[0] + {"graph": " multigraph 1 ", "exponent": ".0", None: ""}[token.lastgroup]
