"""The tree classifier. Its table of fragments is checked against the parser."""

import math
import random
import subprocess
import sys

import numpy as np
import pytest
from lark import Tree

import patrec
from patrec.classes.trees.evidence import Evidence
from patrec.classes.trees.fragments import FAMILIES, count_fragments, described
from patrec.classes.trees.matcher import TreeMatcher
from patrec_base import InputError
from patrec_syntax import Grammar

LABELS = ["a", "_", "Any", 'q"{x} -> y', "a/b.c*[", "a/b d", "<\\>", "two\nlines"]


def random_tree(rng, depth, doubt=0.0):
    label = rng.choice(LABELS)
    if rng.random() < doubt:
        label = {name: rng.uniform(0.1, 1) for name in rng.sample(LABELS, 2)}
    return Tree(label, [random_tree(rng, depth - 1, doubt) for _ in range(rng.randint(0, 3) if depth else 0)])


def sums(count, seed):
    """The same labels in both classes: only the side on which they nest differs."""
    rng, examples = random.Random(seed), []
    for side in ["left", "right"] * count:
        tree = "(* x y)"
        for _ in range(rng.randint(1, 4)):
            tree = f"(+ {tree} {rng.choice('xyz')})" if side == "left" else f"(+ {rng.choice('xyz')} {tree})"
        examples.append((tree, side))
    return examples


@pytest.fixture(scope="module", params=["discriminative", "stochastic", "k-testable"])
def model(request):
    return patrec.train(sums(15, 0), method=request.param)


@pytest.mark.parametrize(
    "families", [*([name] for name in FAMILIES), list(FAMILIES)], ids=lambda names: names[-1]
)
def test_the_table_sums_the_derivations(families):
    rng = random.Random(1)
    trees = [described(random_tree(rng, 3, doubt)) for doubt in [0, 0, 0, 0, 0.3, 0.3]]
    fragments = list({key: None for tree in trees[1:-1] for key in count_fragments(tree, families)})
    weights = np.random.default_rng(0).choice([0, 1, 7, 300], (len(fragments), 1))
    matcher = TreeMatcher.from_evidence(["A"], Evidence(fragments, weights))
    assert fragments
    assert matcher.grammars["A"].to_text().replace("%primitives\n", "") == matcher.grammars.texts()["A"]
    for tree in trees:
        whole, explained = matcher.grammars["A"].parse(tree), matcher.explain(tree, "A")[0]
        assert matcher.scores(tree)[0] == pytest.approx(whole.total(), abs=1e-9)
        assert (explained.total(), explained.logp) == pytest.approx((whole.total(), whole.logp))


def test_tells_classes_apart_by_structure(model):
    for tree, side in sums(5, 1):
        result = model.classify(tree)
        assert (result.verdict, result.label, result.text) == ("accepted", side, tree)
        assert model.scores(tree)[side] == pytest.approx(model.grammars[side].parse(tree).total())


def test_fits_alike_compiled_and_not(kernels):
    model = patrec.train(sums(4, 0), method="discriminative")
    assert [model.classify(tree).label for tree, _ in sums(2, 1)] == ["left", "right"] * 2


def test_survives_unseen_labels(model):
    assert model.classify("(+ (+ (* new y) other) x)", reject=False).label == "left"
    assert all(map(math.isfinite, model.scores("(all (of) them are new)").values()))


def test_rejects_a_foreign_tree(model):
    assert model.classify("(all (of them) (are new))").verdict == "rejected"


@pytest.mark.parametrize("method", ["discriminative", "stochastic"])
def test_a_tree_of_unseen_labels_is_rejected_however_few_the_samples(method):
    model = patrec.train([("(f x)", "one"), ("(g x y)", "two")], method=method)
    verdicts = [model.classify(tree).verdict for tree in ("(f x)", "(g x y)", "(new other)")]
    assert verdicts == ["accepted", "accepted", "rejected"]


def test_one_class_rejects_a_foreign_tree():
    model = patrec.train({"sum": [tree for tree, _ in sums(15, 0)]})
    assert [bool(model.classify(tree)) for tree in ("(+ z (* x y))", "(x (* +) (* +))")] == [True, False]


def test_uncertain_labels(model):
    result = model.classify(
        Tree("+", ["x", Tree({"*": 0.7, "+": 0.3}, ["x", {"y": 0.6, "q": 0.4}])]), reject=False
    )
    assert result.label == "right"
    assert [found.detected for found in result.primitives] == ["+", "x", "*", "x", "y"]


def test_an_edited_grammar_takes_effect(model, tmp_path):
    tree = "(+ (+ (* x y) z) x)"
    path = model.export(tmp_path / "grammars")[1]
    path.write_text(path.read_text() + f'{model.grammars["right"].start} -> "+"(_(Any*) "x") [1e9]\n')
    model.with_grammars(tmp_path / "grammars").save(tmp_path / "edited.patrec")
    edited = patrec.load(tmp_path / "edited.patrec")
    assert (model.classify(tree).label, edited.classify(tree, reject=False).label) == ("left", "right")
    assert edited.scores(tree)["left"] == model.scores(tree)["left"]
    with pytest.raises(InputError, match="%kind tree"):
        model.with_grammars({"left": Grammar.from_text("S -> a")})


def test_a_saved_model_predicts_without_scikit_learn(tmp_path):
    model, tree = patrec.train(sums(10, 0)), "(+ x (* x y))"
    assert "100.0% right on 20 held-out trees" in model.summary
    model.save(tmp_path / "m.patrec")
    assert patrec.load(tmp_path / "m.patrec").scores(tree) == model.scores(tree)
    script = f"import patrec, sys; result = patrec.load(sys.argv[1]).classify({tree!r})\n"
    script += "print(result.tree.data, 'sklearn' in sys.modules)"
    run = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "m.patrec"], capture_output=True, text=True
    )
    assert run.stdout.split() == ["Evidence", "False"]


def test_sparsity_shrinks_the_grammars():
    small, large = (patrec.train(sums(10, 0), options={"sparsity": amount}) for amount in (0.5, 0))
    assert len(small.grammars["left"].rules) < len(large.grammars["left"].rules)


@pytest.mark.parametrize("method", ["auto", "discriminative", "generative"])
@pytest.mark.parametrize(
    "examples",
    [
        [("(f x)", "one")],
        [("(f x)", "one")] * 6,
        [("(f x)", "one"), ("(g y)", "other")],
        [("(f x)", "one")] * 3 + [("(f x)", "other"), ("(f x)", "other")],
    ],
)
def test_very_little_data(examples, method, tmp_path):
    patrec.train(examples, method=method).save(tmp_path / "m.patrec")
    result = patrec.load(tmp_path / "m.patrec").classify("(f x)")
    assert (result.label, result.text) == ("one", "(f x)")


def test_a_deep_tree():
    deep = "(+ x " * 1500 + "(* x y)" + ")" * 1500
    model = patrec.train([*sums(3, 0), (deep, "right")], method="discriminative")
    assert len(model.classify(deep).primitives) == 3003


@pytest.mark.parametrize(
    "choices",
    [{"method": "ecgi"}, {"options": {"k": 2}}, {"options": {"sparsity": -1}}, {"detector": "knn"}],
)
def test_bad_choices(choices):
    with pytest.raises(InputError):
        patrec.train(sums(2, 0), **choices)


def test_a_damaged_table_is_refused():
    matcher = patrec.train(sums(2, 0), method="discriminative").matcher
    settings, arrays = matcher.stored()
    with pytest.raises(InputError, match="damaged"):
        TreeMatcher.restored(matcher.grammars, (settings, arrays | {"weights": arrays["weights"][1:]}))


def test_rpni_gets_the_other_classes_as_negatives():
    def negated(times):
        return "(not " * times + "(and x x)" + ")" * times

    model = patrec.train([(negated(times), ("even", "odd")[times % 2]) for times in range(8)], method="rpni")
    assert [model.classify(negated(times), reject=False).label for times in (20, 21)] == ["even", "odd"]
