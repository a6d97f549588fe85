"""Chunking and merging: its chart against the parser, and the languages that it should find."""

import itertools
import math
import random

import pytest

from patrec_syntax import Grammar, infer
from patrec_syntax.inference.algorithms.chunking.classes import word_classes
from patrec_syntax.inference.algorithms.chunking.contest import beats, is_self_embedding
from patrec_syntax.inference.algorithms.chunking.scoring import Sample, rules_nats
from patrec_syntax.inference.algorithms.chunking.sketch import terminal, unit_order, well_defined
from patrec_syntax.inference.algorithms.chunking.writing import grammar_of, tidied
from patrec_syntax.inference.strings.chunk_merge import find
from patrec_syntax.inference.task import Task

CODES = str.maketrans({name: terminal(index) for index, name in enumerate("abcd")})


def coded(text):
    return text.translate(CODES).split()


def all_strings(alphabet, longest):
    return ["".join(one) for size in range(longest + 1) for one in itertools.product(alphabet, repeat=size)]


def language(grammar, strings):
    return [string for string in strings if grammar.parse(string)]


def random_sketch(seed):
    draw = random.Random(seed)
    while True:
        rules = [draw.choice("AAB@") + "".join(draw.choices("abAB", k=draw.randint(1, 3))) for _ in range(6)]
        sketch = well_defined(frozenset(coded(" ".join(["@A", "Aa", *rules]))))
        if unit_order(sketch) is not None:
            return sketch


@pytest.mark.parametrize("seed", range(8))
def test_the_chart_and_the_tidied_grammar_agree_with_the_parser(seed, kernels):
    sketch, strings = random_sketch(seed), all_strings("ab", 5)[1:]
    members = language(grammar_of(sketch, "ab"), strings)
    sample = Sample(coded(" ".join(strings)), 2)
    assert Sample(coded(" ".join(members)), 2).derived(sketch) == sample.derived(sketch) == len(members)
    assert len(sample.remainders(sketch)) == len(strings) - len(members)
    assert language(grammar_of(tidied(sketch), "ab"), strings) == members


def test_a_score_is_the_rules_then_the_lengths_then_the_strings(kernels):
    used = frozenset(coded("@A AaAa AbAb Aaa Abb"))
    scored = Sample(coded("aa bb abba baab aaaa bbbb"), 2).score(used | set(coded("Aab")), 0.0)
    assert (scored.sketch, scored.is_complete) == (used, True)
    lengths, strings = 6 * math.log(3), 2 * math.log(2) + 4 * math.log(4)
    assert scored.nats == pytest.approx(rules_nats(used) + lengths + strings)


def test_remainders_are_the_fewest_pieces():
    assert Sample(coded("ab aabb aaabb"), 2).remainders(frozenset(coded("@A Aab"))) == coded("aAb aaAb")


def test_symbols_with_like_neighbours_form_a_class():
    draw = random.Random(0)
    strings = ["".join(draw.choice(pair) for pair in ["ac", "bd"] * draw.randint(1, 5)) for _ in range(50)]
    assert word_classes(coded(" ".join(strings)), 4, math.inf) == (0, 1, 0, 1)


@pytest.mark.parametrize(
    ("text", "longest"),
    [
        ("S -> a S b | a b", 8),
        ("S -> a S b b | a b b", 8),
        ("S -> a S a | b S b | a a | b b", 8),
        ("S -> ( S ) S | [ S ] S | ε [3]", 5),
        ("S -> S + F | F [2] \n F -> ( S ) | N [2] \n N -> D N | D [2] \n D -> 1 | 2", 4),
    ],
)
def test_a_language_is_learned_exactly(text, longest):
    truth = Grammar.from_text(text)
    learned = infer(truth.sample(200, max_length=16), method="chunk-merge", effort=0.15)
    strings = all_strings(truth.primitives, longest) + truth.sample(30, seed=1) + learned.sample(30)
    assert language(learned, strings) == language(truth, strings)
    assert len(learned.rules) <= len(truth.rules) + 5
    assert Grammar.from_text(learned.to_text()) == learned


def test_weights_are_the_frequencies_and_long_strings_count():
    learned = infer(["a" * n + "b" * n for n in (1, 2, 3, 4, 5, 1500)], method="chunk-merge", effort=0.1)
    assert [rule.weight for rule in learned.rules] == pytest.approx([1509.5 / 1516, 6.5 / 1516], rel=1e-3)


def test_negatives_are_rejected():
    positives = ["a" * n + "b" * n for n in (1, 2, 3, 5)]
    assert infer(positives, method="chunk-merge").parse("aaaabbbb")
    assert (
        language(infer(positives, ["aaaabbbb"], method="chunk-merge", effort=0.1), [*positives, "aaaabbbb"])
        == positives
    )


def test_the_empty_string_and_smoothing():
    assert language(infer(["", "aa"], ["a"], method="chunk-merge"), ["", "a", "aa"]) == ["", "aa"]
    assert infer([""], method="chunk-merge").parse("")
    assert infer(["ab", "aabb"], method="chunk-merge", smooth=True).parse("bba")


def test_noise_is_given_up_on():
    draw = random.Random(0)
    noise = tuple(tuple(draw.choices("abc", k=draw.randint(1, 12))) for _ in range(200))
    assert find(Task(noise, effort=0.1)) is None
    long = ["".join(draw.choices("ab", k=3000)) for _ in range(2)]
    fallback = infer(long, method="chunk-merge")
    assert "no phrase structure" in fallback.comment
    assert language(fallback, long) == long


@pytest.mark.parametrize(
    ("text", "embeds"),
    [
        ("S -> a S b | c", True),
        ("S -> a A | c \n A -> S b", True),
        ("S -> a A b \n A -> a A | B \n B -> B b | c", False),
    ],
)
def test_self_embedding(text, embeds):
    assert is_self_embedding(Grammar.from_text(text)) == embeds


def test_nesting_beats_an_automaton_only_if_it_explains_the_strings():
    def contest(text, strings):
        task = Task(tuple(map(tuple, strings)))
        return beats(Grammar.from_text(text), infer(strings, method="k-tails", k=9), task)

    assert contest("S -> a S b [0.5] | a b [0.5]", ["a" * n + "b" * n for n in range(1, 5)] * 50)
    loose = "S -> S S [0.3] | a S b [0.1] | a [0.3] | b [0.3]"
    assert not contest(loose, ["ab" * n for n in range(1, 20)])
