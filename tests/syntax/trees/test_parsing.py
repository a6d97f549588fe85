"""The tree parser against enumeration: of a tree's derivations, and of all small trees as repairs."""

import math
import pickle
import random
from functools import cache
from itertools import product

import networkx
import numpy as np
import pytest
from lark import Tree

from patrec_base import InputError, LimitError
from patrec_syntax import Edits, Grammar, GrammarError, Nonterminal, Primitive, Rule, limits
from patrec_syntax.inputs.trees import as_tree
from patrec_syntax.rules.expressions import ANY_LABEL, Branch, Group, Repeat
from patrec_syntax.trees.text import to_brackets

LABELS = "ab"
NAMES = "STU"


def tree_grammar(text):
    return Grammar.from_text(f"%kind tree\n{text}")


def random_grammar(rng, wildcards=True):
    """Chain rules lead only to later nonterminals, so that derivations are finitely many."""

    def pattern(depth):
        label = ANY_LABEL if wildcards and rng.random() < 0.15 else Primitive(rng.choice(LABELS))
        children = tuple(child(depth - 1) for _ in range(rng.choice([0, 1, 1, 2]) if depth > 0 else 0))
        return Branch(label, children) if children else label

    def child(depth):
        item = Nonterminal(rng.choice(NAMES)) if rng.random() < 0.65 else pattern(depth)
        if rng.random() < 0.2:
            item = Group(((item,), (Nonterminal(rng.choice(NAMES)), pattern(0))))
        return Repeat(item, *rng.choice([(0, 1), (0, None), (1, 2)])) if rng.random() < 0.35 else item

    rules = [Rule(name, [pattern(depth)], rng.uniform(0.1, 1)) for name in NAMES for depth in (0, 2, 2)]
    chains = [Rule(a, [Nonterminal(b)], rng.uniform(0.1, 1)) for a, b in ("ST", "SU", "TU")]
    return Grammar(rules + rng.sample(chains, rng.randrange(4)), kind="tree")


@cache
def hedges(size):
    """Every sequence of trees with this many nodes. A tree is (label, children)."""
    return [()] * (size == 0) + [
        ((label, children), *rest)
        for first in range(1, size + 1)
        for label, children, rest in product(LABELS, hedges(first - 1), hedges(size - first))
    ]


def trees(most):
    return [hedge[0] for size in range(1, most + 1) for hedge in hedges(size) if len(hedge) == 1]


def written(tree):
    return f"({' '.join([tree[0], *map(written, tree[1])])})"


def naive(grammar):
    """A function from a tree to its derivation trees, each with the weight of its heaviest rules."""

    @cache
    def derive(name, tree):
        found = {}
        for rule in grammar.rules:
            for children, weight in match(rule.right, (tree,)) if rule.head == name else ():
                key = f"{name}({' '.join(children)})"
                found[key] = max(found.get(key, 0), weight * rule.weight)
        return found

    def match(items, hedge):
        if not items:
            yield from [((), 1)] * (not hedge)
            return
        item, rest = items[0], items[1:]
        if isinstance(item, Group):
            for option in item.options:
                yield from match(option + rest, hedge)
        elif isinstance(item, Repeat):
            for times in range(item.low, (len(hedge) if item.high is None else item.high) + 1):
                yield from match((item.item,) * times + rest, hedge)
        elif hedge:
            for (first, one), (others, other) in product(single(item, hedge[0]), match(rest, hedge[1:])):
                yield first + others, one * other

    def single(item, tree):
        if isinstance(item, Nonterminal):
            return [((key,), weight) for key, weight in derive(item.name, tree).items()]
        label, children = (item.label, item.children) if isinstance(item, Branch) else (item, ())
        fits = label.name in ("", tree[0])
        return [((f'"{tree[0]}"', *below), weight) for below, weight in match(children, tree[1]) if fits]

    return lambda tree: derive(grammar.start, tree)


def selkow(edits):
    """The cheapest way from one sequence of trees to another."""

    def whole(cost, tree):
        return cost(tree[0]) + sum(whole(cost, child) for child in tree[1])

    @cache
    def distance(seen, meant):
        ways = [0] * (not seen and not meant)
        if seen:
            ways.append(whole(edits.deletion, seen[0]) + distance(seen[1:], meant))
        if meant:
            ways.append(whole(edits.insertion, meant[0]) + distance(seen, meant[1:]))
        if seen and meant:
            relabelling = edits.substitutions([seen[0][0]], {meant[0][0]: 0})[0, 0]
            ways.append(relabelling + distance(seen[0][1], meant[0][1]) + distance(seen[1:], meant[1:]))
        return min(ways)

    return distance


@pytest.mark.parametrize("seed", range(12))
def test_derivations_are_those_found_by_enumeration(seed):
    rng = random.Random(seed)
    grammar = random_grammar(rng)
    derivations_of = naive(grammar)
    assert Grammar.from_text(grammar.to_text()) == grammar
    for tree in trees(2) + rng.sample(trees(5), 25):
        expected, parse = derivations_of(tree), grammar.parse(written(tree))
        assert parse.count() == len(expected)
        if not expected:
            assert parse.failure.position is not None
            continue
        assert parse.logp == pytest.approx(math.log(max(expected.values())))
        assert parse.total() == pytest.approx(math.log(sum(expected.values())))
        assert as_tree(parse.pattern) == as_tree(written(tree)) == as_tree(str(parse.steps[-1]))
        listed = parse.derivations(20)
        assert [math.exp(one.logp) for one in listed] == pytest.approx(sorted(expected.values())[::-1][:20])
        assert all(expected[to_brackets(one.tree)] == pytest.approx(math.exp(one.logp)) for one in listed)


@pytest.mark.parametrize("seed", range(10))
def test_repairs_are_the_best_of_all_small_trees(seed):
    rng = random.Random(seed)
    grammar = random_grammar(rng, wildcards=False)
    costs = [{label: rng.choice([1.5, 2, 3]) for label in LABELS} for _ in range(3)]
    edits = Edits(*costs[:2], math.inf if seed % 3 == 0 else costs[2])
    derivations_of, distance = naive(grammar), selkow(edits)
    language = {tree: math.log(max(found.values())) for tree in trees(5) if (found := derivations_of(tree))}
    for seen in rng.sample(trees(3), 4):
        scores = {written(tree): logp - distance((seen,), (tree,)) for tree, logp in language.items()}
        parse = grammar.parse(written(seen), edits=edits)
        by_tree = {as_tree(text): score for text, score in scores.items()}
        readings = parse.readings(3)
        assert parse.logp == pytest.approx(max(scores.values()))
        assert len({one.flat for one in readings}) == len(readings)
        assert all(one.logp == pytest.approx(by_tree[one.flat]) for one in readings if len(one.flat) <= 5)
        cost = sum(edit.cost for edit in parse.edits)
        assert grammar.parse(parse.text).logp - cost == pytest.approx(parse.logp)


@pytest.mark.parametrize("seed", range(5))
def test_uncertain_labels_weigh_every_labelling(seed):
    rng = random.Random(seed)
    grammar, shares = random_grammar(rng), [rng.random() for _ in range(4)]
    derivations_of = naive(grammar)
    root, first, inner, last = ({"a": share, "b": 1 - share} for share in shares)
    weights = [
        weight * root[w] * first[x] * inner[y] * last[z]
        for w, x, y, z in product(LABELS, repeat=4)
        for weight in derivations_of((w, ((x, ((y, ()),)), (z, ())))).values()
    ]
    parse = grammar.parse(Tree(root, [Tree(first, [inner]), last]))
    assert parse.count() == len(weights)
    assert math.exp(parse.logp) == pytest.approx(max(weights, default=0))
    assert math.exp(parse.total()) == pytest.approx(sum(weights))
    assert sum(parse.posteriors().values()) == pytest.approx(4 * bool(weights))


@pytest.mark.parametrize("seed", range(6))
def test_whatever_is_generated_parses(seed):
    grammar = random_grammar(random.Random(seed))
    drawn, smallest = grammar.sample(10, seed, max_length=12), grammar.shortest(6)
    assert all(grammar.parse(tree) and grammar.parse(grammar.show(tree)) for tree in drawn + smallest)
    assert max(len(as_tree(tree)) for tree in drawn) <= 12
    sizes = [len(as_tree(tree)) for tree in smallest]
    assert sizes == sorted(sizes)


def test_the_grammar_overrules_a_likelier_label(kernels):
    grammar = tree_grammar('S -> "+"(S S) | "1"')
    parse = grammar.parse(Tree({"t": 0.7, "+": 0.3}, ["1", {"l": 0.6, "1": 0.4}]))
    assert (parse.text, parse.logp) == ("(+ 1 1)", pytest.approx(math.log(0.12)))
    assert parse.expected_counts().tolist() == pytest.approx([1, 2])


def test_where_takes_the_best_reading_that_passes():
    parse = tree_grammar('S -> "f"(_)').parse(Tree("f", [{"a": 0.6, "b": 0.4}]), where=lambda s: "a" not in s)
    assert parse.text == "(f b)"


def test_chain_rules_may_go_round(kernels):
    parse = tree_grammar('S -> T [0.5] | "a"\nT -> S [0.5]').parse("a")
    assert (parse.count(), parse.logp, parse.total()) == (math.inf, 0, pytest.approx(math.log(4 / 3)))
    assert tree_grammar('S -> T [2] | "a"\nT -> S [0.5]').parse("a").logp == 0
    with pytest.raises(GrammarError, match=r"`S -> T \[3\]` is on a cycle"):
        tree_grammar('S -> T [3] | "a"\nT -> S [0.5]')


def test_insertions_that_gain_are_refused():
    grammar = tree_grammar('S -> "f"(T*)\nT -> "x" [9]')
    assert grammar.parse("(f x)", edits=Edits(insert=3)).edits == []
    with pytest.raises(GrammarError, match="gains more than it costs"):
        grammar.parse("(f x)", edits=Edits())


def test_edits_name_each_node_and_its_place():
    grammar = tree_grammar('S -> "f"("a" "g"(/[0-9]+/))')
    edits = Edits(substitute=math.inf)
    assert list(map(str, grammar.parse("(f (h k) a)", edits=edits).edits)) == [
        'delete "h" at 4',
        'delete "k" at 6',
        'insert "g" at 10',
        'insert "0" at 10',
    ]
    assert grammar.parse("(f b (g 12))", edits=True).text == "(f a (g 12))"
    assert grammar.parse("(f b)", edits=Edits(*[math.inf] * 3)).verdict == "rejected"


@pytest.mark.parametrize(
    ("text", "position", "reason"),
    [
        ("(g x)", 1, 'unexpected "g" at the root; expected "f"'),
        ("(f x (g f))", 8, 'unexpected "f" as child 1 of "g"; expected "x" or "y"'),
        ("(f x)", 1, '"f" needs another child; expected "g"'),
        ("(f x g)", 5, '"g" needs a child; expected "x" or "y"'),
        ("(f x (g y) x)", 11, 'unexpected "x" as child 3 of "f"; expected "g" or no child there'),
    ],
)
def test_a_failure_says_where_and_what_was_expected(text, position, reason):
    failure = tree_grammar('S -> "f"(L "g"(L)+)\nL -> "x" | Y\nY -> "y"').parse(text).failure
    assert (failure.position, failure.reason) == (position, reason)


def test_deep_and_wide_trees_need_no_recursion():
    size, grammar = 5000, tree_grammar('S -> "a"(S*) [0.5]')
    for text in ("(a " * size + ")" * size, "(a" + " a" * (size - 1) + ")"):
        parse = grammar.parse(text)
        assert parse.logp == pytest.approx(size * math.log(0.5))
        assert (parse.count(), len(parse.steps), len(parse.symbols)) == (1, size, size)
        assert as_tree(parse.pattern) == as_tree(parse.text) == as_tree(text)
        assert pickle.loads(pickle.dumps(parse)).tree == parse.tree
        assert parse.best.to_svg().count("<text") == 2 * size
    assert grammar.parse("(a " * size + "b" + ")" * size).failure.position == 3 * size


def test_the_forest_is_linear_in_the_tree():
    grammar = tree_grammar('S -> _(Any* S Any*) | "a"(Any*)\nAny -> _(Any*)')
    sizes = [
        len(grammar.engine.forest(grammar.engine.prepare("(f" + " a" * size + ")", None)).heads)
        for size in (100, 200, 300)
    ]
    assert np.diff(sizes, 2) == 0
    assert grammar.parse("(f a (b a) (a a))").count() == 4


def test_the_three_forms_of_input_agree():
    graph = networkx.DiGraph([(0, 2), (0, 1), (1, 3)])
    networkx.set_node_attributes(graph, dict(enumerate("fgxy")), "label")
    grammar = tree_grammar('S -> "f"("x" "g"(_))')
    for tree in (graph, graph.to_undirected(), Tree("f", ["x", Tree("g", ["y"])]), "f(x g(y))"):
        assert grammar.parse(tree).text == "(f x (g y))"
    assert [leaf.start_pos for leaf in grammar.parse(graph).tree.children] == [0, 1, 2, 3]
    with pytest.raises(InputError, match="list is no tree"):
        grammar.parse(["f", "x"])


def test_limits_are_named(monkeypatch):
    grammar = tree_grammar('S -> "a"(S*)')
    monkeypatch.setattr(limits, "states", 1000)
    with pytest.raises(GrammarError, match=r"limits\.states"):
        tree_grammar('S -> "a"(("b"{100000}){100000})').parse("(a b)")
    monkeypatch.setattr(limits, "chart", 100)
    with pytest.raises(LimitError, match=r"limits\.chart"):
        grammar.parse("(a" + " a" * 100 + ")")
