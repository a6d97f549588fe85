"""Phrase structure over numbers and names."""

import random
import string

import pytest

from patrec_syntax import Grammar, infer
from patrec_syntax.inference.algorithms.chunking.words import Lexicon
from patrec_syntax.inference.task import Task


def sums(atom, count=200):
    draw = random.Random(0)

    def parts(depth):
        if not depth or (chance := draw.random()) < 0.3:
            return [atom(draw)]
        if chance < 0.55:
            return ["(", *parts(depth - 1), ")"]
        return [*parts(depth - 1), "+", *parts(depth - 1)]

    return [parts(4) for _ in range(count)]


def number(draw):
    return str(draw.randint(0, 999))


def name(draw):
    return "".join(draw.choices(string.ascii_lowercase, k=draw.randint(1, 5)))


def lexicon(texts, negatives=()):
    return Lexicon.of(Task(tuple(map(tuple, texts)), tuple(map(tuple, negatives))))


@pytest.mark.parametrize(("atom", "word"), [(number, "12345"), (name, "unheard")])
def test_sums_of_long_words(atom, word):
    learned = infer(["".join(parts) for parts in sums(atom)], effort=0.1)
    assert learned.parse("(" * 9 + f"{word}+({word})" + ")" * 9)
    assert not any(learned.parse(text.replace("x", word)) for text in ["(x", "x)", "x(x)", "(x)x", "x+", ""])
    assert Grammar.from_text(learned.to_text()) == learned


def test_spaced_numbers_stay_whole_and_brackets_may_touch_them():
    texts = [" ".join(parts).replace("( ", "(").replace(" )", ")") for parts in sums(number)]
    learned = infer(texts, effort=0.1)
    assert all(learned.parse(f"((({value} + 77)))") for value in range(100, 200))
    assert not any(learned.parse(text) for text in ["12 34", "(12 + 34", "12 +"])


def test_digits_that_are_parts_of_the_structure_are_not_joined():
    draw = random.Random(0)

    def prefix(depth):
        is_leaf = not depth or draw.random() < 0.4
        return draw.choice(string.digits) if is_leaf else f"(+{prefix(depth - 1)}{prefix(depth - 1)})"

    assert lexicon(prefix(3) for _ in range(200)) is None


def test_a_negative_that_differs_only_in_its_spelling_is_still_rejected():
    texts = ["".join(parts) for parts in sums(number, 60)]
    assert lexicon(texts)
    assert lexicon(texts, [f"{min(texts, key=len)}+{min(texts, key=len)}"]) is None
    assert not infer(texts, ["(007)"], "chunk-merge", effort=0.05).parse("(007)")


def test_runs_of_one_letter_are_not_a_closed_list_of_names():
    assert lexicon("".join(parts) for parts in sums(lambda draw: "a" * draw.randint(1, 4))) is None
