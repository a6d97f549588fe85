"""CTC frames against an enumeration of their alignments, and against torch."""

import math
import pickle
from itertools import groupby, product

import numpy as np
import pytest

from patrec_base import InputError
from patrec_syntax import Edits, Grammar, Lattice

GRAMMARS = {
    "pattern": "S -> /[ab]{2}c?/",
    "doubled": 'S -> "a" "a" "a"?',
    "ambiguous": 'S -> "a" S [0.5] | "a" T [0.25] | "b" [0.1] | ε [0.2]\nT -> "b" [0.7] | S [0.5]',
    "heavy": 'S -> "a" S [4] | "b" S [0.5] | "c"',
    "inlined": 'S -> P P\nP -> "a" [0.3] | /[bc]/ | "a" "b" [0.5]',
    "left-linear": 'S -> S "a" | S "b" [0.5] | "c"',
    "nested": 'S -> "a" S "b" | S S [0.5] | "c" | "a" "b"',
    "names the space": 'S -> "a" " " /[ab]/',
}
ALPHABETS = [
    (["-", "a", "b", "c"], 0),
    (["a", "b", "a", " ", "c", "blank"], -1),
    (["x", "a", "", "c", "b"], 2),
]


def scores_for(seed, frames, columns, sharpness=2.0):
    logits = sharpness * np.random.default_rng(seed).normal(size=(frames, columns))
    return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)


def spellings(logs, alphabet, blank):
    """The scores of all alignments, by what they spell."""
    found = {}
    for path in product(range(len(alphabet)), repeat=len(logs)):
        symbols = tuple(alphabet[column] for column, _ in groupby(path) if column != blank % len(alphabet))
        if (score := sum(logs[range(len(logs)), path])) > -math.inf:
            found.setdefault(symbols, []).append(score)
    return found


def enumerated(grammar, logs, alphabet, blank=0, **options):
    """Each spelling that the grammar accepts: its parse, and the scores of its alignments."""
    parses = [
        (grammar.parse(list(one), **options), all_) for one, all_ in spellings(logs, alphabet, blank).items()
    ]
    return [(parse, scores) for parse, scores in parses if parse]


def best_by_reading(accepted):
    best = {}
    for parse, scores in accepted:
        for reading in parse.readings(6):
            key = tuple(reading.symbols)
            best[key] = max(best.get(key, -math.inf), reading.logp + max(scores))
    return best


def assert_same_readings(parse, accepted):
    best, readings = best_by_reading(accepted), parse.readings(6)
    assert [one.logp for one in readings] == pytest.approx(sorted(best.values(), reverse=True)[:6])
    assert len({tuple(one.symbols) for one in readings}) == len(readings)
    assert parse.logp == pytest.approx(max(best.values(), default=-math.inf))


@pytest.mark.parametrize("text", GRAMMARS.values(), ids=GRAMMARS)
@pytest.mark.parametrize(("alphabet", "blank"), ALPHABETS)
def test_every_answer_is_that_of_enumeration(text, alphabet, blank):
    grammar, logs = (
        Grammar.from_text(text),
        scores_for(len(text), 5 if len(alphabet) == 4 else 4, len(alphabet)),
    )
    logs[1, 1] = -math.inf
    logs -= np.logaddexp.reduce(logs, axis=1, keepdims=True)
    parse = grammar.parse(Lattice.from_ctc(logs, alphabet, blank))
    accepted = enumerated(grammar, logs, alphabet, blank)
    assert_same_readings(parse, accepted)
    assert parse.count() == sum(one.count() * len(scores) for one, scores in accepted)
    totals = [one.total() + np.logaddexp.reduce(scores) for one, scores in accepted]
    assert parse.total() == pytest.approx(np.logaddexp.reduce(totals))
    trees = [
        tree.logp + score for one, scores in accepted for tree in one.derivations(40) for score in scores
    ]
    assert [one.logp for one in parse.derivations(40)] == pytest.approx(sorted(trees, reverse=True)[:40])


def test_rough_totals_take_in_every_way_to_derive_nothing():
    grammar = Grammar.from_text('S -> "a" E\nE -> A | B\nA -> "b" | ε [0.5]\nB -> "c" | ε [0.25]')
    parse = grammar.parse(Lattice.from_ctc([[0.0, 1.0]], "-a"))
    assert (parse.total(), parse.rough_total(), parse.total_of(["a"])) == pytest.approx([math.log(0.75)] * 3)


@pytest.mark.parametrize("seed", range(6))
def test_the_trellis_agrees_with_the_chart(kernels, seed):
    grammar = Grammar.from_text(GRAMMARS[("pattern", "inlined", "ambiguous")[seed % 3]])
    frames = Lattice.from_ctc(scores_for(seed, 14, 6, sharpness=1 + 4 * seed), "-abca ")
    fast, plain = grammar.parse(frames), grammar.parse(frames.select(slice(None)))
    assert [one.symbols for one in fast.readings(4)] == [one.symbols for one in plain.readings(4)]
    assert (fast.logp, fast.total()) == pytest.approx((plain.logp, plain.total()))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("S -> /[ab]{2}c?/", {"edits": Edits(insert=2, delete=0.5, substitute={("x", "c"): 0.1})}),
        (GRAMMARS["nested"], {"edits": True}),
        ("S -> /[abc]+/", {"where": lambda symbols: symbols.count("b") == 2}),
        ('%closed\nS -> "a" "b" "c"?', {}),
        ("S -> a B c | a b\na B -> a a b", {}),
    ],
)
def test_repairs_conditions_rings_and_type_1(text, options):
    grammar, logs = Grammar.from_text(text), scores_for(3, 4, 5)
    parse = grammar.parse(Lattice.from_ctc(logs, "-abcx"), **options)
    assert_same_readings(parse, enumerated(grammar, logs, "-abcx", **options))


def test_a_check_digit_is_obeyed():
    grammar, logs = Grammar.from_text("%check luhn\nS -> /[0-9]{2,3}/"), scores_for(0, 4, 6)
    parse = grammar.parse(Lattice.from_ctc(logs, "-18267"))
    assert_same_readings(parse, enumerated(grammar, logs, "-18267"))


def test_a_lark_grammar_reads_frames(tmp_path):
    (tmp_path / "pair.lark").write_text('start: "a" /[ab]/')
    frames = Lattice.from_ctc(scores_for(1, 5, 4), "-abc")
    ours, theirs = (
        g.parse(frames) for g in (Grammar.from_regex("a[ab]"), Grammar.load(tmp_path / "pair.lark"))
    )
    assert (theirs.logp, theirs.total()) == pytest.approx((ours.logp, ours.total()))


def test_the_total_of_one_string_is_torchs_loss():
    torch = pytest.importorskip("torch")
    logs, target = scores_for(0, 120, 500), [7, 7, 300, 12, 12, 12, 7, 499]
    alphabet = [chr(0x4E00 + column) for column in range(500)]
    parse = Grammar.from_regex("".join(alphabet[column] for column in target)).parse(
        Lattice.from_ctc(logs, alphabet)
    )
    loss = torch.nn.functional.ctc_loss(torch.tensor(logs), torch.tensor(target), [120], [8], reduction="sum")
    assert parse.total() == pytest.approx(-loss.item())


@pytest.mark.parametrize("edits", [None, Edits(insert=3, delete=2, substitute={"p": 0.1, None: 4})])
def test_symbols_that_stand_in_for_each_other_are_thinned_without_loss(edits):
    alphabet = ["", *map(chr, range(48, 123))]
    grammar = Grammar.from_text('S -> /[A-Z]/ S /[A-Z]/ | "0"')
    for seed in range(3):
        frames = Lattice.from_ctc(scores_for(seed, 5, len(alphabet)), alphabet)
        plain = grammar.parse(frames.select(slice(None)), edits)
        assert grammar.parse(frames, edits).logp == pytest.approx(plain.logp)


@pytest.mark.parametrize(
    ("text", "edits"), [("S -> /[ab]{3}/", None), (GRAMMARS["nested"], None), ("S -> /ab/", True)]
)
def test_thousands_of_columns_and_hundreds_of_frames(text, edits):
    alphabet = ["", "a", "b", "c", *(chr(0x4E00 + column) for column in range(3000))]
    logits = np.random.default_rng(0).normal(size=(200, len(alphabet))).astype(np.float32)
    logits[:, 0] += 20
    logits[[20, 90, 91, 150], [1, 3, 3, 2]] += [30, 30, 30, 30]
    logits[90:92, 2] += 25
    parse = Grammar.from_text(text).parse(Lattice.from_ctc(logits, alphabet), edits)
    assert "".join(parse.symbols) in {"abb", "acb", "ab"} - ({"ab"} if edits is None else set())
    assert (parse.leaves[0].start, parse.leaves[-1].end) == (20, 151)


def test_leaves_span_their_runs():
    frames = Lattice.from_ctc(np.eye(3)[[0, 1, 1, 0, 1, 2, 2, 2]] * 0.7 + 0.1, "-ab")
    parse = Grammar.from_regex("[ab]+").parse(frames)
    assert [(leaf.start_pos, leaf.end_pos) for leaf in parse.tree.children] == [(1, 3), (4, 5), (5, 8)]
    for reading in parse.readings(5)[1:]:
        alignment = reading.arcs.lattice.columns[1::2].tolist()
        runs = [(column, list(run)) for column, run in groupby(range(8), alignment.__getitem__)]
        expected = [("-ab"[column], run[0], run[-1] + 1) for column, run in runs if column]
        assert [leaf[:3] for leaf in reading.leaves] == expected
    assert pickle.loads(pickle.dumps(parse)).readings(2)[0].symbols == ["a", "a", "b"]


def test_probabilities_logs_and_logits_are_the_same_input():
    logs, grammar = scores_for(0, 6, 3), Grammar.from_regex("ab")
    forms = [
        np.exp(logs),
        logs + 3,
        logs - 50,
        logs[None],
        logs[:, None],
        logs.astype(np.float32),
        logs.tolist(),
    ]
    expected = grammar.parse(Lattice.from_ctc(logs, "-ab")).logp
    for scores in forms:
        assert grammar.parse(Lattice.from_ctc(scores, np.array(["", "a", "b"]))).logp == pytest.approx(
            expected
        )


def test_scores_too_far_apart_to_multiply_stay_exact():
    parse = Grammar.from_regex("bb").parse(Lattice.from_ctc([[-1e4, 0, -2e4]] * 3, "-ab"))
    assert (parse.logp, parse.total()) == pytest.approx((-5e4, -5e4))


@pytest.mark.parametrize("text", ["S -> /aa/", 'S -> "a" S "a" | "a" "a"'])
@pytest.mark.parametrize("scores", [[], [[0.5, 0.5]] * 2, [[0, 1], [0, 0], [0, 1]]])
def test_what_cannot_be_spelled_is_rejected(text, scores):
    parse = Grammar.from_text(text).parse(Lattice.from_ctc(scores, "-a"))
    assert (parse.verdict, parse.total(), parse.readings(1)) == ("rejected", -math.inf, [])
    assert parse.failure.reason


def test_no_frames_spell_the_empty_string():
    assert Grammar.from_regex("a*").parse(Lattice.from_ctc(np.zeros((0, 2)), "-a")).total() == 0


@pytest.mark.parametrize(
    ("scores", "alphabet", "blank", "message"),
    [
        ([[0.5, math.nan]], "-a", 0, "NaN"),
        ([[0.5, math.inf]], "-a", 0, "infinity"),
        ([[0.2, 0.3, 0.5]], "ab", 0, "the blank has a name too"),
        (np.zeros((2, 2, 2)), "-a", 0, "one line"),
        ([["x", "y"]], "-a", 0, "numbers"),
        ([[0.5, 0.5]], "-a", 2, "`blank`"),
        ([[0.5, 0.5]], "-a", "-", "`blank`"),
        ([[0.5, 0.5]], {"-": 0, "a": 1}, 0, "in order"),
    ],
)
def test_bad_input_is_named(scores, alphabet, blank, message):
    with pytest.raises(InputError, match=message):
        Lattice.from_ctc(scores, alphabet, blank)


def test_equal_scores_do_not_slow_the_search_for_a_check_digit():
    grammar = Grammar.from_text("%check luhn\nS -> /[0-9]{16}/")
    assert grammar.parse(Lattice.from_ctc(np.zeros((40, 11)), "-0123456789"), budget=50_000)
