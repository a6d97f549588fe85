"""Tree edit distance on random trees, beside edist and x-ted. Each tool gets the trees in its own form."""

import operator
import random
from collections.abc import Iterator
from functools import partial
from itertools import starmap
from pathlib import Path

from lark import Tree

from benchmarks.peers.contest import Contest
from patrec_syntax import tree_distance
from patrec_syntax.inputs.trees import FlatTree, as_tree

PAIRS = 20


def contests(data: Path) -> Iterator[Contest]:
    from edist.ted import standard_ted
    from xted import x_ted_compute

    for size, target in ((10, None), (50, 2), (200, 2)):
        rng = random.Random(size)
        pairs = [(random_tree(rng, size), random_tree(rng, size)) for _ in range(PAIRS)]

        def job(distance, form, pairs=pairs):
            arguments = [(*form(a), *form(b)) for a, b in pairs]
            return lambda: list(starmap(distance, arguments))

        ours, from_text = (
            job(tree_distance, lambda tree: [tree]),
            job(tree_distance, lambda tree: [str(tree)]),
        )
        edist = job(standard_ted, lambda tree: (list(tree.names), [*map(tree.children, range(len(tree)))]))
        x_ted = job(x_ted_compute, lambda tree: (list(tree.parents), list(tree.names)))
        work, contest = f"tree edit distance, {size} nodes", partial(Contest, agree=operator.eq, items=PAIRS)
        yield contest(work, "edist", target, ours, edist)
        yield contest(work, "x-ted", target, ours, x_ted)
        yield contest(f"{work}, patrec reading them from text", "x-ted", None, from_text, x_ted)


def random_tree(rng: random.Random, size: int) -> FlatTree:
    """Each node picks its parent among the earlier ones."""
    nodes: list[Tree[str]] = [Tree(rng.choice("abcde"), []) for _ in range(size)]
    for number in range(1, size):
        nodes[rng.randrange(number)].children.append(nodes[number])
    return as_tree(nodes[0])
