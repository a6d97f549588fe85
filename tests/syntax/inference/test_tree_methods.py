"""Inferring tree grammars: known languages, and k-testable languages against their definition."""

import math
import random
from itertools import product

import pytest
from lark import Tree

from patrec_base import InputError
from patrec_syntax import Grammar, infer
from patrec_syntax.inputs.trees import as_tree

METHODS = ["auto", "stochastic", "k-testable", "rpni"]


def some(rng, depth, make):
    return " ".join(make() for _ in range(rng.randint(1, depth + 1)))


def expression(rng, depth):
    def operand():
        return expression(rng, depth - 1) if depth > 1 and rng.random() < 0.6 else rng.choice("xyz012")

    return f"(neg {operand()})" if rng.random() < 0.25 else f"({rng.choice('+*')} {operand()} {operand()})"


def nested_list(rng, depth):
    def item():
        return nested_list(rng, depth - 1) if depth > 1 and rng.random() < 0.2 else rng.choice("abc")

    return f"(list {some(rng, depth, item)})"


def cons(rng, depth):
    return f"(cons {rng.choice('abc')} {cons(rng, depth - 1) if rng.randint(0, depth) else 'nil'})"


def call(rng, depth):
    return f"(call {rng.choice('fg')} {some(rng, depth, lambda: rng.choice('xy'))} end)"


def glossary(rng, depth):
    return "(dl " + some(rng, depth, lambda: f"(dt {rng.choice('ab')}) (dd {rng.choice('xy')})") + ")"


def register(rng, depth):
    return (
        f"(doc {some(rng, depth, lambda: rng.choice(['(person (name first last))', '(firm (name brand))']))})"
    )


def twins(rng, depth):
    if depth and rng.random() < 0.7:
        return f"(g {twins(rng, depth - 1)} {twins(rng, depth - 1)})"
    return "(f {0} {0})".format(rng.choice("abc"))


def formula(rng, depth):
    """Its text and its value."""
    if not depth or rng.random() < 0.2:
        return rng.choice([("T", True), ("F", False)])
    (left, one), (right, other) = formula(rng, depth - 1), formula(rng, depth - 1)
    return rng.choice([(f"(not {left})", not one), (f"(and {left} {right})", one and other)])


def all_trees(size, labels):
    if size == 1:
        return list(labels)
    return [f"({label} {forest})" for label in labels for forest in all_forests(size - 1, labels)]


def all_forests(size, labels):
    if not size:
        return [""]
    return [
        f"{first} {rest}"
        for taken in range(1, size + 1)
        for first, rest in product(all_trees(taken, labels), all_forests(size - taken, labels))
    ]


NEAR_MISSES = {
    expression: ["(+ x)", "(+ x y z)", "(neg x y)", "(x y)", "(+ x +)"],
    nested_list: ["(a b)", "(list list)", "(list (a b))"],
    cons: ["(cons nil a)", "(cons a b)", "(cons nil nil)", "(cons a nil nil)", "(cons (cons a nil) nil)"],
    call: ["(call x y end)", "(call f g end)", "(call f x)", "(call f end x end)"],
    glossary: ["(dl (dt a))", "(dl (dd x) (dt a))", "(dl (dt x) (dd a))", "(dl (dt a) (dd x) (dt a))"],
    register: ["(doc (firm (name first last)))", "(doc (person (name brand)))"],
    twins: ["(f a b)", "(g a a)", "(g (f a a) (f b c))"],
}


@pytest.mark.parametrize("language", NEAR_MISSES)
def test_generalises_to_larger_trees_and_no_near_misses(language):
    rng = random.Random(0)
    samples = [language(rng, 3) for _ in range(40)]
    grammar = infer(samples)
    assert "Chosen by validation" in grammar.comment
    assert all(map(grammar.parse, samples + [language(rng, 6) for _ in range(10)]))
    assert not any(map(grammar.parse, NEAR_MISSES[language]))
    assert Grammar.from_text(grammar.to_text()) == grammar
    assert not grammar.check()


def test_three_samples_show_recursion():
    grammar = infer(["(S a b)", "(S a (S a b) b)", "(S a (S a (S a b) b) b)"])
    assert grammar.parse("(S a (S a (S a (S a b) b) b) b)")
    assert not grammar.parse("(S b (S a b) a)")


@pytest.mark.parametrize("k", [2, 3, 4])
def test_k_testable_is_its_definition(k):
    def top(tree, node, depth):
        return (
            tree.labels[node],
            *[top(tree, child, depth - 1) for child in tree.children(node) if depth > 1],
        )

    def forks(tree):
        return {top(tree, node, k) for node in range(len(tree))}

    trees = [as_tree(text) for size in range(1, 5) for text in all_trees(size, "ab")]
    samples = random.Random(k).sample(trees, 25)
    grammar, seen = infer(samples, method="k-testable", k=k), set().union(*map(forks, samples))
    for tree in trees:
        starts = any(top(tree, 0, k - 1) == top(sample, 0, k - 1) for sample in samples)
        assert bool(grammar.parse(tree)) == (starts and forks(tree) <= seen)


def test_weights_are_relative_frequencies():
    grammar = infer(["(f x)", "(f x)", "(f x)", "(f y)"], method="k-testable")
    assert math.exp(grammar.parse("(f y)").logp) == pytest.approx(0.25)


def test_the_probabilities_of_repetition_sum_to_one():
    grammar = infer(["(l a)", "(l a a)", "(l a a a)", "(l a)"], method="stochastic")
    shares = [math.exp(grammar.parse(f"(l {'a ' * length})").total()) for length in range(1, 20)]
    assert sum(shares) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("method", ["auto", "rpni"])
def test_learns_which_formulas_are_true(method):
    rng = random.Random(0)
    known = [formula(rng, 3) for _ in range(120)]
    grammar = infer(
        [text for text, value in known if value], [text for text, value in known if not value], method
    )
    for text, value in (formula(rng, 6) for _ in range(30)):
        assert bool(grammar.parse(text)) == value


@pytest.mark.parametrize("method", ["auto", "k-testable", "rpni"])
def test_fits_any_samples(method):
    trees = [text for size in range(2, 5) for text in all_trees(size, "ab")]
    for seed in range(4):
        chosen = random.Random(seed).sample(trees, 16)
        grammar = infer(chosen[:8], chosen[8:], method)
        assert [bool(grammar.parse(tree)) for tree in chosen] == [True] * 8 + [False] * 8


def test_a_negative_stops_repetition():
    samples = ["(l a)", "(l a a)", "(l a a a)"]
    assert infer(samples, method="stochastic").parse("(l a a a a a)")
    assert not infer(samples, ["(l a a a a)"], "stochastic").parse("(l a a a a a)")


@pytest.mark.parametrize("method", METHODS)
def test_smoothing_gives_every_tree_some_probability(method):
    grammar = infer(["(f a)", "(f a a)", "(f a a a)", "(f (f a))"], ["(z a)"], method, smooth=True)
    totals = [grammar.parse(text).total() for size in range(1, 4) for text in all_trees(size, "faz")]
    assert all(map(math.isfinite, totals))
    assert 0.2 < sum(map(math.exp, totals)) < 1
    assert not grammar.parse("(f new)")
    assert infer(["(f a)"], method=method, smooth=True, open_alphabet=10).parse("(f new)")


@pytest.mark.parametrize("method", METHODS)
def test_awkward_samples(method):
    samples = [
        "(a " * 2000 + "b" + ")" * 2000,
        Tree("Tree", ["_", "Any", '"', "a b", {"ε": 0.6, "<": 0.4}]),
        Tree("x", []),
    ]
    for smooth in (False, True):
        grammar = infer(samples, method=method, smooth=smooth)
        assert all(map(grammar.parse, samples))
        assert Grammar.from_text(grammar.to_text()) == grammar


@pytest.mark.parametrize(
    ("negatives", "options"),
    [
        ([], {"method": "k-testable", "k": 0}),
        (["(f (f (f a)))"], {"method": "k-testable", "k": 2}),
        (["(f (f (f a)))"], {"method": "stochastic"}),
        ([], {"open_alphabet": -1}),
        ([Tree("f", [Tree("f", [{"a": 0.9, "b": 0.1}])])], {}),
    ],
)
def test_what_cannot_be_done_is_refused(negatives, options):
    with pytest.raises(InputError):
        infer(["(f (f a))", "(f (f (f (f a))))"], negatives, **options)
