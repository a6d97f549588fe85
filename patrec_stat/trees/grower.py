"""Growing a tree from the top, pruning it from the bottom, and laying it out as a stage.

The grower knows nothing of how tests are chosen. No step recurses, so a tree may be of any depth.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy.special import betaincinv

from patrec_stat.arrays import Floats, Ints
from patrec_stat.scoring.trees import Trees


@dataclass(frozen=True)
class Test:
    """A value's branch is the number of `cuts` that it exceeds. `values` are those of the node's rows."""

    feature: int
    cuts: Floats
    values: Floats


@dataclass
class Node:
    """`counts` is the weight of each class here. `children` index the tree's list, after their parent."""

    counts: Floats
    feature: int = 0
    cuts: Floats = field(default_factory=lambda: np.empty(0))
    children: list[int] = field(default_factory=list)


# From a node's rows and their weights to a test that parts them, if there is one.
Chooser = Callable[[Ints, Floats], Test | None]


def grow(choose: Chooser, y: Ints, max_depth: int | None = None) -> list[Node]:
    """Split until each leaf is pure, has no test, or lies at `max_depth`. The root comes first."""
    classes = int(y.max()) + 1
    tree = [Node(np.bincount(y).astype(np.float64))]
    waiting = [(tree[0], np.arange(len(y)), np.ones(len(y)), 0)]
    while waiting:
        node, rows, weights, depth = waiting.pop()
        test = choose(rows, weights) if np.count_nonzero(node.counts) > 1 and depth != max_depth else None
        if test is None:
            continue
        node.feature, node.cuts = test.feature, test.cuts
        for share in _shares(test, weights):
            branch, portions = rows[share > 0], (weights * share)[share > 0]
            node.children.append(len(tree))
            tree.append(Node(np.bincount(y[branch], portions, classes).astype(np.float64)))
            waiting.append((tree[-1], branch, portions, depth + 1))
    return tree


def prune(tree: list[Node], confidence: float) -> None:
    """Make a leaf of each node whose pessimistic count of errors is no more than its subtree's (C4.5)."""
    errors = [_pessimistic_errors(node.counts, confidence) for node in tree]
    for index, node in reversed(list(enumerate(tree))):
        below = sum(errors[child] for child in node.children)
        if node.children and below < errors[index]:
            errors[index] = below
        else:
            node.children = []


def flattened(tree: list[Node]) -> Trees:
    """The stage that gives the classes' shares at the leaves. Many-way tests become chains of two-way ones.

    A branch that no training row took answers as its parent would.
    """
    order = [0]
    values: list[Floats] = []
    links, tests = {}, 0
    counts = {0: tree[0].counts}
    for index in order:
        children = tree[index].children
        order += children
        counts |= {
            child: tree[child].counts if tree[child].counts.any() else counts[index] for child in children
        }
        links[index] = tests if children else ~len(values)
        if children:
            tests += len(children) - 1
        else:
            values.append(counts[index] / counts[index].sum())
    rows = [row for index in order for row in _two_way_tests(tree, index, links)]
    features, thresholds, left, right, shares = np.array(rows).reshape(-1, 5).T.copy()
    branches = np.column_stack([left, right]).astype(np.intp)
    return Trees(
        np.array([links[0]]), features.astype(np.intp), thresholds, branches, shares, np.array(values)
    )


def _shares(test: Test, weights: Floats) -> Floats:
    """How much of each row (columns) takes each branch. One with no value is spread as the others go."""
    missing = np.isnan(test.values)
    shares: Floats = (np.searchsorted(test.cuts, test.values) == np.arange(len(test.cuts) + 1)[:, None]) * 1.0
    shares[:, missing] = 0
    shares[:, missing] = (shares @ weights / weights[~missing].sum())[:, None]
    return shares


def _pessimistic_errors(counts: Floats, confidence: float) -> float:
    """The rows here times the upper confidence limit of the binomial rate of error."""
    total, right = counts.sum(), counts.max()
    return float(total * betaincinv(total - right + 1, right, 1 - confidence)) if total else 0.0


def _two_way_tests(tree: list[Node], index: int, links: dict[int, int]) -> list[tuple[float, ...]]:
    node = tree[index]
    sizes = [float(tree[child].counts.sum()) for child in node.children]
    tests: list[tuple[float, ...]] = []
    for branch, child in enumerate(node.children[:-1]):
        onward = links[node.children[-1]] if branch == len(sizes) - 2 else links[index] + branch + 1
        share = sizes[branch] / (sum(sizes[branch:]) or 1)
        tests.append((node.feature, node.cuts[branch], links[child], onward, share))
    return tests
