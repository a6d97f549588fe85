"""Whatever the samples, a method gives a grammar that is right on them, or says why not."""

import random

import pytest
from lark import Tree

import patrec
from patrec_base import LimitError
from patrec_syntax import Grammar, infer, limits
from patrec_syntax.inference import methods
from patrec_syntax.inference.algorithms.merging.prefix_tree import PrefixTree

ODD = [
    '"',
    "'",
    "\\",
    "/",
    "|",
    "->",
    "ε",
    "#",
    "%start",
    "[0.5]",
    "a b",
    " ",
    "\n",
    "\0",
    "｜",
    "Any",
    "007",
]
SAMPLES = {
    "one": ["a"],
    "only ε": ["", ""],
    "repeats": ["ab"] * 9,
    "odd symbols": [ODD[start : start + 3] for start in range(0, len(ODD), 3)],
    "texts and lists": ["ab", ["ab", "c"], [1, 2]],
}
QUICK = {"inside-outside": {"rounds": 2, "nonterminals": 2}}


@pytest.mark.parametrize("samples", SAMPLES.values(), ids=SAMPLES)
@pytest.mark.parametrize("method", methods())
def test_the_grammar_can_be_read_back_and_accepts_the_samples(method, samples):
    grammar = infer(samples, method=method, effort=0.001, **QUICK.get(method, {}))
    assert Grammar.from_text(grammar.to_text()) == grammar
    assert all(map(grammar.parse, samples))


@pytest.mark.parametrize("method", ["canonical", "chunk-merge", "rpni"])
def test_a_negative_word_does_not_get_in_by_being_cut(method):
    grammar = infer(["a b", "b a", "a"], ["ab"], method, effort=0.01)
    assert [bool(grammar.parse(text)) for text in ("a b", "ab")] == [True, False]


def test_trees_that_differ_only_far_down_are_listed():
    trees = [Tree("x", [])]
    for _ in range(300):
        trees.append(Tree("f", [trees[-1]]))
    grammar = infer(trees[-1:], trees[-2:-1], "k-testable")
    assert [bool(grammar.parse(tree)) for tree in trees[-2:]] == [False, True]


@pytest.mark.parametrize(
    ("samples", "method", "options", "limit"),
    [
        (["ab" * 25_000], "left-to-right", {}, "chart"),
        (["ab" * 5000, "a"], "left-to-right", {}, "work"),
        (["ab"], "left-to-right", {"states": 10_000}, "grammar"),
        (["ab" * 5000], "baum-welch", {"states": 900}, "work"),
        (["ab" * 100], "inside-outside", {}, "work"),
    ],
)
def test_what_is_too_large_meets_a_limit_at_once(samples, method, options, limit):
    with pytest.raises(LimitError, match=f"`{limit}`"):
        infer(samples, method=method, **options)


def test_a_string_too_long_to_align_meets_a_limit(monkeypatch):
    model = patrec.train({"x": ["abab"], "y": ["bbaa"]}, method="canonical")
    monkeypatch.setattr(limits, "work", 399)
    with pytest.raises(LimitError, match="`work`"):
        model.classify("ab" * 50)


@pytest.mark.parametrize("seed", range(30))
def test_the_prefix_tree_has_the_prefixes_in_order_however_they_part(seed):
    draw = random.Random(seed)
    strings = [tuple(draw.choices("abc", k=draw.randint(0, 9))) for _ in range(draw.randint(1, 6))]
    prefixes = sorted(
        {one[:end] for one in strings for end in range(len(one) + 1)}, key=lambda one: (len(one), one)
    )
    tree = PrefixTree.of(strings, "abc")
    assert tree.parent[1:].tolist() == [prefixes.index(one[:-1]) for one in prefixes[1:]]
    assert tree.symbol[1:].tolist() == ["abc".index(one[-1]) for one in prefixes[1:]]
    assert tree.visits.tolist() == [sum(other[: len(one)] == one for other in strings) for one in prefixes]
    assert tree.ends.tolist() == list(map(prefixes.index, strings))
