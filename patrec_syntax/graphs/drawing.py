"""Drawing a graph beside its derivation, as SVG.

Each row of the derivation has a small copy of the graph that marks what its rule covered. In the large copy, a
label or an edge has the colour of the row that holds it, and a correction is dashed.
"""

import heapq
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from itertools import cycle

import networkx as nx
import numpy as np

from patrec_syntax.graphs.derivation import Application, Applied, Covered, GraphDerivation
from patrec_syntax.graphs.flat import EDGE
from patrec_syntax.graphs.placement import placed
from patrec_syntax.graphs.text import item_text
from patrec_syntax.rules.diagnostics import display_width
from patrec_syntax.trees.text import printable

_COLOURS = ("#1d4ed8", "#c2410c", "#15803d", "#a21caf", "#0e7490", "#b91c1c", "#a16207", "#6d28d9", "#4d7c0f")
_GREY, _INK = "#98a2b3", "#111"
_MOST_ROWS, _MOST_NAMED, _MOST_NODES_NAMED = 28, 6, 80
_EDGE, _WIDEST, _RADIUS, _MARGIN = 100, 900, 11, 48
_SECOND_HALF = np.array(
    [[(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3] for t in np.linspace(0.5, 1, 60)]
)
"""Points along a cubic curve, as weights of its four."""
_ROW, _SMALL, _INDENT, _LETTER = 34, 64, 12, 7.9


@dataclass
class _Row:
    application: Application
    depth: int = 0
    chain: list[str] = field(default_factory=list)
    """What chain rules lead to from here. They cover the same, and share the row."""
    own: list[Covered] = field(default_factory=list)
    children: list["_Row"] = field(default_factory=list)
    size: int = 1
    is_open: bool = False
    colour: str = _INK

    def under(self, only_shown: bool = False) -> Iterator["_Row"]:
        pending = [self]
        while pending:
            yield (row := pending.pop())
            pending += reversed(row.children if row.is_open or not only_shown else [])

    def text(self) -> str:
        left = " → ".join([str(self.application), *self.chain])
        if self.children and not self.is_open:
            return f"{left} ⇒ … {len(self.application.edges)} edges"
        right = [item_text(one.symbol, one.nodes) for one in self.own]
        named = right[:_MOST_NAMED] + ["…"] * (len(right) > _MOST_NAMED) or ["ε"] * (not self.children)
        return " ".join([left, *["→"] * bool(named), *named])


def derivation_svg(derivation: GraphDerivation) -> str:
    root = _rows(derivation)
    rows, colours = list(root.under(only_shown=True)), cycle(_COLOURS)
    colour_of: dict[int, str] = {}
    for row in rows:
        held = [one for inner in ([row] if row.is_open else row.under()) for one in inner.own]
        row.colour = next(colours) if held else _INK
        colour_of.update(dict.fromkeys(map(id, held), row.colour))
    picture = _Picture(derivation)
    lines = [_row(picture, row, picture.width, 12 + _ROW * index) for index, row in enumerate(rows)]
    longest = max(_INDENT * row.depth + _LETTER * display_width(row.text()) for row in rows)
    width, height = (
        round(picture.width + _SMALL + longest + 30),
        round(max(picture.height, 24 + _ROW * len(rows))),
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
        ' font-family="monospace" font-size="13" fill="none" stroke-linecap="round">'
        f'<rect width="100%" height="100%" fill="white"/>{picture.large(colour_of)}{"".join(lines)}</svg>\n'
    )


def _rows(derivation: GraphDerivation) -> _Row:
    """The largest applications are opened, while there is room for their children."""
    applications, rows, path = iter(derivation.applications), list[_Row](), list[_Row]()
    for entry in derivation.outline:
        if isinstance(entry, Applied):
            rows.append(_Row(next(applications)))
            path[entry.depth :] = rows[-1:]
            path[entry.depth - 1].children += rows[-1:] * bool(entry.depth)
        else:
            path[entry.depth - 1].own.append(entry)
    for row in reversed(rows):
        if not row.own and len(row.children) == 1:
            (child,) = row.children
            row.chain, row.own, row.children = (
                [str(child.application), *child.chain][:_MOST_NAMED],
                child.own,
                child.children,
            )
        row.size += len(row.own) + sum(child.size for child in row.children)
    heap, shown = [(0, 0, rows[0])], 1
    while heap:
        _, _, row = heapq.heappop(heap)
        if shown + len(row.children) <= _MOST_ROWS:
            row.is_open = True
            for child in row.children:
                child.depth = row.depth + 1
                heapq.heappush(heap, (-child.size, shown := shown + 1, child))
    return rows[0]


def _row(picture: "_Picture", row: _Row, left: float, top: float) -> str:
    left += _INDENT * row.depth
    scale = min(_SMALL / picture.width, (_ROW + 2) / picture.height)
    edges = [one for inner in row.under() for one in inner.own if len(one.nodes) == 2]
    dots = "".join(f"M{_xy(picture.at[node])}h0" for node in row.application.nodes)
    x, y = left + (_SMALL - scale * picture.width) / 2, top + (_ROW - scale * picture.height) / 2
    thin = max(0.4, min(1.0, picture.unit * scale / 4)) / scale
    return (
        f'<g transform="translate({x:.1f} {y:.1f}) scale({scale:.4f})" stroke="{row.colour}">'
        f'<path d="{picture.whole}" stroke="#d0d5dd" stroke-width="{thin:.1f}"/>'
        f'<path d="{picture.path(edges)}" stroke-width="{1.4 * thin:.1f}"/>'
        f'<path d="{dots}" stroke-width="{3.2 * thin:.1f}"/></g>'
        + _text(complex(left + _SMALL + 6, top + _ROW / 2), row.text(), row.colour, "start")
    )


class _Picture:
    """Points are complex numbers, in pixels."""

    def __init__(self, derivation: GraphDerivation) -> None:
        self._derivation = derivation
        covered = [entry for entry in derivation.outline if isinstance(entry, Covered)]
        self._labels = {one.nodes[0]: one for one in covered if len(one.nodes) == 1}
        self.edges = [one for one in covered if len(one.nodes) == 2]
        deleted = [
            (edit.seen or "", derivation.graph.ends[edit.position])
            for edit in derivation.edits
            if edit.kind == "delete"
        ]
        nodes = derivation.graph.nodes
        self._deleted = [
            Covered(0, seen, tuple(nodes[end] for end in ends)) for seen, ends in deleted if len(ends) == 2
        ]
        graph = nx.DiGraph()
        graph.add_nodes_from(derivation.graph.source.nodes(data=True))
        graph.add_nodes_from(derivation.applications[0].nodes)
        graph.add_edges_from(one.nodes for one in self.edges + self._deleted)
        points = placed(graph) * [1, -1]
        extent = np.ptp(points, axis=0) if len(points) else np.zeros(2)
        self.unit = min(_EDGE, _WIDEST / max(float(extent.max()), 1))
        points = (points - points.min(axis=0, initial=np.inf)) * self.unit + _MARGIN
        self.width, self.height = (extent * self.unit + 2 * _MARGIN).tolist()
        self.at: dict[Hashable, complex] = dict(zip(graph, (points @ [1, 1j]).tolist(), strict=True))
        self._is_named = self.unit >= 3 * _RADIUS and len(graph) <= _MOST_NODES_NAMED
        self._radius = _RADIUS if self._is_named else min(4, max(1.2, self.unit / 6))
        self._curves = self._bent(self.edges + self._deleted)
        self.whole = self.path(self.edges)

    def path(self, edges: Iterable[Covered]) -> str:
        return "".join(_curve(*self._curves[id(edge)]) for edge in edges)

    def large(self, colour_of: dict[int, str]) -> str:
        edges = [self._edge(edge, colour_of.get(id(edge), _GREY)) for edge in self.edges + self._deleted]
        return "".join(
            edges + [self._node(node, colour_of.get(id(self._labels.get(node)), _GREY)) for node in self.at]
        )

    def _caption(self, node: Hashable) -> tuple[str, float]:
        """The text in a node, and half its width."""
        text = f"{self._labels[node].symbol} {node}" if node in self._labels else str(node)
        return text, max(self._radius, self._is_named * (3.4 * display_width(text) + 5))

    def _node(self, node: Hashable, colour: str) -> str:
        (text, half), point, radius = self._caption(node), self.at[node], self._radius
        box = f'x="{point.real - half:.1f}" y="{point.imag - radius:.1f}" width="{2 * half:.1f}" height="{2 * radius:.1f}"'
        shape = f'<rect {box} rx="{radius:.1f}" fill="white" stroke="{colour}"/>'
        return shape + _text(point, text, _INK if colour == _GREY else colour, size=11) * self._is_named

    def _edge(self, edge: Covered, colour: str) -> str:
        style = f'stroke="{colour}" stroke-width="{min(2, self._radius):.1f}"'
        style += ' stroke-dasharray="4 5"' * (edge.position is None)
        drawn = f'<path d="{self.path([edge])}" {style}/>'
        points = _SECOND_HALF @ self._curves[id(edge)]
        away, half = points - points[-1], self._caption(edge.nodes[1])[1]
        outside = points[
            np.hypot(np.maximum(abs(away.real) - half + self._radius, 0), away.imag) > self._radius
        ].tolist()
        if self._derivation.graph.is_directed and len(outside) > 1:
            tip, back = outside[-1], outside[-2] - outside[-1]
            back *= min(10, 1.6 * self._radius) / abs(back)
            corners = " ".join(_xy(tip + back * side) for side in (1 + 0.4j, 1 - 0.4j))
            drawn += f'<path d="M{_xy(tip)}L{corners}z" fill="{colour}"/>'
        if self._is_named and edge.symbol != EDGE:
            drawn += _text(points[0], edge.symbol, "white", halo=True) + _text(points[0], edge.symbol, colour)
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
            bend = (
                across
                / abs(across)
                * self.unit
                * min(0.36, 1.1 / totals[pair])
                * (seen[pair] - (totals[pair] + 1) / 2)
            )
            curves[id(edge)] = start, (3 * start + end) / 4 + bend, (start + 3 * end) / 4 + bend, end
        return curves


def _curve(start: complex, first: complex, second: complex, end: complex) -> str:
    is_straight = abs(first + second - start - end) < 0.5
    return f"M{_xy(start)}{'L' if is_straight else f'C{_xy(first)} {_xy(second)} '}{_xy(end)}"


def _xy(point: complex) -> str:
    return f"{point.real:.0f} {point.imag:.0f}"


def _text(
    point: complex, text: str, colour: str, anchor: str = "middle", size: int = 13, halo: bool = False
) -> str:
    style = ' stroke="white" stroke-width="6" stroke-linejoin="round"' * halo
    return (
        f'<text x="{point.real:.1f}" y="{point.imag + size / 3:.1f}" fill="{colour}" font-size="{size}"'
        f' text-anchor="{anchor}"{style}>{escape(printable(text))}</text>'
    )
