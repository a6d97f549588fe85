"""Classifying trees with default options, and tree edit distance beside edist and x-ted.

    python benchmarks/tree_learning.py DATA

DATA holds `questions` and `glycans`, each with `train.tsv` and `test.tsv`. Without it, only distances are
timed. The peers are left out unless installed: `pip install edist x-ted`. Times are processor time.
"""

import argparse
import random
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from lark import Tree
from timing import print_table, print_versions, seconds, shown

import patrec
from patrec.datasets import read_examples
from patrec_base import kernel_mode
from patrec_syntax import tree_distance
from patrec_syntax.inputs.trees import FlatTree, as_tree

_PAIRS = 20


def accuracy_row(folder: Path) -> list[str]:
    started = time.process_time()
    model = patrec.train(folder / "train.tsv")
    training, tests = time.process_time() - started, read_examples(folder / "test.tsv")
    started = time.process_time()
    results = [model.classify(test.pattern) for test in tests]
    each = (time.process_time() - started) / len(tests)
    right = sum(
        bool(result) and result.label == test.label for result, test in zip(results, tests, strict=True)
    )
    return [folder.name, f"{right / len(tests):.1%}", shown(training), shown(each), model.summary]


def random_tree(rng: random.Random, size: int) -> FlatTree:
    """Each node picks its parent among the earlier ones."""
    nodes: list[Tree[str]] = [Tree(rng.choice("abcde"), []) for _ in range(size)]
    for number in range(1, size):
        nodes[rng.randrange(number)].children.append(nodes[number])
    return as_tree(nodes[0])


def measures(a: FlatTree, b: FlatTree) -> dict[str, Callable[[], float]]:
    """Each tool gets the trees in its own form."""
    tools = {
        "patrec": partial(tree_distance, a, b),
        "patrec, from text": partial(tree_distance, str(a), str(b)),
    }
    if find_spec("edist"):
        from edist.ted import standard_ted

        ours, theirs = ([tree.children(node) for node in range(len(tree))] for tree in (a, b))
        tools["edist"] = partial(standard_ted, list(a.names), ours, list(b.names), theirs)
    if find_spec("xted"):
        from xted import x_ted_compute

        tools["x-ted"] = partial(x_ted_compute, *map(list, (a.parents, a.names, b.parents, b.names)))
    return tools


def distance_rows(size: int) -> Iterator[list[str]]:
    rng = random.Random(size)
    pairs = [measures(random_tree(rng, size), random_tree(rng, size)) for _ in range(_PAIRS)]
    if any(len({float(measure()) for measure in pair.values()}) > 1 for pair in pairs):
        raise SystemExit("the distances differ")
    for tool in pairs[0]:
        yield [str(size), tool, shown(seconds(lambda tool=tool: [pair[tool]() for pair in pairs]) / _PAIRS)]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("data", type=Path, nargs="?")
    data = arguments.parse_args().data
    print_versions("numpy", "numba")
    if data:
        rows = (accuracy_row(data / name) for name in ("questions", "glycans"))
        print_table(["set", "right", "training", "one tree", "model"], rows)
        print()
    with kernel_mode("compiled"):
        print_table(
            ["nodes", "tool", "one pair"], (row for size in (10, 50, 200) for row in distance_rows(size))
        )


if __name__ == "__main__":
    main()
