import pytest

from patrec_syntax import Grammar, limits


def only_finding(text):
    (found,) = Grammar.from_text(text).check()
    return found


def test_examples_that_hold_give_nothing():
    assert Grammar.from_text('%accept "ab" ε\n%reject "a"\nS -> a S b | ε').check() == []


@pytest.mark.parametrize(
    ("example", "carets"),
    [
        ('"abb"', "           ^"),
        ('"aab"', "            ^"),
        ("abb", "        ^^^"),
        ('"a\\"b"', "        ^^^^^^"),
    ],
)
def test_the_caret_points_to_where_an_example_fails(example, carets):
    found = only_finding(f"%accept {example}\nS -> a S b | ε")
    assert (found.code, found.severity, found.place.excerpt()[1]) == ("failed-example", "error", carets)
    assert "expected" in found.hint


def test_a_wrong_check_digit_is_named():
    assert "luhn" in only_finding('%accept "11"\n%check luhn\nS -> /[0-9]{2}/').hint


def test_an_example_that_should_be_rejected_comes_with_its_derivation():
    assert only_finding('%reject "ab"\nS -> a b').hint.endswith('S "a" "b"')
    assert only_finding('%reject "ab"\nS -> a B\na B -> a b').hint.endswith("⇒ a b")


@pytest.mark.parametrize("directive", ["%accept", "%reject"])
def test_an_undecided_example_is_no_pass(directive, monkeypatch):
    monkeypatch.setattr(limits, "budget", 0)
    found = only_finding(f'{directive} "aabb"\nS -> a S B | a B\na B -> a b\nb B -> b b')
    assert (found.code, found.severity) == ("undecided-example", "error")
