import random
import re
import string

import pytest

from patrec_base import LimitError, limits
from patrec_syntax import Grammar, infer

QUICK = 0.05


def shape(grammar):
    """The rules without their weights."""
    return [re.sub(r" \[[0-9.e-]+\]$", "", str(rule)) for rule in grammar.rules]


def word(rng, letters, shortest, longest):
    return "".join(rng.choices(letters, k=rng.randint(shortest, longest)))


@pytest.mark.parametrize("count", [5, 200])
def test_a_repeated_pair(count):
    grammar = infer(["ab" * (number % 7) for number in range(count)], effort=QUICK)
    assert shape(grammar) == ['S -> "a" "b" S', "S -> ε"]
    assert f"{count} samples by alergia" in grammar.comment


def test_five_dates_give_the_shape_of_a_date():
    grammar = infer(["2021-03-14", "1999-12-01", "2008-07-22", "2015-10-30", "1987-01-09"])
    assert shape(grammar) == ['S -> /[0-9]/{4} "-" /[0-9]/{2} "-" /[0-9]/{2}']


def test_the_empty_string_is_accepted_only_if_it_is_a_sample():
    grammar = infer(["ab" * times for times in range(1, 6)], effort=QUICK)
    assert grammar.parse("ab" * 9)
    assert not grammar.parse("")


def test_hexadecimal_digits_are_one_class():
    rng = random.Random(0)
    grammar = infer(["#" + word(rng, "0123456789abcdef", 6, 6) for _ in range(30)], effort=QUICK)
    assert shape(grammar) == ['S -> "#" /[0-9a-f]/{6}']


def test_many_samples_narrow_a_class_where_it_is_narrow():
    rng = random.Random(0)
    grammar = infer(
        [
            rng.choice("XY") + word(rng, string.digits, 2, 2) + rng.choice(string.ascii_uppercase)
            for _ in range(200)
        ]
    )
    assert shape(grammar) == ["S -> /[XY]/ /[0-9]/{2} /[A-Z]/"]


@pytest.mark.parametrize("count", [20, 200])
def test_identifiers(count):
    rng = random.Random(0)
    rest = string.ascii_lowercase + string.digits + "__"
    grammar = infer(
        [rng.choice(string.ascii_lowercase) + word(rng, rest, 0, 7) for _ in range(count)], effort=QUICK
    )
    assert len(grammar.rules) <= 5
    assert all(grammar.parse(name) for name in ["q", "zz_9", "a_very_long_name_0123456789"])
    assert not any(grammar.parse(name) for name in ["", "9z", "_a", "a-b"])


def test_nesting_is_preferred_to_a_list_of_depths():
    grammar = infer(["a" * depth + "b" * depth for depth in range(1, 11)] * 20)
    assert grammar.chomsky_type == 2
    assert grammar.parse("a" * 40 + "b" * 40)
    assert not grammar.parse("a" * 40 + "b" * 39)


def test_a_few_negatives_do_not_make_the_grammar_loose():
    dates = ["2021-03-14", "1999-12-01", "2008-07-22", "2015-10-30", "1987-01-09", "2024-06-05"]
    grammar = infer(dates, negatives=["2021", "14-03-2021"])
    assert grammar.parse("1066-10-14")
    assert not any(grammar.parse(text) for text in ["2021", "14-03-2021", "1066-10-1", "1-1-1"])


def test_negatives_bring_out_what_positives_alone_do_not():
    strings = [f"{number:b}" for number in range(1, 64)]
    thirds = [text for text in strings if int(text, 2) % 3 == 0]
    grammar = infer(thirds, [text for text in strings if text not in thirds], effort=QUICK)
    assert all(bool(grammar.parse(f"{number:b}")) == (number % 3 == 0) for number in range(1000, 1050))


def test_stretched_noisy_copies_are_scored_by_a_row_of_places():
    rng = random.Random(0)
    template = word(rng, "abcd", 30, 30)

    def copy():
        kept = (symbol * rng.choice([0, 1, 1, 1, 1, 1, 1, 2]) for symbol in template)
        return "".join(symbol if rng.random() < 0.85 else rng.choice("abcd") for symbol in "".join(kept))

    grammar = infer([copy() for _ in range(40)], smooth=True, effort=QUICK)
    assert re.search("by (left-to-right|ecgi)", grammar.comment)
    assert Grammar.from_text(grammar.to_text()) == grammar


@pytest.mark.parametrize(
    ("samples", "others"),
    [
        (["abc", "abd"], ["xyz", "cba"]),
        (["abc", "aabc", "abbc"], ["cba", "aaa"]),
        (["ab", "aab", "abb"], ["a", "aba"]),
        (["the cat runs", "a dog runs", "a dog sleeps", "a cat sees the dog"], ["", "runs the", "cat cat"]),
    ],
)
def test_a_few_samples_do_not_let_everything_in(samples, others):
    grammar = infer(samples, effort=QUICK)
    assert [text for text in samples + others if grammar.parse(text)] == samples


def test_a_method_that_meets_a_limit_is_passed_over(monkeypatch):
    text = word(random.Random(0), string.ascii_lowercase, 300, 300)
    monkeypatch.setattr(limits, "chart", 5000)
    with pytest.raises(LimitError):
        infer([text], method="left-to-right")
    assert infer([text], effort=QUICK).comment.startswith("Learned from 1 sample")


def test_codes_with_a_space_are_cut_by_character():
    grammar = infer(["AB12 CDE", "XY34 FGH", "LM56 NOP", "QR78 STU", "BD51 SMR", "KT09 WZA"], effort=QUICK)
    assert grammar.parse("ZZ99 ABC")
    assert not grammar.parse("ZZ9 ABC")
