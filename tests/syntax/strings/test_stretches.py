"""Long inputs under regular grammars, parsed a stretch at a time, against the chart."""

import math
import pickle
import random

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from patrec_base import LimitError
from patrec_syntax import Edits, Grammar, Lattice, limits
from patrec_syntax.strings import parser
from patrec_syntax.strings.stretches import search
from tests.syntax import naive
from tests.syntax.strings.test_best import linear_grammar

AMBIGUOUS = "S -> a S [0.5] | b S [0.3] | a A \n A -> a B | b B | a S [0.1] \n B -> a | b"


def shorten(patch, nodes):
    patch.setattr(parser, "_LONG", 1)
    patch.setattr(search, "_MOST_NODES", nodes)


def answers(parse):
    if parse:
        weight = sum(math.log(step.rule.weight) for step in parse.steps)
        read = parse.lattice.logps[parse.best.path].sum() - sum(edit.cost for edit in parse.edits)
        assert weight + read == approx(parse.logp)
    return [one.logp for one in parse.derivations(3) + parse.readings(3)]


@pytest.mark.parametrize("edits", [None, Edits(2.1, 1.3, {"a": 1, ("b", "a"): 0.5})])
def test_the_answers_are_the_charts(kernels, monkeypatch, edits):
    for seed in range(25):
        rng = random.Random(seed)
        grammar, text = linear_grammar(rng), "".join(rng.choices("ab", k=rng.randint(1, 8)))
        for x in (text, naive.random_lattice(rng, rng.randint(1, 8))[0]):
            expected = answers(grammar.parse(x, edits))
            with monkeypatch.context() as patch:
                shorten(patch, rng.randint(1, 4))
                assert answers(grammar.parse(x, edits)) == approx(expected)


@pytest.mark.parametrize("text", ["aabaab?ab", "aabbbb", "?", "abbbbbbbbb"])
def test_a_rejection_has_the_charts_reason(monkeypatch, text):
    expected = Grammar.from_text(AMBIGUOUS).parse(text).failure
    shorten(monkeypatch, 2)
    assert expected
    assert Grammar.from_text(AMBIGUOUS).parse(text).failure == expected


@pytest.mark.parametrize("in_stretches", [False, True])
def test_a_rejection_looks_past_what_is_skipped_first(monkeypatch, in_stretches):
    if in_stretches:
        shorten(monkeypatch, 2)
    lattice = Lattice.from_arcs([(0, 1, None, 0.0), (1, 2, None, 0.0), (2, 3, "b", 0.0)])
    assert str(Grammar.from_regex("ab").parse(lattice).failure) == 'at 2: unexpected "b"; expected "a"'


@pytest.mark.parametrize("x", ["aab" * 1000, Lattice.from_probs(np.full((3000, 2), 0.5), "ab")])
def test_no_table_grows_with_the_input(monkeypatch, x):
    grammar = Grammar.from_text(AMBIGUOUS)
    expected = grammar.parse(x).logp
    monkeypatch.setattr(limits, "chart", 15_000)
    with pytest.raises(LimitError):
        grammar.parse(x)
    shorten(monkeypatch, 100)
    parse = pickle.loads(pickle.dumps(grammar.parse(x)))
    assert (parse.logp, len(parse.leaves)) == (approx(expected), 3000)
