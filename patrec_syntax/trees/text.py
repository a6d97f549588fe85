"""Trees as text: an outline for a terminal, brackets on one line, and JSON."""

import json
from collections.abc import Iterator

from lark import Token, Tree

from patrec_syntax.trees.tree import Node, nested, walk

_DEEPEST_OUTLINE = 60


def shown(symbol: object) -> str:
    """A symbol in quotes, with whatever would not print as itself escaped. Lark's placeholder is bare."""
    quote = "'" if '"' in (text := printable(str(symbol))) else '"'
    return text if symbol is None else quote + text + quote


def printable(text: str) -> str:
    return "".join(
        letter if letter.isprintable() else letter.encode("unicode_escape").decode() for letter in text
    )


def to_brackets(tree: Node) -> str:
    """
    >>> print(to_brackets(Tree("S", ["a", Tree("S", []), "b"])))
    S("a" S() "b")
    """
    return nested(tree, lambda node: f"{printable(node.data)}(", shown, ")", " ")


def to_json(tree: Node) -> str:
    """A node is `{"name", "children"}`. A leaf is `{"symbol", "start", "end"}`, and in a graph `"nodes"`."""
    return nested(
        tree, lambda node: f'{{"name": {json.dumps(node.data)}, "children": [', _json_leaf, "]}", ", "
    )


def to_outline(tree: Node) -> str:
    """One line a node. Only children share their parent's line, and a very deep tree is given in brackets.

    >>> print(to_outline(Tree("S", ["a", Tree("T", [Tree("U", ["b", "c"])])])))
    S
    ├─ "a"
    └─ T › U "b" "c"
    """
    if any(depth > _DEEPEST_OUTLINE for depth, _ in walk(tree)):
        return to_brackets(tree)
    return "\n".join(_outline(tree))


def _outline(tree: Node) -> Iterator[str]:
    stack = [("", "", tree)]
    while stack:
        branch, indent, node = stack.pop()
        if not isinstance(node, Tree):
            yield branch + shown(node)
            continue
        line = branch + printable(node.data)
        while len(node.children) == 1 and isinstance(node.children[0], Tree):
            node = node.children[0]
            line += f" › {printable(node.data)}"
        if not any(isinstance(child, Tree) for child in node.children):
            yield f"{line} {' '.join(map(shown, node.children)) or 'ε'}"
            continue
        yield line
        stack.append((indent + "└─ ", indent + "   ", node.children[-1]))
        stack += [(indent + "├─ ", indent + "│  ", child) for child in reversed(node.children[:-1])]


def _json_leaf(leaf: object) -> str:
    start, end = (leaf.start_pos, leaf.end_pos) if isinstance(leaf, Token) else (None, None)
    nodes = {"nodes": leaf.nodes} if hasattr(leaf, "nodes") else {}
    record = {"symbol": str(leaf), "start": start, "end": end, **nodes}
    return json.dumps(None if leaf is None else record, default=str)
