r"""The input tree: ordered, labelled and flat, so that nothing recurses over it.

As text, a tree is `(label child child)` or the term `label(child, child)`, and a leaf needs no brackets.
A backslash escapes only a bracket, whitespace or itself, so quotes and `1\/2` are what they look like.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from lark import Tree

from patrec_base import InputError, limits, past_limit
from patrec_syntax.graphs.flat import is_given
from patrec_syntax.inputs.labels import Label, as_label, likeliest
from patrec_syntax.trees.tree import ParseTree

_TOKEN = re.compile(r"[()]|(?:[^\s()\\]+|\\[\s()\\]?)+")
_TERM = re.compile(r"\s*(?:[^\s()\\]|\\.)+\(")
_SEPARATOR = re.compile(r"(?<=[^\s(,]),")
_ESCAPED = re.compile(r"\\([\s()\\])")
_SPECIAL = re.compile(r"[\s()]|\\(?=[\s()\\]|\Z)")
_ENTRIES_A_NODE = 32
"""About the least that a chart holds for one node."""


@dataclass(frozen=True, repr=False)
class FlatTree:
    """The nodes in preorder: node 0 is the root, and each node comes before its children.

    >>> tree = as_tree("(+ (* x 2) y)")
    >>> tree.labels, tree.arities, tree.children(0)
    (('+', '*', 'x', '2', 'y'), (2, 2, 0, 0, 0), [1, 4])
    >>> print(tree.subtree(1))
    (* x 2)
    """

    labels: tuple[Label, ...]
    arities: tuple[int, ...]
    """How many children each node has."""
    text: str | None = field(default=None, compare=False)
    """What the tree was read from, if that was text."""

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        return f"as_tree({str(self)!r})"

    def __str__(self) -> str:
        """Bracketed text, with the likeliest of each uncertain label. A lone leaf is in brackets too."""
        words = list(map(escaped, self.names))
        closing = [0] * len(words)
        for node, end in enumerate(self.ends):
            if self.arities[node] or node == 0:
                words[node] = "(" + words[node]
                closing[end - 1] += 1
        return " ".join(word + ")" * count for word, count in zip(words, closing, strict=True))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The likeliest primitive of each label."""
        return tuple([label if isinstance(label, str) else likeliest(label) for label in self.labels])

    @property
    def alphabet(self) -> set[str]:
        """Every primitive that some label may be."""
        return {
            name for label in self.labels for name in ([label] if isinstance(label, str) else dict(label))
        }

    @cached_property
    def ends(self) -> tuple[int, ...]:
        """The subtree of node `v` is the nodes from `v` up to `ends[v]`."""
        ends = [0] * len(self)
        for node in reversed(range(len(self))):
            end = node + 1
            for _ in range(self.arities[node]):
                end = ends[end]
            ends[node] = end
        return tuple(ends)

    @cached_property
    def parents(self) -> tuple[int, ...]:
        """The root's is -1."""
        parents = [-1] * len(self)
        for node in range(len(self)):
            for child in self.children(node):
                parents[child] = node
        return tuple(parents)

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        """Where each label lies in `text`. Without text, node `v` lies from `v` to `v + 1`."""
        if self.text is None:
            return [(node, node + 1) for node in range(len(self))]
        return [match.span() for match in _TOKEN.finditer(_spaced(self.text)) if match[0] not in ("(", ")")]

    def children(self, node: int) -> list[int]:
        children, child = [], node + 1
        for _ in range(self.arities[node]):
            children.append(child)
            child = self.ends[child]
        return children

    def tour(self) -> Iterator[tuple[int, bool]]:
        """Each node twice, as its brackets stand: with True on the way down, and False on the way up."""
        path: list[int] = []
        for node in range(len(self)):
            yield node, True
            path.append(node)
            while path and self.ends[path[-1]] == node + 1:
                yield path.pop(), False

    def to_lark(self) -> ParseTree:
        """With the likeliest labels. A leaf is its label, unless it is the root."""
        built: list[Any] = []
        for name, arity in zip(reversed(self.names), reversed(self.arities), strict=True):
            built.append(ParseTree(name, [built.pop() for _ in range(arity)]) if arity else name)
        return built[0] if self.arities[0] else ParseTree(built[0], [])

    def subtree(self, node: int) -> "FlatTree":
        end = self.ends[node]
        return FlatTree(self.labels[node:end], self.arities[node:end])


def as_tree(x: object) -> FlatTree:
    """A `lark.Tree`, bracketed text or a rooted networkx graph. A label may be a dict of probabilities.

    In a graph, a node without a `label` is labelled by its own name, and children are in the order of their
    edges. The root of an undirected graph is `graph.graph["root"]`, or else its first node.

    Raises:
        InputError: it is not one tree.
    """
    if isinstance(x, FlatTree):
        return x
    if isinstance(x, str):
        return _from_text(x)
    if isinstance(x, Tree):
        return _flattened(x, _open_lark)
    if hasattr(x, "is_multigraph"):
        return _from_graph(x)
    raise InputError(f"{type(x).__name__} is no tree: give a lark.Tree, bracketed text or a networkx graph")


def escaped(label: str) -> str:
    """A label as bracketed text has it."""
    return _SPECIAL.sub(r"\\\g<0>", label)


def from_brackets(symbols: Iterable[str]) -> FlatTree:
    """The tree in which each node is its label, then its children, then an empty string."""
    labels, arities, path = [], [0], [0]
    for symbol in symbols:
        if symbol:
            arities[path[-1]] += 1
            path.append(len(arities))
            labels.append(symbol)
            arities.append(0)
        else:
            path.pop()
    return FlatTree(tuple(labels), tuple(arities[1:]))


def is_bracketed(text: str) -> bool:
    """Whether text is one whole tree that starts with a bracket."""
    try:
        return text.lstrip().startswith("(") and bool(_from_text(text))
    except InputError:
        return False


def _flattened(root: Any, opened: Callable[[Any], tuple[object, list[Any]]]) -> FlatTree:
    """`opened` gives a node's label and children."""
    labels, arities, stack = [], [], [root]
    while stack:
        label, children = opened(stack.pop())
        labels.append(as_label(label))
        arities.append(len(children))
        stack += reversed(children)
        if _ENTRIES_A_NODE * (len(labels) + len(stack)) > limits.chart:
            raise past_limit("the tree is too large, or holds itself", "chart")
    return FlatTree(tuple(labels), tuple(arities))


def _open_lark(node: Any) -> tuple[object, list[Any]]:
    if not isinstance(node, Tree):
        return node, []
    # Lark leaves None where an optional part is missing.
    return node.data, [child for child in node.children if child is not None]


def _from_graph(graph: Any) -> FlatTree:
    import networkx

    if not len(graph) or not networkx.is_tree(graph):
        raise InputError("the graph is no tree: it must be connected, with one edge fewer than it has nodes")
    if graph.is_directed():
        root, *others = (node for node, parents in graph.in_degree if not parents)
        if others:
            raise InputError("the tree has several roots: its edges must lead from parent to child")
    elif (root := graph.graph.get("root", next(iter(graph)))) not in graph:
        raise InputError(f"the root {root!r} is not a node of the graph")
    seen = set()

    def opened(node: Any) -> tuple[object, list[Any]]:
        seen.add(node)
        label = graph.nodes[node].get("label")
        return label if is_given(label) else node, [child for child in graph.adj[node] if child not in seen]

    return _flattened(root, opened)


def _from_text(text: str) -> FlatTree:
    labels: list[Label] = []
    arities: list[int] = []
    unclosed: list[int] = []
    for token, neighbour in _tokens(text):
        if token == "(" or token == ")":
            if neighbour == "(":
                raise _malformed(text, "a `(` has no label")
            if token == ")":
                if not unclosed:
                    raise _malformed(text, "a `)` closes nothing")
                unclosed.pop()
            continue
        if unclosed:
            arities[unclosed[-1]] += 1
        elif labels:
            raise _malformed(text, f"`{token}` comes after the end of the tree")
        if neighbour == "(":
            unclosed.append(len(labels))
        labels.append(_ESCAPED.sub(r"\1", token) if "\\" in token else token)
        arities.append(0)
    if unclosed or not labels:
        raise _malformed(text, "a `(` is never closed" if unclosed else "it is empty")
    return FlatTree(tuple(labels), tuple(arities), text)


def _tokens(text: str) -> Iterator[tuple[str, str]]:
    """Each label and bracket, with the token where a bracket would open its children."""
    text = _spaced(text)
    # Without escapes, splitting finds the same tokens several times as fast.
    tokens = _TOKEN.findall(text) if "\\" in text else text.replace("(", " ( ").replace(")", " ) ").split()
    if tokens[:2] == ["(", "("] and tokens[-1] == ")":
        tokens = tokens[1:-1]  # The Penn Treebank puts a bracket without a label around each tree.
    # The bracket stands before its label, or in a term after it.
    return zip(tokens, [")", *tokens] if tokens[:1] == ["("] else [*tokens[1:], ")"], strict=False)


def _spaced(text: str) -> str:
    """In a term, a comma that touches the child before it stands for a space."""
    return _SEPARATOR.sub(" ", text) if _TERM.match(text) else text


def _malformed(text: str, fault: str) -> InputError:
    brief = text.strip() if len(text) <= 60 else text.strip()[:60] + "…"
    return InputError(f"{brief!r} is not a bracketed tree, such as (f x (g y)): {fault}")
