"""What long inputs do to save work, against doing all of it on short ones."""

import math
import random

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import patrec
from patrec_base import kernel_mode
from patrec_syntax import Edits, Grammar, Lattice, budget
from patrec_syntax.forest import sums
from patrec_syntax.regular import viterbi
from patrec_syntax.strings import parser
from patrec_syntax.strings.earley import chart
from tests.syntax import naive


def answers(grammar, lattice, edits):
    parse = grammar.parse(lattice, edits)
    readings, derivations = parse.readings(6), parse.derivations(8)
    assert len({tuple(one.symbols) for one in readings}) == len(readings)
    told_apart = {
        (str(one.tree), str(one.edits), one.path.tobytes(), round(one.logp, 9)) for one in derivations
    }
    assert len(told_apart) == len(derivations)
    return [parse.logp, parse.total(), len(readings), *(one.logp for one in readings + derivations)]


@pytest.mark.parametrize("threshold", ["_MANY_NODES", "_MANY_REPAIRS"])
@pytest.mark.parametrize("make", [naive.plain_grammar, naive.regex_grammar])
def test_a_part_of_the_forest_or_of_the_repairs_gives_the_same(monkeypatch, threshold, make):
    for seed in range(20):
        rng = random.Random(seed)
        grammar, (lattice, _) = make(rng)[0], naive.random_lattice(rng, rng.randint(1, 4))
        for edits in (None, Edits(2, 1.5, {"a": 1, ("b", "a"): 0.5})):
            expected = answers(grammar, lattice, edits)
            with monkeypatch.context() as patch:
                patch.setattr(parser, threshold, 0)
                assert answers(grammar, lattice, edits) == approx(expected)


def test_posteriors_under_a_condition_take_in_every_repair(monkeypatch):
    def posteriors():
        return Grammar.from_regex("[abc]{2}").parse("xc", Edits(math.inf, math.inf), where=bool).posteriors()

    expected = posteriors()
    monkeypatch.setattr(parser, "_MANY_REPAIRS", 0)
    assert posteriors() == approx(expected)


def test_readings_of_long_noise_need_no_whole_forest(monkeypatch):
    grammar = patrec.grammar("arithmetic")
    scores = np.random.default_rng(0).dirichlet(np.ones(len(grammar.primitives)), 45)
    parse = grammar.parse(Lattice.from_probs(scores, grammar.primitives))
    with monkeypatch.context() as patch:
        patch.setattr(parser, "_MANY_NODES", math.inf)
        expected = [one.symbols for one in parse.readings(10)]
    monkeypatch.setattr(parser.Parser, "forest", None)
    assert [one.symbols for one in grammar.parse(parse.lattice).readings(10)] == expected


@pytest.mark.parametrize(
    "text", ["S -> a S [0.4] | b S [0.3] | b", "S -> S S [0.3] | a S b [0.2] | T [0.5]\nT -> S [0.1] | a | b"]
)
@pytest.mark.parametrize("build", [Lattice.from_probs, Lattice.from_ctc])
def test_kernels_that_pause_for_an_interrupt_go_on_where_they_were(monkeypatch, text, build):
    grammar, lattice = Grammar.from_text(text), build(np.random.default_rng(1).dirichlet([1] * 3, 5), " ab")
    with kernel_mode("python"):
        expected = answers(grammar, lattice, None), grammar.parse(lattice).posteriors()
        for module in (budget, sums, viterbi):
            monkeypatch.setattr(module, "STEPS_A_CALL", 3)
        monkeypatch.setattr(chart, "_STEPS_IN_PYTHON", 3)
        assert (answers(grammar, lattice, None), grammar.parse(lattice).posteriors()) == expected
