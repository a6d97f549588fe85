"""The best derivation of a tree, found with one edge a node, against that of the whole forest."""

import random

from patrec_syntax import Grammar
from patrec_syntax.forest.scoring import best_tags

NAMES = "SABC"


def random_grammar(rng):
    """Few weights, so that ties abound. Chain rules lead only to later names."""
    rules = [f'{name} -> "x"' for name in NAMES]
    for index, name in enumerate(NAMES):
        rules += [f"{name} -> {other}" for other in NAMES[index + 1 :] if rng.random() < 0.5]
        for _ in range(3):
            first, second = rng.choices([*NAMES, '"x"', "A*", '"f"(S B)'], k=2)
            rules.append(f'{name} -> "f"({first} {second})')
    rng.shuffle(rules)
    return Grammar.from_text(
        "%kind tree\n%start S\n" + "\n".join(f"{rule} [{rng.choice([1, 1, 0.5])}]" for rule in rules)
    )


def random_tree(rng, depth):
    return (
        f"(f {random_tree(rng, depth - 1)} {random_tree(rng, depth - 1)})"
        if rng.random() < depth / 3
        else "x"
    )


def test_ties_break_as_in_the_whole_forest():
    accepted = 0
    for seed in range(150):
        rng = random.Random(seed)
        engine = random_grammar(rng).engine
        arcs = engine.prepare(random_tree(rng, 3), None)
        if best := engine.best(arcs):
            forest = engine.forest(arcs)
            assert (best.logp, best.events.tolist()) == (
                forest.best_score[forest.goal],
                best_tags(forest).tolist(),
            )
            accepted += 1
    assert accepted > 75


def test_the_forest_is_not_built_for_the_best_alone(monkeypatch):
    grammar = Grammar.from_text('%kind tree\nS -> "f"(S S) | A | "x"\nA -> "x" [2]')
    monkeypatch.delattr(type(grammar.engine), "_forest")
    assert repr(grammar.parse("(f x x)").tree).count("'A'") == 2
