"""Drawing a graph beside its derivation, as SVG.

Each row of the derivation has a small copy of the graph that marks what its rule covered. In the large copy,
a label or an edge has the colour of the row that holds it.
"""

import heapq
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import cycle
from unicodedata import bidirectional

from patrec_syntax.graphs.derivation import Application, Applied, Covered, GraphDerivation
from patrec_syntax.graphs.drawing.picture import INK, Picture, caption, xy
from patrec_syntax.graphs.text import item_text
from patrec_syntax.rules.diagnostics import display_width

_COLOURS = ("#1d4ed8", "#c2410c", "#15803d", "#a21caf", "#0e7490", "#b91c1c", "#a16207", "#6d28d9", "#4d7c0f")
_MOST_ROWS, _MOST_NAMED = 28, 6
_NAME = re.compile(r'"(?:\\.|[^"\\])*"|[^\s()]+')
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
    colour: str = INK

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
        right += [str(child.application) for child in self.children if self.own]
        if len(right) > _MOST_NAMED:
            right[_MOST_NAMED:] = ["…"]
        return f"{left} → {' '.join(right) or 'ε'}" if right or not self.children else left


def derivation_svg(derivation: GraphDerivation) -> str:
    root = _rows(derivation)
    rows, colours = list(root.under(only_shown=True)), cycle(_COLOURS)
    colour_of: dict[int, str] = {}
    for row in rows:
        held = [one for inner in ([row] if row.is_open else row.under()) for one in inner.own]
        row.colour = next(colours) if held else INK
        colour_of.update(dict.fromkeys(map(id, held), row.colour))
    picture = Picture(derivation)
    lines = [_row(picture, row, picture.width, 12 + _ROW * index) for index, row in enumerate(rows)]
    longest = max(_INDENT * row.depth + _LETTER * display_width(row.text()) for row in rows)
    width = round(picture.width + _SMALL + longest + 30)
    height = round(max(picture.height, 24 + _ROW * len(rows)))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}" font-family="monospace" fill="none" stroke-linecap="round">'
        f'<rect width="100%" height="100%" fill="white"/>{picture.large(colour_of)}{"".join(lines)}</svg>\n'
    )


def _rows(derivation: GraphDerivation) -> _Row:
    """The largest applications are opened, while there is room for their children."""
    applications, rows, path = iter(derivation.applications), list[_Row](), list[_Row]()
    for entry in derivation.outline:
        if isinstance(entry, Applied):
            rows.append(_Row(next(applications)))
            path[entry.depth :] = rows[-1:]
            if entry.depth:
                path[entry.depth - 1].children.append(rows[-1])
        else:
            path[entry.depth - 1].own.append(entry)
    for row in reversed(rows):
        if not row.own and len(row.children) == 1:
            (child,) = row.children
            row.chain = [str(child.application), *child.chain][:_MOST_NAMED]
            row.own, row.children = child.own, child.children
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


def _row(picture: Picture, row: _Row, left: float, top: float) -> str:
    left += _INDENT * row.depth
    scale = min(_SMALL / picture.width, (_ROW + 2) / picture.height)
    edges = [one for inner in row.under() for one in inner.own if len(one.nodes) == 2]
    dots = "".join(f"M{xy(picture.at[node])}h0" for node in row.application.nodes)
    x, y = left + (_SMALL - scale * picture.width) / 2, top + (_ROW - scale * picture.height) / 2
    thin = max(0.4, min(1.0, picture.unit * scale / 4)) / scale
    return (
        f'<g transform="translate({x:.1f} {y:.1f}) scale({scale:.4f})" stroke="{row.colour}">'
        f'<path d="{picture.whole}" stroke="#d0d5dd" stroke-width="{thin:.1f}"/>'
        f'<path d="{picture.path(edges)}" stroke-width="{1.4 * thin:.1f}"/>'
        f'<path d="{dots}" stroke-width="{3.2 * thin:.1f}"/></g>'
        + caption(complex(left + _SMALL + 6, top + _ROW / 2), _left_to_right(row.text()), row.colour, "start")
    )


def _left_to_right(text: str) -> str:
    """A mark after each name in Hebrew or Arabic, without which the two ends of an edge would swap places."""

    def marked(name: re.Match[str]) -> str:
        return name[0] + "\N{LEFT-TO-RIGHT MARK}" * any(bidirectional(one) in ("R", "AL") for one in name[0])

    return _NAME.sub(marked, text)
