"""How long tree parsing takes, and loading a large grammar: python -m benchmarks.trees DATA_FOLDER"""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.timing import print_table, print_versions, seconds, shown
from patrec_syntax import Grammar, Nonterminal, Primitive, Rule
from patrec_syntax.inputs.trees import FlatTree, as_tree
from patrec_syntax.rules.expressions import Branch

ANY_SHAPE = Grammar.from_text('%kind tree\nS -> "a"(S*)')


def local_grammar(trees: Sequence[FlatTree]) -> Grammar:
    """One nonterminal a label, and one rule for each node with its children, weighted by frequency."""
    counts = Counter(
        (name, tuple(tree.names[child] for child in tree.children(node)))
        for tree in trees
        for node, name in enumerate(tree.names)
    )
    totals = Counter(name for tree in trees for name in tree.names)
    rules = []
    for (name, children), count in counts.items():
        pattern = Branch(Primitive(name), tuple(map(Nonterminal, children))) if children else Primitive(name)
        rules.append(Rule(Nonterminal(name), [pattern], count / totals[name]))
    return Grammar(rules, kind="tree")


def rows(data: Path) -> Iterator[tuple[str, str]]:
    for size in (10_000, 100_000):
        shapes = {"a chain": "(a " * size + ")" * size, "one node and its children": f"(a{' a' * size})"}
        for name, text in shapes.items():
            yield f"{name}, {size:,} nodes", shown(seconds(lambda text=text: ANY_SHAPE.parse(text), 2))
    damaged = f"(a{' a b' * 5_000})"
    yield "repairing 5,000 of 10,000 nodes", shown(seconds(lambda: ANY_SHAPE.parse(damaged, edits=True), 2))
    trees = list(map(as_tree, (data / "gum/train.trees").read_text(encoding="utf-8").splitlines()))
    grammar = local_grammar(trees)
    text, sample = grammar.to_text(), trees[:500]
    duration = seconds(lambda: Grammar.from_text(text).parse(trees[0]), 2)
    yield f"reading the {len(grammar.rules):,} rules of `gum`, and the first parse", shown(duration)
    nodes = sum(map(len, sample)) / len(sample)
    duration = seconds(lambda: [grammar.parse(tree) for tree in sample], 2) / len(sample)
    yield f"a `gum` tree under them, {nodes:.0f} nodes on average", shown(duration)
    small = next(tree for tree in trees if len(tree) == 20)
    small = FlatTree(("wrong", *small.labels[1:]), small.arities)
    yield (
        "repairing a tree of 20 nodes under them",
        shown(seconds(lambda: grammar.parse(small, edits=True), 1)),
    )


if __name__ == "__main__":
    print_versions("numpy", "numba")
    print_table(["work", "time"], rows(Path(sys.argv[1])))
