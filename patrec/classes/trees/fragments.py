"""The families of tree fragments: where each occurs in a tree, and the rules that derive it.

The rules of a class derive a tree once for each fragment in it, with that fragment's weight, and leave the
rest of the tree to `Any`. So the sum over all derivations is a linear function of the fragments' counts.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise, product
from typing import Any, TypeAlias

from patrec_syntax.inputs.labels import Label
from patrec_syntax.inputs.trees import FlatTree, as_tree

Fragment: TypeAlias = tuple[Any, ...]
"""The name of a family, a number whose meaning is the family's, and up to three labels."""
Site: TypeAlias = tuple[int, ...]
"""That number, and the nodes that bear those labels."""

_DEEPEST = 7
_TOP_LEVELS = 4
_MOST_CHILDREN = 5
_PIECE = 4
_MOST_ALTERNATIVES = 8
_LEAST_ODDS = 0.01
INSIDE, AT_START, AT_END = range(3)


class Layout:
    """How the nodes of one tree stand to each other."""

    def __init__(self, tree: FlatTree) -> None:
        self.tree = tree
        self.nodes = range(len(tree))
        self.parents = tree.parents

    @cached_property
    def families(self) -> list[tuple[int, list[int]]]:
        return [(node, self.tree.children(node)) for node in self.nodes if self.tree.arities[node]]

    @cached_property
    def siblings(self) -> list[tuple[int, int]]:
        return [pair for _, children in self.families for pair in pairwise(children)]

    @cached_property
    def lineages(self) -> list[tuple[int, int, int]]:
        """Each grandparent, parent and child."""
        return [
            (self.parents[parent], parent, node) for node, parent in enumerate(self.parents) if parent > 0
        ]

    @cached_property
    def depths(self) -> list[int]:
        depths = [0] * len(self.tree)
        for node in self.nodes[1:]:
            depths[node] = depths[self.parents[node]] + 1
        return depths

    def left_edge(self, top: int) -> range:
        """The nodes from `top` down to its first leaf."""
        return range(top, self.tree.arities.index(0, top) + 1)

    def right_edge(self, top: int) -> Iterator[int]:
        node = self.last_leaf(top)
        while node >= top:
            yield node
            node = self.parents[node]

    def last_leaf(self, top: int) -> int:
        return self.tree.ends[top] - 1


@dataclass(frozen=True)
class Family:
    """In templates, `{x}` is a fragment's last label, `{a}` and `{b}` those before, and `{n}` its number."""

    sites: Callable[[Layout], Iterable[Site]]
    context: str
    """The name of `{this}`, the nonterminal for a node in such a place."""
    links: tuple[str, ...] = ("Somewhere -> {this}",)
    """The rules that lead to it."""
    rule: str = "{this} -> {x}(Any*)"
    """The rule that bears the weight."""


def at_depth(pattern: str, depth: int) -> str:
    """The pattern of any tree that has this one so far below its root."""
    return "_(Any* " * depth + pattern + " Any*)" * depth


FAMILIES = {
    "bias": Family(lambda _: [(0,)], "", (), "Evidence -> Any"),
    "labels": Family(lambda tree: ((0, node) for node in tree.nodes), "anywhere"),
    "arities": Family(
        lambda tree: (
            (count, node) for node, count in enumerate(tree.tree.arities) if count <= _MOST_CHILDREN
        ),
        "of arity {n}",
        rule="{this} -> {x}{children}",
    ),
    "parents": Family(
        lambda tree: ((0, tree.parents[node], node) for node in tree.nodes[1:]),
        "child of {a}",
        ("Somewhere -> {a}(Any* {this} Any*)",),
    ),
    "grandparents": Family(
        lambda tree: ((0, top, node) for top, _, node in tree.lineages),
        "grandchild of {a}",
        ("Somewhere -> {a}(Any* _(Any* {this} Any*) Any*)",),
    ),
    "paths": Family(
        lambda tree: ((0, *lineage) for lineage in tree.lineages),
        "child of {b} in {a}",
        ("Somewhere -> {a}(Any* {b}(Any* {this} Any*) Any*)",),
    ),
    "depths": Family(
        lambda tree: ((depth, node) for node, depth in enumerate(tree.depths) if depth <= _DEEPEST),
        "at depth {n}",
        ("Evidence -> {this_at_depth}",),
    ),
    "top levels": Family(
        lambda tree: ((0, node) for node, depth in enumerate(tree.depths) if depth < _TOP_LEVELS),
        "near the root",
        tuple(f"Evidence -> {at_depth('{this}', depth)}" for depth in range(_TOP_LEVELS)),
    ),
    "first children": Family(
        lambda tree: ((0, node, children[0]) for node, children in tree.families),
        "first child of {a}",
        ("Somewhere -> {a}({this} Any*)",),
    ),
    "last children": Family(
        lambda tree: ((0, node, children[-1]) for node, children in tree.families),
        "last child of {a}",
        ("Somewhere -> {a}(Any* {this})",),
    ),
    "siblings": Family(
        lambda tree: ((0, *pair) for pair in tree.siblings),
        "next sibling of {a}",
        ("Somewhere -> _(Any* {a}(Any*) {this} Any*)",),
    ),
    "sibling pairs": Family(
        lambda tree: ((0, tree.parents[left], left, right) for left, right in tree.siblings),
        "next sibling of {b} in {a}",
        ("Somewhere -> {a}(Any* {b}(Any*) {this} Any*)",),
    ),
    "left edges": Family(
        lambda tree: ((0, node) for node in tree.left_edge(0)),
        "at the start",
        ("Evidence -> {this}", "{this} -> _({this} Any*)"),
    ),
    "right edges": Family(
        lambda tree: ((0, node) for node in tree.right_edge(0)),
        "at the end",
        ("Evidence -> {this}", "{this} -> _(Any* {this})"),
    ),
    "leaves before": Family(
        lambda tree: (
            (0, tree.last_leaf(left), node) for left, right in tree.siblings for node in tree.left_edge(right)
        ),
        "after the leaf {a}",
        (
            "Somewhere -> _(Any* {ending} {this} Any*)",
            "{ending} -> {a}",
            "{ending} -> _(Any* {ending})",
            "{this} -> _({this} Any*)",
        ),
    ),
    "leaves after": Family(
        lambda tree: (
            (0, leaf, node)
            for left, right in tree.siblings
            for leaf in tree.left_edge(right)[-1:]
            for node in tree.right_edge(left)
        ),
        "before the leaf {a}",
        (
            "Somewhere -> _(Any* {this} {starting} Any*)",
            "{starting} -> {a}",
            "{starting} -> _({starting} Any*)",
            "{this} -> _(Any* {this})",
        ),
    ),
    "spelling": Family(
        lambda tree: ((0, node) for node in tree.nodes),
        "spelled {regex}",
        ("{this} -> {regex}(Any*)",),
        "Somewhere -> {this}",
    ),
}


def described(x: object) -> FlatTree:
    """The tree without the faint alternatives of its labels, which a fragment has in every combination."""
    tree = as_tree(x)
    labels = tuple(
        label
        if isinstance(label, str)
        else tuple(choice for choice in label[:_MOST_ALTERNATIVES] if choice[1] >= _LEAST_ODDS * label[0][1])
        for label in tree.labels
    )
    return tree if labels == tree.labels else replace(tree, labels=labels)


def count_fragments(tree: FlatTree, families: Iterable[str]) -> dict[Fragment, float]:
    """How often each fragment occurs. Where labels are uncertain, how often it is expected to."""
    layout, counts = Layout(tree), defaultdict[Fragment, float](float)
    is_certain, label_of = tree.labels == tree.names, tree.labels.__getitem__
    for family in families:
        for number, *nodes in FAMILIES[family].sites(layout):
            if is_certain:
                counts[family, number, *map(label_of, nodes)] += 1
                continue
            for choice in product(*(_shares(label_of(node)) for node in nodes)):
                names, shares = [name for name, _ in choice], [share for _, share in choice]
                counts[family, number, *names] += math.prod(shares)
    # So far this family has counted whole labels.
    whole = [(key[2], counts.pop(key)) for key in list(counts) if key[0] == "spelling"]
    for label, count in whole:
        for piece in pieces(label):
            counts[piece] += count
    return counts


@lru_cache(maxsize=1 << 16)
def pieces(label: str) -> tuple[Fragment, ...]:
    """The short runs of characters that a label may share with related ones.

    >>> [piece for _, _, piece in pieces("Gal_b1")]
    ['Gal', '_b1', 'Gal_', 'al_b', 'l_b1']
    """
    if len(label) < _PIECE - 1 or "\n" in label:
        return ()
    found = [(AT_START, label[: _PIECE - 1]), (AT_END, label[1 - _PIECE :])]
    found += [(INSIDE, label[start : start + _PIECE]) for start in range(len(label) - _PIECE + 1)]
    return tuple(("spelling", *piece) for piece in dict.fromkeys(found) if piece[1].isprintable())


def log_mass(tree: FlatTree) -> float:
    """What the parser adds to every score where the probabilities of a label do not sum to 1."""
    return sum(
        math.log(sum(share for _, share in label)) for label in tree.labels if not isinstance(label, str)
    )


def _shares(label: Label) -> list[tuple[str, float]]:
    if isinstance(label, str):
        return [(label, 1.0)]
    mass = sum(share for _, share in label)
    return [(name, share / mass) for name, share in label]
