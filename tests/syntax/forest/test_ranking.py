import math

import pytest
from pytest import approx  # noqa: PT013
from stdnum import luhn

from patrec_syntax import Edits, Grammar, Lattice, OutOfBudget

DIGITS = Grammar.from_regex(r"\d+")


def unsure(length):
    return Lattice.from_probs([[0.1] * 10] * length, range(10))


def test_a_weightless_cycle_does_not_starve_the_start_symbol():
    parse = Grammar.from_text("S -> A [0.5] | a\nA -> A | S").parse("a")
    assert [one.logp for one in parse.derivations(4)] == approx([0] + [math.log(0.5)] * 3)
    assert [one.symbols for one in parse.readings(4)] == [["a"]]


def test_readings_are_distinct_however_many_trees_each_has():
    parse = Grammar.from_text("S -> S S | a | b").parse(Lattice.from_probs([[0.9, 0.1]] * 14, "ab"))
    assert [reading.symbols.count("b") for reading in parse.readings(16)] == [0] + [1] * 14 + [2]


def test_free_insertions_give_readings_without_end():
    readings = Grammar.from_text("S -> a S | b").parse("b", edits=Edits(insert=0)).readings(5)
    assert len({tuple(reading.symbols) for reading in readings}) == 5
    assert {reading.logp for reading in readings} == {0}


def test_the_first_derivation_is_the_parse_itself():
    parse = Grammar.from_text("S -> S S | a").parse("aaaaa")
    trees = [derivation.tree for derivation in parse.derivations(100)]
    assert trees[0] == parse.tree
    assert len(set(trees)) == len(trees) == 14


def test_a_search_past_its_budget_is_undecided_and_an_exhausted_one_is_rejected():
    undecided = DIGITS.parse(unsure(12), where=lambda _: False, budget=1000)
    assert (undecided.verdict, bool(undecided), undecided.logp) == ("undecided", False, -math.inf)
    assert "budget" in undecided.failure.reason
    with pytest.raises(OutOfBudget):
        undecided.count()
    assert DIGITS.parse(unsure(2), where=lambda _: False).verdict == "rejected"


def test_every_answer_is_about_the_readings_that_pass():
    parse = DIGITS.parse(unsure(2), where=lambda symbols: symbols[0] == symbols[1] != "0")
    assert parse.count() == len(parse.readings(99)) == len(parse.derivations(99)) == 9
    assert parse.total() == approx(math.log(0.09))
    assert parse.posteriors()[0, 1, "3"] == approx(1 / 9)


def test_a_check_digit_overrules_the_detector():
    rows = [[0.0] * 10 for _ in "79927398713"]
    for row, digit in zip(rows, "79927398713", strict=True):
        row[int(digit)] = 1.0
    rows[4][7], rows[4][1] = 0.3, 0.7
    grammar = Grammar.from_text("%check luhn\nS -> /[0-9]+/")
    parse = grammar.parse(Lattice.from_probs(rows, "0123456789"))
    assert ("".join(parse.symbols), parse.logp) == ("79927398713", approx(math.log(0.3)))
    assert grammar.parse("79921398713").failure.reason == "it fails the check `luhn`"
    assert len(grammar.parse("79921398713", edits=True).edits) == 1


def test_a_check_of_one_part_finds_the_derivation_in_which_it_holds():
    grammar = Grammar.from_text("%check luhn code\nS -> /[0-9]*/ code\ncode -> /[0-9]{2,}/")
    parse = grammar.parse("11174")
    passing = [suffix for suffix in ("11174", "1174", "174", "74") if luhn.is_valid(suffix)]
    assert ["".join(one.tree.children[-1].children) for one in parse.derivations(9)] == passing == ["174"]
    assert parse.count() == 1
    assert grammar.parse("111").verdict == "rejected"
