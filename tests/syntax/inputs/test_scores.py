"""Scores as detectors and their frameworks give them, sound or not."""

import itertools
import math
import random

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from patrec_base import InputError
from patrec_syntax import Edits, Grammar, Lattice

WORDS = Grammar.from_regex("[ab]*")
PROBABILITIES = np.array(
    [[0.1, 0.8, 0.1], [0.2, 0.7, 0.1], [0.9, 0.05, 0.05], [0.1, 0.6, 0.3], [0, 0.25, 0.75]]
)
"""The blank is first. A repeat is merged unless a blank lies between: this spells aab."""
LOGS = np.log(PROBABILITIES, where=PROBABILITIES > 0, out=np.full((5, 3), -np.inf))


@pytest.mark.parametrize(
    ("scores", "alphabet", "blank"),
    [
        (PROBABILITIES[None], ["blank", "a", "b"], 0),
        (PROBABILITIES.astype(np.float16), "-ab", 0),
        (PROBABILITIES - 1e-9, "-ab", 0),
        (np.asfortranarray(PROBABILITIES).astype(">f8"), np.array([b"", b"a", b"b"]), np.int64(0)),
        (LOGS[:, None], [None, "a", "b"], 0),
        (LOGS.clip(np.finfo(float).min) + 7, "-ab", 0),
        (np.roll(LOGS, -1, axis=1).tolist(), ["a", "b", ""], -1),
        (np.roll(LOGS, -1, axis=1) + np.arange(5)[:, None], "ab-", 2),
    ],
    ids=["batch first", "half", "rounded", "bytes", "time first", "masked", "blank last", "logits"],
)
def test_ctc_scores_in_every_usual_form(scores, alphabet, blank):
    parse = WORDS.parse(Lattice.from_ctc(scores, alphabet, blank))
    assert (parse.text, parse.logp) == ("aab", approx(math.log(0.8 * 0.7 * 0.9 * 0.6 * 0.75), abs=2e-3))
    assert parse.total() == approx(0, abs=2e-3)


def test_tensors_of_any_precision_that_need_a_gradient():
    torch = pytest.importorskip("torch")
    tensor = torch.tensor(PROBABILITIES, requires_grad=True)
    for scores in (tensor, tensor.half(), tensor.bfloat16()):
        assert WORDS.parse(Lattice.from_ctc(scores.log()[:, None], "-ab")).text == "aab"
        assert WORDS.parse(Lattice.from_probs(scores, " ab")).text == "aaab"


@pytest.mark.parametrize(
    "text",
    [
        "S -> S a [0.4] | S b [0.3] | a",
        "S -> T b\nT -> T U [0.5] | ε\nU -> a | b [0.2]",
        "S -> T a T\nT -> U [0.5] | V [0.3]\nU -> ε | b\nV -> ε",
    ],
)
def test_ctc_under_left_recursion_and_ambiguous_empty_rules(kernels, text):
    grammar, best, total = Grammar.from_text(text), -math.inf, 0.0
    for columns in itertools.product(range(3), repeat=5):
        parse = grammar.parse(["-ab"[column] for column, _ in itertools.groupby(columns) if column])
        score = LOGS[range(5), columns].sum()
        best, total = max(best, score + parse.logp), total + math.exp(score + parse.total())
    parse = grammar.parse(Lattice.from_ctc(LOGS, "-ab"))
    assert parse.sums_whole_readings
    assert (parse.logp, parse.total()) == approx((best, math.log(total)))


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: Lattice.from_ctc(PROBABILITIES, ["a", "b", ""]), "pass blank=-1"),
        (lambda: Lattice.from_ctc(PROBABILITIES, ["blank", "a", "b"], -1), "pass blank=0"),
        (lambda: Lattice.from_ctc(np.ones((2, 5, 3)), "-ab"), "one line"),
        (lambda: Lattice.from_probs([[0.5, math.nan]], "ab"), "NaN"),
        (lambda: Lattice.from_probs([[-0.1, -2]], "ab"), "negative"),
        (lambda: Lattice.from_probs([[0.5, 0.5]], "abc"), "3 symbols"),
        (lambda: Lattice.from_probs([[0.5, 0.5], [1]], "ab"), "table of numbers"),
        (lambda: Lattice.from_probs([[1j, 0.5]], "ab"), "complex"),
        (lambda: Lattice.from_probs([[0.5, 0.5]], {"a", "b"}), "in order"),
        (lambda: Lattice.from_spans([[0, 1, 2], [1, 2, 3]], np.zeros((3, 1)), "a"), "higher"),
        (lambda: Lattice.from_spans([[0, 1]], [[0]], "a", places=[]), "places"),
        (lambda: Lattice.from_arcs([(1, 1, "a", 0)]), "higher"),
        (lambda: Lattice.from_arcs([(0, 1, "a")]), "an arc is"),
        (lambda: Lattice.from_arcs([(0, 1, "a", 1e308)]), "too large"),
        (lambda: Lattice.from_arcs([(0.5, 2**60, "a", 0), (0.5, 2**60 + 1, "b", 0)]), "64 bits"),
        (lambda: Edits(insert=-1), "0 or more"),
        (lambda: Edits(delete={"a": math.nan}), "0 or more"),
        (lambda: Edits(insert={("a", "b"): 1}), "pair"),
    ],
)
def test_bad_input_names_the_cause(build, words):
    with pytest.raises(InputError, match=words):
        build()


def test_nodes_may_be_as_large_as_timestamps():
    lattice = Lattice.from_arcs([(2**62, 2**62 + 1, "a", 0), (2**62 + 1, 2**62 + 2, "b", 0)])
    assert [leaf.end - 2**62 for leaf in WORDS.parse(lattice).leaves] == [1, 2]


ODD = [
    math.nan,
    math.inf,
    -math.inf,
    1e308,
    -1e308,
    1e99,
    -1e99,
    -1e30,
    1e-320,
    0,
    -1,
    2**70,
    10**400,
    True,
    None,
    "1",
    [],
    [1, 2],
]
TEXTS = [
    "S -> a S [0.5] | b",
    "S -> S S [0.3] | a S b | ε [0.1]",
    "%closed\nS -> a b S | a",
    "S -> a S B | a B\na B -> a b",
]


def spoiled(rng, value):
    """With odd values in place of a few parts, at any depth."""
    if rng.random() < 0.04:
        return rng.choice(ODD)
    return [spoiled(rng, part) for part in value] if isinstance(value, list) else value


def fuzz(seed):
    rng = random.Random(seed)
    table, spans = [[rng.random() for _ in range(3)] for _ in range(3)], [[0, 1], [1, 2], [0, 2]]
    build, arguments = rng.choice(
        [
            (Lattice.from_probs, [table, [" ", "a", "b"]]),
            (Lattice.from_ctc, [table, ["", "a", "b"], 0]),
            (Lattice.from_spans, [spans, table, [None, "a", "b"]]),
            (Lattice.from_arcs, [[[*span, symbol, -1.0] for span in spans for symbol in "ab"]]),
        ]
    )
    try:
        lattice = build(*(spoiled(rng, one) for one in arguments))
        edits = (
            Edits(*(rng.choice([3, 3, rng.choice(ODD)]) for _ in range(3))) if rng.random() < 0.3 else None
        )
        parse = Grammar.from_text(rng.choice(TEXTS)).parse(lattice, edits, budget=300)
    except InputError:
        return "refused"
    assert math.isfinite(parse.logp) if parse else parse.failure
    if parse and parse.has_trees:
        assert parse.total() >= parse.logp - 1e-9 * (1 + abs(parse.logp))
        assert all(math.isfinite(one.logp) and one.tree for one in parse.readings(2))
    return parse.verdict


def test_spoiled_scores_give_an_answer_or_an_input_error(kernels):
    assert {"accepted", "rejected", "refused"} <= set(map(fuzz, range(120)))
