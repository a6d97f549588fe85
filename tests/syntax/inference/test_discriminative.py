import itertools

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from patrec_base import InputError
from patrec_syntax import Grammar, Lattice, discriminate
from patrec_syntax.inference.algorithms.discriminative import training
from patrec_syntax.inference.algorithms.discriminative.rules import RuleWeights, rule_weights
from patrec_syntax.inference.algorithms.discriminative.weights import ChainWeights
from patrec_syntax.inference.algorithms.stochastic.chains import fit_chain
from patrec_syntax.regular.corpus import Corpus

TEXTS = ["".join(text) for length in range(5) for text in itertools.product("ab", repeat=length)]
FREE = "S -> a S [0.4] | b S [0.4] | ε [0.2]"
NESTED = "S -> S S [0.2] | a [0.4] | b [0.4]"


@pytest.mark.parametrize(
    "text",
    [
        FREE,
        'S -> /[ab]/ S [0.2] | "a" S [0.3] | "a" "b"+ T [0.1] | T [0.3]\nT -> "b"? [0.5] | "b" T [0.5]',
        'S -> S "a" [0.3] | T "b" "b" [0.2] | ε [0.5]\nT -> S | "a"',
    ],
)
def test_the_automaton_counts_rules_as_the_parser_does(text):
    grammar = Grammar.from_text(text)
    quick, slow = rule_weights(grammar, [*TEXTS, "a b", "ax"]), RuleWeights(grammar, [*TEXTS, "a b", "ax"])
    assert type(quick) is not RuleWeights
    rows = np.arange(len(TEXTS) + 2)
    totals = slow.totals(slow.initial, rows)
    assert quick.totals(quick.initial, rows) == pytest.approx(totals)
    rows = rows[np.isfinite(totals)]
    assert quick.counts(quick.initial, rows, np.cos(rows)) == pytest.approx(
        slow.counts(slow.initial, rows, np.cos(rows))
    )


@pytest.mark.parametrize("form", ["rules", "chains"])
def test_the_gradient_is_the_slope_of_the_loss(form, monkeypatch):
    monkeypatch.setattr(training, "_NEGLIGIBLE", 0)
    texts = TEXTS[3:15]
    truth, corpus = np.array([text[0] == "a" for text in texts], int), Corpus.of(texts)
    if form == "rules":
        classes = [rule_weights(Grammar.from_text(text), texts) for text in (FREE, NESTED)]
    else:
        classes = [ChainWeights(fit_chain(corpus.select(truth == label), 3), corpus) for label in (0, 1)]
    objective = training._Objective(classes, truth, training.Regimen())
    point = np.random.default_rng(0).normal(0, 0.05, sum(len(one.initial) for one in classes))
    objective.enlist(point, None)
    assert objective(point)[1] == pytest.approx(approx_fprime(point, lambda at: objective(at)[0]), abs=1e-4)


@pytest.mark.parametrize("text", [FREE, NESTED])
def test_like_grammars_learn_to_differ_and_keep_their_rules(text):
    grammar = Grammar.from_text(text)
    texts = [one for one in TEXTS if one.count("a") != one.count("b")]
    labels = [max("ab", key=one.count) for one in texts]
    samples = [Lattice.from_symbols(texts[0]), list(texts[1]), *texts[2:]]
    found = discriminate({"a": grammar, "b": grammar}, samples, labels)
    assert [max(found, key=lambda name: found[name].parse(one).total()) for one in texts] == labels
    for one in found.values():
        assert [rule.right for rule in one.rules] == [rule.right for rule in grammar.rules]
        assert sum(rule.weight for rule in one.rules) == pytest.approx(1, abs=1e-3)


def test_classes_that_never_compete_are_left_alone():
    grammars = {"a": Grammar.from_text("S -> a S [0.5] | a [0.5]"), "b": Grammar.from_text("S -> b [0.5]")}
    assert discriminate(grammars, ["aa", "b", "ab"], "aba") == grammars


@pytest.mark.parametrize(
    ("text", "labels", "options", "message"),
    [
        (FREE, "xx", {}, "each sample needs a label"),
        (FREE, "y", {}, "no grammar is given for the class `y`"),
        (FREE, "x", {"scale": float("nan")}, "`scale` must be a positive number"),
        (FREE, "x", {"rounds": 1.5}, "`rounds` is a whole number"),
        ("S -> A B\nA B -> a", "x", {}, "type 2 or 3"),
    ],
)
def test_bad_input_is_named(text, labels, options, message):
    with pytest.raises(InputError, match=message):
        discriminate({"x": Grammar.from_text(text)}, ["a"], labels, **options)
