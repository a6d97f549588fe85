"""GML, the Graph Modelling Language, through networkx's reader, after respelling what other tools write."""

import re
from collections.abc import Iterator
from pathlib import Path

import networkx as nx

from patrec_base import read_text
from patrec_syntax.graphs.files.assembly import Edge, graph_of, reading, truth
from patrec_syntax.graphs.flat import NAMES_OR_LABELS, names_settled

_TOKEN = re.compile(
    r'(?P<text>"[^"]*")|(?P<comment>#.*)|(?P<graph>\bgraph\s*\[)|(?P<directed>\bdirected\b)'
    r'|\blabel\s+(?P<label>[^\s"\[\]]+)|(?P<mantissa>(?<![\w.])\d+(?=[eE][-+]?\d))|(?P<huge>\b(?:Inf|NaN)\b)'
)
_DIRECTED = "directed_as_written"
_AS_NETWORKX_WRITES = re.compile(r'\s*graph \[(?s:.*?)\n  node \[\s*\n    id 0\s*\n    label "')


def read_gml(path: Path) -> Iterator[nx.Graph]:
    """A node is named by its `id`, so that its `label` stays a label, unless networkx wrote the file."""
    text = read_text(path)
    with reading(path, "GML"):
        graph = _graph(_parsed(text))
    # networkx numbers the nodes from 0, and writes each one's name as its label.
    labels = [label for _, label in graph.nodes(data="label")]
    if labels == list(map(str, graph)):
        for data in graph.nodes.values():
            del data["label"]
    elif all(isinstance(one, str) for one in labels) and list(graph) == list(range(len(set(labels)))):
        graph.graph[NAMES_OR_LABELS] = labels
        graph = names_settled(graph, are_labels=False) if _AS_NETWORKX_WRITES.match(text) else graph
    yield graph


def _parsed(text: str) -> nx.MultiDiGraph:
    """Directed and with parallel edges, whatever the file says, so that every edge stays as written."""
    text = _TOKEN.sub(_for_networkx, text)
    if text.count('"') % 2:
        raise ValueError("a quote is never closed")
    try:
        return nx.parse_gml(text.split("\n"), label="id")
    except nx.NetworkXError as fault:
        raise ValueError(re.sub(r"at \((\d+), \d+\)", r"in line \1", str(fault))) from None
    except (AttributeError, IndexError, TypeError):  # networkx takes the shape of these for granted.
        raise ValueError("`graph`, `node` and `edge` are lists in [ ], and each id is one value") from None


def _for_networkx(token: re.Match[str]) -> str:
    """It would refuse igraph's `Inf`, and misread `1e-05`, `007` and the direction of Gephi's edges."""
    return {
        "text": token[0].replace("\n", "&#10;"),
        "comment": "",
        "graph": f"{token[0]} directed 1 multigraph 1 ",
        "directed": _DIRECTED,
        "label": f'label "{token["label"]}"',
        "mantissa": f"{token[0]}.0",
        "huge": token[0].upper(),
    }[str(token.lastgroup)]


def _graph(parsed: nx.MultiDiGraph) -> nx.Graph:
    is_directed = truth("directed", parsed.graph.pop(_DIRECTED, 0))
    if any(data.keys() & {"node", "graph"} for data in parsed.nodes.values()):
        raise ValueError("it has nodes within a node, which GML does not define")
    edges = [
        Edge(source, target, truth("directed", data.pop(_DIRECTED, is_directed)), data)
        for source, target, data in parsed.edges(data=True)
    ]
    return graph_of(list(parsed.nodes(data=True)), edges, is_directed, parsed.graph)
