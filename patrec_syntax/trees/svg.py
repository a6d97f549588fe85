"""Drawing a tree as SVG. The leaves stand in one row, in reading order, and each node over its children."""

from dataclasses import dataclass, field
from html import escape

from lark import Token, Tree

from patrec_syntax.rules.diagnostics import display_width
from patrec_syntax.trees.text import printable
from patrec_syntax.trees.tree import Node, walk

_LETTER, _GAP, _LEVEL, _MARGIN = 8.5, 14, 44, 16


@dataclass
class _Box:
    """The column that a node and everything under it stand in."""

    label: str
    depth: int
    is_leaf: bool
    is_token: bool = False
    children: list["_Box"] = field(default_factory=list)
    width: float = 0.0
    centre: float = 0.0
    """Of the label, from the column's left edge."""
    left: float = 0.0
    """From the parent's left edge, until the columns are placed."""


def to_svg(tree: Node, of_tree: bool = False) -> str:
    """If `of_tree`, a node named by a token is a primitive with children, and the leaves form no row."""
    boxes = _boxes(tree)
    for box in reversed(boxes):
        _measure(box)
    boxes[0].left = _MARGIN
    bottom = max(box.depth for box in boxes)

    def point(box: _Box) -> tuple[float, float]:
        return round(box.left + box.centre, 1), _MARGIN + 12 + _LEVEL * (
            bottom if box.is_leaf and not of_tree else box.depth
        )

    lines, labels = [], []
    for box in boxes:
        x, y = point(box)
        style = ' font-weight="bold" fill="#111"' if box.is_leaf or (of_tree and box.is_token) else ""
        labels.append(f'<text x="{x}" y="{y}"{style}>{escape(box.label)}</text>')
        for child in box.children:
            child.left += box.left
            child_x, child_y = point(child)
            lines.append(f"M{x} {y + 6}L{child_x} {y + _LEVEL - 15}V{child_y - 15}")
    width, height = round(boxes[0].width) + 2 * _MARGIN, _LEVEL * bottom + 2 * _MARGIN + 16
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}">'
        '<rect width="100%" height="100%" fill="white"/>'
        f'<path d="{"".join(lines)}" fill="none" stroke="#98a2b3"/>'
        '<g font-family="monospace" font-size="14" text-anchor="middle" fill="#1d4ed8">'
        f"{''.join(labels)}</g></svg>\n"
    )


def _boxes(tree: Node) -> list[_Box]:
    """Parents first. A node without children gets the leaf ε."""
    boxes: list[_Box] = []
    path: list[_Box] = []
    for depth, node in walk(tree):
        label = printable(str(node.data if isinstance(node, Tree) else node))
        box = _Box(label if label.strip() else "␣" * len(label), depth, not isinstance(node, Tree))
        box.is_token = isinstance(getattr(node, "data", None), Token)
        path[depth:] = [box]
        boxes.append(box)
        if depth:
            path[depth - 1].children.append(box)
        if isinstance(node, Tree) and not node.children:
            box.children.append(_Box("ε", depth + 1, True))
            boxes += box.children
    return boxes


def _measure(box: _Box) -> None:
    """Set the children side by side, and widen the column if the label sticks out."""
    half = (display_width(box.label) * _LETTER + _GAP) / 2
    for child in box.children:
        child.left = box.width
        box.width += child.width
    ends = box.children[:1] + box.children[-1:]
    middle = sum(child.left + child.centre for child in ends) / 2
    shift = max(0.0, half - middle)
    for child in box.children:
        child.left += shift
    box.centre = middle + shift
    box.width = max(box.width + shift, box.centre + half)
