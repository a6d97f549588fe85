import contextlib
import io
import math
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import patrec
from patrec.datasets import Example
from patrec.ink import as_ink
from patrec.ink.features import describe, surroundings
from patrec.ink.groups import candidates, group_strokes
from patrec.ink.line import require_one_line, standard_line
from patrec.patterns import Unreadable, kind_of
from patrec.training.ink.rows import GroupTable, MarkedInk
from patrec.training.labels.grammar import label_grammar
from patrec.training.labels.symbols import cut_labels
from patrec_base import InputError, kernel_mode


@pytest.fixture(scope="module")
def example():
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        names = runpy.run_path(Path(__file__).parents[2] / "examples" / "read_ink.py")
    return SimpleNamespace(**names, printed=printed.getvalue().splitlines())


def scribbles(seed, count=7):
    rng = np.random.default_rng(seed)
    return standard_line(
        as_ink([rng.uniform(0, 1, (3, 2)) + np.array([rng.uniform(0, 3), 0]) for _ in range(count)])
    )


def partitions(strokes, groups):
    if not strokes:
        return [frozenset()]
    fitting = [group for group in groups if min(strokes) in group and strokes.issuperset(group)]
    return [rest | {group} for group in fitting for rest in partitions(strokes - set(group), groups)]


@pytest.mark.parametrize("seed", range(8))
def test_each_way_to_share_out_the_strokes_is_one_path(seed):
    line = scribbles(seed)
    groups = group_strokes(line)
    paths = {0: [frozenset()]}
    for (start, end), members in zip(
        groups.spans.tolist(), groups.members[groups.chosen].tolist(), strict=True
    ):
        group = tuple(stroke for stroke in members if stroke >= 0)
        paths.setdefault(end, []).extend(path | {group} for path in paths[start])
    expected = partitions(set(range(len(line))), candidates(line))
    assert len(paths[max(paths)]) == len(expected)
    assert set(paths[max(paths)]) == set(expected)


def test_features_are_the_same_compiled():
    line = scribbles(0)
    members, rows = group_strokes(line).members, []
    for mode in ("python", "compiled"):
        with kernel_mode(mode):
            rows.append(describe(line.points, members, surroundings(line, members)).astype(int))
    assert np.abs(rows[0] - rows[1]).max() <= 1


def test_the_example_learns_from_labels_alone_and_finds_the_late_bar(example):
    assert example.printed[0] == "10+7=17"
    assert example.printed[3] == "+ is made of the strokes 2 8"


def test_size_place_sampling_and_empty_strokes_change_nothing(example):
    strokes = [np.array(stroke) for stroke in example.write("7-0=7")]
    dense = [np.linspace(stroke[:-1], stroke[1:], 9, axis=1).reshape(-1, 2) * 1e-3 + 5 for stroke in strokes]
    first, second = (patrec.recognize(ink, model=example.model) for ink in (strokes, [[], *dense]))
    assert first.text == second.text == "7-0=7"
    assert second.confidence == pytest.approx(first.confidence, abs=1e-3)
    assert second.primitives[0].strokes == (1,)
    assert first.primitives[0].place == pytest.approx(
        (*strokes[0].min(axis=0), *strokes[0].max(axis=0)), abs=1
    )


def test_a_saved_reader_reads_alike(example, tmp_path):
    example.model.save(tmp_path / "ink.patrec")
    strokes = example.write("1+1")
    assert patrec.recognize(strokes, model=tmp_path / "ink.patrec") == patrec.recognize(
        strokes, model=example.model
    )


def test_the_shipped_model_reads_ink_as_a_drawing(example):
    result = patrec.recognize(example.write("10+7=17"), "arithmetic")
    assert (result.text, result.primitives[2].strokes) == ("10+7=17", (2, 3))


@pytest.mark.parametrize(
    "ink", [[[]], {"strokes": []}, [[[3, 3]]], [[[0, 0]], [[1e12, 5]]], [[[0, 0], [9, 0]]] * 40]
)
def test_odd_ink_gets_an_answer(example, ink):
    for model in (example.model, None):
        assert patrec.recognize(ink, patrec.Grammar.from_regex("170"), model).verdict == "rejected"


def test_marked_symbols_and_single_symbols_teach_too(example):
    singles = [(example.write(symbol), symbol) for symbol in "170+" for _ in range(3)]
    symbols = [{"label": "+", "strokes": [0, 1]}, {"label": "7", "strokes": [2]}]
    model = patrec.train(
        [*singles, Example(example.write("+7"), None, "", {"symbols": symbols})], reader=True, effort=0.5
    )
    assert patrec.recognize(example.write("70+1"), model=model).text == "70+1"
    with pytest.raises(InputError, match="from 0 to 0"):
        patrec.train([Example(example.write("1"), "1", "", {"symbols": symbols})], reader=True)


def test_labels_are_lines_only_where_the_ink_is_as_long():
    assert cut_labels(["plus", "plus", "7"], [1, 1.1, 0.6].__getitem__) == [("plus",), ("plus",), ("7",)]
    assert cut_labels(["120", "55", "7"], [2.2, 1.5, 0.6].__getitem__) == [
        ("1", "2", "0"),
        ("5", "5"),
        ("7",),
    ]


def test_the_grammar_of_labels_prefers_what_it_saw_and_allows_the_rest():
    grammar = label_grammar([("a", "b"), ("a", "b", "a", "b")], {"a": 1, "b": 1, "c": 1})
    assert grammar.parse("abab").logp > grammar.parse("bcca").logp > -math.inf
    assert not grammar.parse("")


def test_a_pair_never_seen_is_as_likely_as_its_kinds_make_it():
    rng, vowels, others = np.random.default_rng(0), list("aeiouyäöüå"), list("bcdfghjklm")
    words = [tuple(str(rng.choice(kind)) for kind in (others, vowels) * 2) for _ in range(300)]
    unseen = [word for word in words if "ba" not in "".join(word)]
    grammar = label_grammar(unseen, dict.fromkeys(vowels + others, 1))
    assert grammar.parse("cebaco").logp > grammar.parse("cebdco").logp + 3 > -math.inf


def test_hints_count_for_less_than_labels():
    grammar = label_grammar([("a", "b")], {"a": 1, "b": 1}, hints=[("b", "a")])
    assert grammar.parse("ab").logp > grammar.parse("ba").logp


def test_one_symbol_is_enough_to_learn(example):
    model = patrec.train([(example.write("+"), "+")] * 3, reader=True, effort=0.2)
    assert patrec.recognize(example.write("++"), model=model).text == "++"


def test_a_symbol_without_ink_and_one_marked_as_a_speck_are_passed_over(example, tmp_path):
    def marked(strokes, labels):
        symbols = [{"label": label, "strokes": [stroke]} for stroke, label in enumerate(labels)]
        return Example(strokes, None, "", {"symbols": symbols})

    lines = [marked(example.write("17-"), ["1", "7", "<speck>"]), marked([[], *example.write("0")], "0")]
    patrec.train(lines, reader=True, effort=0.1).save(tmp_path / "ink.patrec")
    model = patrec.load(tmp_path / "ink.patrec")
    assert model.alphabet == ("1", "7")
    assert patrec.recognize(example.write("17"), model=model).text == "17"


def test_strokes_of_one_length_may_be_an_array(example):
    strokes = np.array(example.write("1+1"))
    assert [patrec.recognize(strokes, model=model).text for model in (example.model, None)] == ["1+1"] * 2
    assert kind_of(np.ones((40, 90, 2))) == kind_of(np.ones((9, 90, 2), np.uint8)) == "image"
    with pytest.raises(InputError, match="cannot read an image"):
        patrec.recognize(np.zeros((40, 90), np.uint8), model=example.model)


def test_places_are_right_at_any_scale(example):
    strokes = [np.array(stroke) * 1e200 for stroke in example.write("7+1")]
    found = patrec.recognize(strokes, model=example.model).primitives[-1]
    assert found.place == pytest.approx((*strokes[-1].min(axis=0), *strokes[-1].max(axis=0)), rel=1e-3)


def test_a_long_bar_does_not_shrink_the_drawing(example):
    strokes = example.write("10+7=17+0" * 4)
    assert patrec.recognize([*strokes, [[-9, 55], [1460, 55]]]).text == patrec.recognize(strokes).text


@pytest.mark.parametrize("bar", [[[[-5, 58], [75, 58]]], []])
def test_a_fraction_and_two_lines_are_rejected_as_in_an_image(example, bar):
    strokes = [*example.write("17"), *bar, *(np.add(stroke, [0, 75]) for stroke in example.write("70"))]
    results = [patrec.recognize(strokes, model=model) for model in (example.model, None)]
    assert [result.verdict for result in results] == ["rejected"] * 2
    assert results[1].reason.startswith("there are several lines of writing")


def test_symbols_are_on_one_line_unless_they_stand_over_one_another():
    above, bar, below, index = [0, 0, 0.6, 1], [-0.1, 1.1, 0.7, 1.1], [0, 1.2, 0.6, 2.2], [0.7, -0.6, 1, -0.1]
    for boxes in ([above, bar], [above, index], [above]):
        require_one_line(np.array(boxes))
    for boxes in ([above, bar, below], [above, [0, 1.5, 0.6, 2.5]]):
        with pytest.raises(Unreadable, match="as in a fraction"):
            require_one_line(np.array(boxes))


def test_many_strokes_name_the_limit(example, monkeypatch):
    monkeypatch.setattr(patrec.limits, "strokes", 3)
    assert "limit `strokes`" in patrec.recognize(example.write("1+7"), model=example.model).reason


def test_a_heap_of_strokes_is_refused(example):
    result = patrec.recognize(np.random.default_rng(0).uniform(0, 9, (400, 4, 2)), model=example.model)
    assert (result.verdict, "over one another" in result.reason) == ("rejected", True)


def test_symbols_of_too_many_strokes_are_not_lost_in_silence():
    many, few = MarkedInk(scribbles(0), {tuple(range(7)): "語"}), MarkedInk(scribbles(1, 2), {(0, 1): "人"})
    with pytest.warns(UserWarning, match='cannot learn "語"'):
        GroupTable([many, few], np.random.default_rng(0))
    with pytest.raises(InputError, match="at most 6 strokes"):
        GroupTable([many], np.random.default_rng(0))


@pytest.mark.filterwarnings("error")
def test_coordinates_that_would_overflow_are_refused_and_still_drawn():
    result = patrec.recognize([[[-1.7e308, 0], [1.7e308, 1]]])
    assert (result.verdict, 'points="0,0 1000,0' in result._repr_html_()) == ("rejected", True)
