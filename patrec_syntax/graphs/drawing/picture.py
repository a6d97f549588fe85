"""The SVG of one parsed graph. What was inserted or deleted is dashed."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from html import escape

import networkx as nx
import numpy as np

from patrec_syntax.graphs.derivation import Covered, GraphDerivation
from patrec_syntax.graphs.drawing.placement import placed
from patrec_syntax.graphs.flat import EDGE, GraphEdit
from patrec_syntax.rules.diagnostics import display_width
from patrec_syntax.trees.text import printable

INK, _GREY = "#111", "#98a2b3"
_MOST_NODES_NAMED, _LONGEST_NAME = 80, 14
_EDGE, _WIDEST, _RADIUS, _MARGIN = 100, 900, 11, 48
_SECOND_HALF = np.array(
    [[(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3] for t in np.linspace(0.5, 1, 60)]
)
"""Points along a cubic curve, as weights of its four."""


class Picture:
    """Points are complex numbers, in pixels."""

    def __init__(self, derivation: GraphDerivation) -> None:
        self._derivation = derivation
        covered = [entry for entry in derivation.outline if isinstance(entry, Covered)]
        self._labels = {one.nodes[0]: one for one in covered if len(one.nodes) == 1}
        self.edges = [one for one in covered if len(one.nodes) == 2]
        edits = (edit for edit in derivation.edits if isinstance(edit, GraphEdit) and edit.kind == "delete")
        self._deleted = [Covered(0, edit.seen or "", edit.nodes) for edit in edits if len(edit.nodes) == 2]
        graph = nx.DiGraph()
        graph.add_nodes_from(derivation.graph.source.nodes(data=True))
        graph.add_nodes_from(derivation.applications[0].nodes)
        graph.add_edges_from(one.nodes for one in self.edges + self._deleted)
        points = placed(graph) * [1, -1]
        extent = np.ptp(points, axis=0) if len(points) else np.zeros(2)
        longest = max([display_width(self._name(node)) for node in graph], default=0)
        self.unit = min(max(_EDGE, 7 * longest + _EDGE / 2), _WIDEST / max(float(extent.max()), 1))
        self._is_named = self.unit >= 3 * _RADIUS and len(graph) <= _MOST_NODES_NAMED
        self._radius = _RADIUS if self._is_named else min(4, max(1.2, self.unit / 6))
        margins = np.array([max([_MARGIN, *(self._inscription(node)[1] + 4 for node in graph)]), _MARGIN])
        points = (points - points.min(axis=0, initial=np.inf)) * self.unit + margins
        self.width, self.height = (extent * self.unit + 2 * margins).tolist()
        self.at: dict[Hashable, complex] = dict(zip(graph, (points @ [1, 1j]).tolist(), strict=True))
        self._curves = self._bent(self.edges + self._deleted)
        self.whole = self.path(self.edges)

    def path(self, edges: Iterable[Covered]) -> str:
        return "".join(_curve(*self._curves[id(edge)]) for edge in edges)

    def large(self, colour_of: dict[int, str]) -> str:
        edges = [self._edge(edge, colour_of.get(id(edge), _GREY)) for edge in self.edges + self._deleted]
        return "".join(
            edges + [self._node(node, colour_of.get(id(self._labels.get(node)), _GREY)) for node in self.at]
        )

    def _name(self, node: Hashable) -> str:
        return " ".join(map(_brief, [self._labels[node].symbol, node] if node in self._labels else [node]))

    def _inscription(self, node: Hashable) -> tuple[str, float]:
        """The text in a node, and half its width."""
        text = self._name(node)
        return text, max(self._radius, self._is_named * (3.4 * display_width(text) + 5))

    def _node(self, node: Hashable, colour: str) -> str:
        (text, half), point, radius = self._inscription(node), self.at[node], self._radius
        box = f'x="{point.real - half:.1f}" y="{point.imag - radius:.1f}"'
        box += f' width="{2 * half:.1f}" height="{2 * radius:.1f}"'
        shape = f'<rect {box} rx="{radius:.1f}" fill="white" stroke="{colour}"/>'
        return shape + caption(point, text, INK if colour == _GREY else colour, size=11) * self._is_named

    def _edge(self, edge: Covered, colour: str) -> str:
        style = f'stroke="{colour}" stroke-width="{min(2, self._radius):.1f}"'
        style += ' stroke-dasharray="4 5"' * (edge.position is None)
        drawn = f'<path d="{self.path([edge])}" {style}/>'
        points = _SECOND_HALF @ self._curves[id(edge)]
        away, half = points - points[-1], self._inscription(edge.nodes[1])[1]
        outside = points[
            np.hypot(np.maximum(abs(away.real) - half + self._radius, 0), away.imag) > self._radius
        ].tolist()
        if self._derivation.graph.is_directed and len(outside) > 1:
            tip, back = outside[-1], outside[-2] - outside[-1]
            back *= min(10, 1.6 * self._radius) / abs(back)
            corners = " ".join(xy(tip + back * side) for side in (1 + 0.4j, 1 - 0.4j))
            drawn += f'<path d="M{xy(tip)}L{corners}z" fill="{colour}"/>'
        if self._is_named and edge.symbol != EDGE:
            text = _brief(edge.symbol)
            drawn += caption(points[0], text, "white", halo=True) + caption(points[0], text, colour)
        return drawn

    def _bent(self, edges: Sequence[Covered]) -> dict[int, tuple[complex, ...]]:
        """The four points of each edge's cubic curve. Parallel edges fan out, and loops grow."""
        totals, seen = Counter(frozenset(edge.nodes) for edge in edges), Counter[frozenset[Hashable]]()
        curves: dict[int, tuple[complex, ...]] = {}
        for edge in edges:
            (start, end), pair = map(self.at.__getitem__, edge.nodes), frozenset(edge.nodes)
            seen[pair] += 1
            if start == end:
                reach = self.unit * (0.35 + 0.25 * seen[pair] / totals[pair])
                curves[id(edge)] = start, start + reach * (-0.7 - 1j), start + reach * (0.7 - 1j), end
                continue
            across = (end - start) * (1j if (start.real, start.imag) < (end.real, end.imag) else -1j)
            spacing = self.unit * min(0.36, 1.1 / totals[pair])
            bend = across / abs(across) * spacing * (seen[pair] - (totals[pair] + 1) / 2)
            curves[id(edge)] = start, (3 * start + end) / 4 + bend, (start + 3 * end) / 4 + bend, end
        return curves


def _brief(name: object) -> str:
    """The rows beside the graph have the whole name."""
    text = printable(str(name))
    return text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…"


def _curve(start: complex, first: complex, second: complex, end: complex) -> str:
    is_straight = abs(first + second - start - end) < 0.5
    return f"M{xy(start)}{'L' if is_straight else f'C{xy(first)} {xy(second)} '}{xy(end)}"


def xy(point: complex) -> str:
    return f"{point.real:.0f} {point.imag:.0f}"


def caption(
    point: complex, text: str, colour: str, anchor: str = "middle", size: int = 13, halo: bool = False
) -> str:
    """The text must be printable."""
    style = ' stroke="white" stroke-width="6" stroke-linejoin="round"' * halo
    return (
        f'<text x="{point.real:.1f}" y="{point.imag + size / 3:.1f}" fill="{colour}" font-size="{size}"'
        f' text-anchor="{anchor}"{style}>{escape(text)}</text>'
    )
