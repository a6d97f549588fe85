"""The library's tree grammars against oracles that share none of their rules."""

import random

import patrec
from patrec_syntax.inputs.trees import as_tree

PARTS = {"⿰": 2, "⿱": 2, "⿲": 3, "⿳": 3, "⿸": 2, "⿺": 2, "⿻": 2, "⿵": 2}


def random_tree(rng, inner, leaves, depth=3):
    if depth == 0 or rng.random() < 0.35:
        return rng.choice(leaves)
    children = [random_tree(rng, inner, leaves, depth - 1) for _ in range(rng.choice([1, 2, 2, 2, 2, 3]))]
    return f"({rng.choice(inner)} {' '.join(children)})"


def verdicts(name, texts, oracle):
    grammar, expected = patrec.grammar(name), [oracle(as_tree(text)) for text in texts]
    assert [bool(grammar.parse(text)) for text in texts] == expected
    return set(expected)


def test_expressions_have_the_right_number_of_arguments():
    counts = {
        "+": (2, 3),
        "-": (1, 2),
        "/": (2,),
        "sin": (1,),
        "max": (2, 3),
        "=": (2,),
        "x": (0,),
        "2.5": (0,),
    }

    def oracle(tree):
        fit = all(arity in counts[name] for name, arity in zip(tree.names, tree.arities, strict=True))
        return fit and "=" not in tree.names[1:]

    rng = random.Random(0)
    texts = [random_tree(rng, list(counts)[:7], ["x", "2.5"]) for _ in range(200)]
    assert verdicts("expression-tree", texts, oracle) == {True, False}


def test_characters_have_each_part_in_its_place():
    places = {"氵": {("⿰", 0), ("⿲", 0)}, "灬": {("⿱", 1), ("⿳", 2)}, "辶": {("⿺", 0)}}

    def oracle(tree):
        placed = (
            (name, index) in places.get(tree.names[child], [(name, index)])
            for node, name in enumerate(tree.names)
            for index, child in enumerate(tree.children(node))
        )
        whole = tuple(PARTS.get(name, 0) for name in tree.names) == tree.arities
        return whole and tree.names[0] not in places and all(placed)

    rng = random.Random(0)
    texts = [random_tree(rng, list(PARTS), [*"木口日月", *places], 2) for _ in range(400)]
    assert verdicts("chinese-character", texts, oracle) == {True, False}
