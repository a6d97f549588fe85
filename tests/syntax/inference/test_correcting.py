import math
import random

import numpy as np
import pytest

from patrec_base import InputError, LimitError
from patrec_syntax import Grammar, infer, limits
from patrec_syntax.inference.algorithms.correcting import costs
from patrec_syntax.inference.algorithms.correcting.errors import NOTHING, Channel
from patrec_syntax.inference.algorithms.correcting.growing import Growth
from patrec_syntax.inference.algorithms.correcting.prototypes import Prototypes
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.writing import grammar_of


def strings(count, longest, seed, alphabet="abc"):
    draw = random.Random(seed)
    return ["".join(draw.choices(alphabet, k=draw.randint(0, longest))) for _ in range(count)]


def naive_distance(prototype, substitute, delete, insert):
    row = np.cumsum([0, *insert[prototype]]).tolist()
    for costs_here, dropped in zip(substitute, delete, strict=True):
        above, row = row, [row[0] + dropped]
        for at, symbol in enumerate(prototype):
            row.append(min(above[at] + costs_here[symbol], above[at + 1] + dropped, row[at] + insert[symbol]))
    return row[-1]


def alignments(seen, meant):
    if not seen and not meant:
        yield []
    for one, other in (1, 1), (1, 0), (0, 1):
        if len(seen) >= one and len(meant) >= other:
            step = seen[0] if one else NOTHING, meant[0] if other else NOTHING
            yield from ([step, *rest] for rest in alignments(seen[one:], meant[other:]))


@pytest.mark.parametrize("length", [0, 1, 7])
def test_distances_match_the_textbook_table(kernels, length):
    texts, draw = strings(40, 9, length), np.random.default_rng(length)
    given = draw.uniform(0, 3, (length, 3)), draw.uniform(0, 2, length), draw.uniform(0, 2, 3)
    expected = [naive_distance(["abc".index(name) for name in text], *given) for text in texts]
    assert Prototypes.of(Corpus.of(texts, "abc")).distances(*given) == pytest.approx(expected)


def test_expected_edits_match_a_sum_over_all_alignments():
    channel = Channel(Corpus.of(["abc"]), {(0, 1): 2.0, (0, 0): 5.0, (2, NOTHING): 1.0, (NOTHING, 1): 3.0})
    table = np.zeros((4, 4))
    table[:3, :3], table[:3, 3] = channel.readings(np.arange(3), np.arange(3)), channel.extra
    table[3, :3] = channel.missing
    seen, meant, expected, total = [0, 2, 0], [1, 0, 1, 2], np.zeros((4, 4)), 0.0
    for steps in alignments(seen, meant):
        total += (weight := math.prod(table[step] for step in steps))
        for step in steps:
            expected[step] += weight
    found = np.zeros((4, 4))
    costs._count(channel, np.array(seen), np.array(meant), found)
    assert found == pytest.approx(expected / total)


def test_a_common_confusion_becomes_cheap():
    draw = random.Random(0)
    words = strings(30, 12, 1, "abcd0")
    samples = ["".join(draw.choice("O0") if name == "0" else name for name in word) for word in words * 4]
    grammar = infer(samples, method="canonical")
    row = grammar.edits.substitutions(["O"], {"0": 0, "a": 1})[0]
    assert row[0] + 2 < row[1]


def test_the_canonical_grammar_is_the_samples_and_repairs_to_the_nearest():
    grammar = infer(["abcd", "abcd", "xyz", ""], ["abc"], method="canonical")
    assert sorted(map("".join, grammar.shortest(9))) == ["", "abcd", "xyz"]
    assert grammar.parse("abcd").logp == pytest.approx(math.log(0.5))
    assert "".join(grammar.parse("ab?d", edits=True).symbols) == "abcd"


def test_ecgi_aligns_each_string_with_the_nearest_path(kernels):
    growth = Growth(Corpus.of(strings(8, 6, 3), "abc"))
    language = [["abc".index(name) for name in one] for one in language_of(growth)]
    for text in strings(15, 7, 4):
        string = np.array(["abc".index(name) for name in text], np.int32)
        unit = string[:, None] != np.arange(3), np.ones(len(string)), np.ones(3)
        steps = growth._aligned(string)
        assert [seen for seen, _ in steps if seen != NOTHING] == string.tolist()
        edits = sum(NOTHING in (seen, node) or growth._symbols[node] != seen for seen, node in steps)
        assert edits == min(naive_distance(one, *unit) for one in language)


def language_of(growth):
    return grammar_of(growth.exact()).shortest(10_000)


def test_ecgi_crosses_its_samples():
    grammar = infer(["a-x", "b-y"], method="ecgi")
    assert sorted(map("".join, grammar.shortest(9))) == ["a-x", "a-y", "b-x", "b-y"]
    assert "".join(grammar.parse("a-", edits=True).symbols) in ("a-x", "a-y")
    with pytest.raises(InputError, match="negative sample `a - y`"):
        infer(["a-x", "b-y"], ["a-y"], method="ecgi")


@pytest.mark.parametrize("method", ["canonical", "ecgi"])
@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("samples", [strings(12, 6, 5), [""], ["a"], ["the cat", "the old cat"]])
def test_a_learned_grammar_accepts_its_samples_and_reads_back(method, smooth, samples):
    grammar = infer(samples, method=method, smooth=smooth)
    assert all(grammar.parse(sample) for sample in samples)
    assert (
        Grammar.from_text(grammar.to_text()) == grammar == infer(samples[::-1], method=method, smooth=smooth)
    )
    if grammar.primitives:
        assert bool(grammar.parse([*grammar.primitives] * 5)) == smooth


def test_a_smooth_ecgi_grammar_prefers_near_misses():
    grammar = infer(["abcde", "abcdde", "abde"], method="ecgi", smooth=True)
    assert (
        0 > grammar.parse("abcde").total() > grammar.parse("abcee").total() > grammar.parse("edcba").total()
    )


def test_long_strings_are_learned_or_meet_a_named_limit(monkeypatch):
    text = "".join(random.Random(0).choices("abcd", k=3000))
    samples = [text, text[:1500] + "x" + text[1501:]]
    assert all(infer(samples, method=method).parse(samples[1]) for method in ("canonical", "ecgi"))
    monkeypatch.setattr(limits, "chart", 10_000)
    with pytest.raises(LimitError, match=r"limits\.chart"):
        infer(samples, method="ecgi")


def test_a_smooth_grammar_of_long_strings_stays_quick_to_parse_with():
    text = "".join(random.Random(0).choices("abcd", k=1500))
    grammar = infer([text], method="ecgi", smooth=True)
    assert len(grammar.rules) < 20
    assert grammar.parse(text).logp > grammar.parse(text[1:]).logp > -math.inf
