"""The edit distance of ordered trees, and the mapping of nodes that has that cost."""

from dataclasses import dataclass

from patrec_base import InputError
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.inputs.trees import FlatTree, as_tree
from patrec_syntax.trees.distance.savings import Savings, savings_of
from patrec_syntax.trees.distance.zhang_shasha import best_pairs, best_saving

__all__ = ["TreeMapping", "tree_distance", "tree_mapping"]


@dataclass(frozen=True)
class TreeMapping:
    """A cheapest way to edit one tree into another. Nodes are numbered in preorder, from 0."""

    distance: float
    pairs: tuple[tuple[int, int], ...]
    """Each node of the first tree that is kept or relabelled, with the node that it becomes."""
    deleted: tuple[int, ...]
    """The other nodes of the first tree."""
    inserted: tuple[int, ...]
    """The other nodes of the second."""


def tree_distance(a: object, b: object, edits: Edits | None = None) -> float:
    """The least cost of turning tree `a` into `b` by relabelling, deleting and inserting single nodes.

    The children of a deleted node take its place. Each edit costs 1 unless `edits` says otherwise. A tree is
    bracketed text, a `lark.Tree` or a rooted networkx graph, and an uncertain label counts as its likeliest.

    >>> tree_distance("(f (d a (c b)) e)", "(f (c (d a b)) e)")
    2.0

    Raises:
        InputError: one of them is no tree.
        LimitError: the trees are too large.
    """
    first, second, savings = _prepared(a, b, edits)
    return savings.distance(best_saving(first, second, savings.table))


def tree_mapping(a: object, b: object, edits: Edits | None = None) -> TreeMapping:
    """`tree_distance`, with what becomes of each node.

    >>> tree_mapping("(f (g x) y)", "(f x z)")
    TreeMapping(distance=2.0, pairs=((0, 0), (2, 1), (3, 2)), deleted=(1,), inserted=())
    """
    first, second, savings = _prepared(a, b, edits)
    distance = savings.distance(best_saving(first, second, savings.table))
    pairs = sorted(best_pairs(first, second, savings.table))
    deleted = set(range(len(first))).difference(node for node, _ in pairs)
    inserted = set(range(len(second))).difference(node for _, node in pairs)
    return TreeMapping(distance, tuple(pairs), tuple(sorted(deleted)), tuple(sorted(inserted)))


def _prepared(a: object, b: object, edits: Edits | None) -> tuple[FlatTree, FlatTree, Savings]:
    if not isinstance(edits, Edits | None):
        raise InputError(f"`edits` is an Edits, such as Edits(insert=2), and not {edits!r}")
    first, second = as_tree(a), as_tree(b)
    return first, second, savings_of(first.names, second.names, edits)
