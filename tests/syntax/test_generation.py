import random
from collections import Counter

import pytest
from pytest import approx  # noqa: PT013

from benchmarks.textbook_grammars import ANBNCN, COPY, POWERS_OF_TWO
from patrec_base import InputError
from patrec_syntax import Grammar
from tests.syntax import naive


def joined(strings):
    return ["".join(symbols) for symbols in strings]


@pytest.mark.parametrize("make", [naive.plain_grammar, naive.regex_grammar])
@pytest.mark.parametrize("seed", range(25))
def test_samples_are_members_and_the_shortest_are_all_there(make, seed):
    grammar, twin = make(random.Random(seed))
    language = [string for string in naive.strings(4) if twin.count(string)]
    assert (
        sorted(joined(grammar.shortest(len(language))), key=lambda string: (len(string), string)) == language
    )
    if language:
        assert set(joined(grammar.sample(10, seed, max_length=4))) <= set(language)


def test_samples_follow_the_weights_and_the_seed():
    grammar = Grammar.from_text("S -> a [6] | b T [2]\nT -> c | ε")
    shares = {string: count / 4000 for string, count in Counter(joined(grammar.sample(4000))).items()}
    assert shares == approx({"a": 0.75, "b": 0.125, "bc": 0.125}, abs=0.02)
    assert grammar.sample(20, seed=1) == grammar.sample(20, seed=1) != grammar.sample(20, seed=2)


@pytest.mark.parametrize(
    "text", ["S -> S S [1e6] | a", "S -> S S S [1] | ε [1e-6] | a [1e-6]", "S -> /a{150}/ S?"]
)
def test_sampling_ends_whatever_the_weights(text):
    grammar = Grammar.from_text(text)
    assert all(len(symbols) <= 300 and grammar.parse(symbols) for symbols in grammar.sample(2))


@pytest.mark.parametrize(
    "text", [*ANBNCN.values(), *COPY.values(), *POWERS_OF_TWO.values(), "%check luhn\nS -> /\\d{4}/"]
)
def test_every_type_and_check_is_obeyed(text):
    grammar = Grammar.from_text(text)
    shortest = grammar.shortest(4)
    assert all(grammar.parse(symbols) for symbols in grammar.sample(5, max_length=30) + shortest)
    assert sorted(shortest, key=len) == shortest
    assert len(set(joined(shortest))) == 4


def test_what_cannot_be_sampled_says_why():
    with pytest.raises(InputError, match="no string"):
        Grammar.from_text("S -> a S").sample(1)
    with pytest.raises(InputError, match="has 3 symbols"):
        Grammar.from_text("S -> a a a").sample(1, max_length=2)
    assert Grammar.from_text("S -> a S").shortest(1) == []


def test_extreme_weights_and_counts_are_sampled():
    assert set(joined(Grammar.from_text("S -> a [1e308] | b [1e308] | c [1e-320]").sample(20))) == {"a", "b"}
    assert set(joined(Grammar.from_text('S -> "a"{0,400000}').sample(30, max_length=2))) == {"", "a", "aa"}
