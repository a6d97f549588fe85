"""Inputs that ask too much are refused by name, and a grammar may be shared among threads."""

import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from patrec_base import InputError, LimitError
from patrec_syntax import Edits, Grammar, Lattice, Rule, limits

CUBIC = Grammar.from_text("S -> S S | a")
NOISE = np.random.default_rng(0).dirichlet([1, 1], 300)


def doubling(*last):
    return Grammar([*(Rule(f"A{at}", [f"A{at + 1}"] * 2) for at in range(60)), Rule("A60", list(last))])


@pytest.mark.parametrize(
    "ask",
    [
        lambda: CUBIC.parse("a" * 300),
        lambda: CUBIC.parse("a" * 300 + "b", edits=True),
        lambda: CUBIC.parse(Lattice.from_probs(NOISE, "ab")),
        lambda: CUBIC.parse(Lattice.from_ctc(NOISE, "-a")).total(),
        lambda: CUBIC.parse("a" * 40).count(),
        lambda: Grammar.from_text("S -> a S [0.5] | a a S [0.5] | a").parse("a" * 500).derivations(2),
        lambda: Grammar.from_text("%closed\nS -> S S | a").parse("a" * 40),
        lambda: Grammar.from_regex("(a|b){0,30}").parse(Lattice.from_ctc(np.tile(NOISE, (9, 1)), "-a")),
    ],
)
def test_work_past_its_limit_names_the_limit(monkeypatch, ask):
    monkeypatch.setattr(limits, "work", 100_000)
    with pytest.raises(LimitError, match="the limit `work` is 100,000"):
        ask()


def test_one_ambiguous_stretch_may_take_most_of_the_work(monkeypatch):
    grammar = Grammar.from_text('L -> S (";" S)*\nS -> S S | "a"')
    monkeypatch.setattr(limits, "work", 400_000)
    assert grammar.parse("a" * 100 + ";a" * 1000)
    with pytest.raises(LimitError):
        grammar.parse("a" * 140)


def test_an_unknown_symbol_rejects_an_input_that_is_too_long_to_parse(monkeypatch):
    monkeypatch.setattr(limits, "work", 100_000)
    assert str(CUBIC.parse("a" * 5000 + "b").failure) == 'at 5000: unexpected "b"'


@pytest.mark.parametrize(
    "ask",
    [
        lambda: CUBIC.parse("a" * 300),
        lambda: CUBIC.parse("a" * 60).total(),
        lambda: Grammar.from_text("%closed\nS -> a S | b").parse("a" * 200),
        lambda: Grammar.from_regex("abcdefgh").parse("a" * 2000, edits=True),
        lambda: Grammar.from_text("S -> a S | b").parse("a" * 3000 + "b").tree,
        lambda: doubling("a").parse([], edits=True),
        lambda: doubling().parse([]),
    ],
)
def test_a_chart_past_its_limit_names_the_limit(monkeypatch, ask):
    monkeypatch.setattr(limits, "chart", 20_000)
    with pytest.raises(LimitError, match="the limit `chart` is 20,000"):
        ask()


def test_tables_are_linear_in_the_nonterminals():
    def size(count):
        rules = [Rule(f"N{at}", right) for at in range(count) for right in ([f"N{at + 1}", "x"], [f"y{at}"])]
        grammar = Grammar([*rules, Rule(f"N{count}", ["z"])])
        assert grammar.parse("y2 x x")
        assert grammar.parse("x").failure.expected == tuple(
            name for name in grammar.primitives if name != "x"
        )
        return sum(np.asarray(table).nbytes for table in grammar.parser.tables(None).layout)

    assert size(1200) < 2.05 * size(600)


@pytest.mark.parametrize(
    "ask",
    [
        lambda: CUBIC.parse("a", where="a"),
        lambda: CUBIC.parse("a", budget="9"),
        lambda: CUBIC.parse("a", budget=float("nan")),
        lambda: CUBIC.parse("a").readings(1.5),
        lambda: CUBIC.parse("a").derivations(-1),
    ],
)
def test_options_of_the_wrong_kind_are_refused(ask):
    with pytest.raises(InputError):
        ask()


def test_threads_share_a_grammar_from_its_first_parse():
    def use(grammar, number):
        parse = grammar.parse("sin(" * (number % 3) + "x+x", Edits(1 + number) if number % 2 else None)
        return pickle.loads(pickle.dumps(parse)).logp, parse.total(), str(parse.failure)

    text = 'E -> E "+" E [0.2] | "sin" "(" E ")" [0.3] | "x" [0.5]'
    expected, interval = (
        [use(Grammar.from_text(text), number) for number in range(24)],
        sys.getswitchinterval(),
    )
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(6) as pool:
            for _ in range(3):
                assert list(pool.map(use, [Grammar.from_text(text)] * 24, range(24))) == expected
    finally:
        sys.setswitchinterval(interval)
