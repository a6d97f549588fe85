"""A `lark.Tree` that can be compared, copied, pickled and printed at any depth."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from lark import Token, Tree

Node = Tree[Any] | Token | str


def walk(tree: Node) -> Iterator[tuple[int, Node]]:
    """Each node and leaf with its depth, parents first."""
    stack = [iter([tree])]
    while stack:
        for node in stack[-1]:
            yield len(stack) - 1, node
            if isinstance(node, Tree):
                stack.append(iter(node.children))
                break
        else:
            stack.pop()


def nested(tree: Node, opening: Any, leaf: Any, closing: str, separator: str) -> str:
    """The tree as text. `opening` gives the text before a node's children, and `leaf` that of a leaf."""
    parts, unclosed, first = [], 0, True
    for depth, node in walk(tree):
        parts.append(closing * (unclosed - depth) + ("" if first and depth == unclosed else separator))
        first = isinstance(node, Tree)
        unclosed = depth + first
        parts.append(opening(node) if first else leaf(node))
    return "".join(parts) + closing * unclosed


class ParseTree(Tree[Any]):
    """Lark's transformers and visitors work on it. For deep trees, use `Transformer_NonRecursive`."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and all(
            ours == theirs for ours, theirs in zip_longest(_flat(self), _flat(other))
        )

    def __hash__(self) -> int:
        hashes: dict[int, _Hashed] = {}
        for node in self.iter_subtrees():
            children = tuple(hashes.get(id(child), child) for child in node.children)
            hashes[id(node)] = _Hashed(hash((node.data, children)))
        return hashes[id(self)].value

    def __repr__(self) -> str:
        return nested(self, lambda node: f"Tree({node.data!r}, [", repr, "])", ", ")

    def __str__(self) -> str:
        from patrec_syntax.trees.text import to_outline

        return to_outline(self)

    def __reduce__(self) -> tuple[Any, ...]:
        # Lark's own pickling of a token drops where it ends, and what a subclass adds.
        rows = [
            (depth, kind, _token_fields(value) if isinstance(value, Token) else (value,))
            for depth, kind, value in _flat(self)
        ]
        return _rebuild, (rows,)

    def __deepcopy__(self, memo: Any) -> "ParseTree":
        return _rebuild(*self.__reduce__()[1])

    def pretty(self, indent_str: str = "  ") -> str:
        lines: list[str] = []
        inline = False
        for depth, node in walk(self):
            if inline:
                lines[-1] += f"\t{node}"
            else:
                lines.append(f"{indent_str * depth}{node.data if isinstance(node, Tree) else node}")
            inline = (
                isinstance(node, Tree) and len(node.children) == 1 and not isinstance(node.children[0], Tree)
            )
        return "\n".join(lines) + "\n"

    def scan_values(self, pred: Any) -> Iterator[Any]:
        return (node for _, node in walk(self) if not isinstance(node, Tree) and pred(node))

    def _repr_svg_(self) -> str:
        from patrec_syntax.trees.svg import to_svg

        return to_svg(self)


@dataclass(frozen=True)
class _Hashed:
    """Stands for a subtree whose hash is known, so that equal Lark trees get the same hash."""

    value: int

    def __hash__(self) -> int:
        return self.value


def _flat(tree: Node) -> Iterator[tuple[int, bool, Any]]:
    for depth, node in walk(tree):
        yield (depth, True, node.data) if isinstance(node, Tree) else (depth, False, node)


def _token_fields(token: Token) -> tuple[Any, ...]:
    place = token.start_pos, token.line, token.column, token.end_line, token.end_column, token.end_pos
    return type(token), getattr(token, "__dict__", None), token.type, token.value, *place


def _token(kind: type[Token], attributes: dict[str, Any] | None, *fields: Any) -> Token:
    token = kind(*fields)
    if attributes:
        vars(token).update(attributes)
    return token


def _rebuild(rows: Iterable[tuple[int, bool, tuple[Any, ...]]]) -> ParseTree:
    path: list[Any] = [ParseTree("", [])]
    for depth, is_tree, fields in rows:
        value = _token(*fields) if len(fields) > 1 else fields[0]
        del path[depth + 1 :]
        path[-1].children.append(ParseTree(value, []) if is_tree else value)
        if is_tree:
            path.append(path[-1].children[-1])
    root: ParseTree = path[0].children[0]
    return root
