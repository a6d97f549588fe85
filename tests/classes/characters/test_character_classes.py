"""Characters and gestures, from training to the explanation."""

import json
import pickle
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import patrec
from patrec.classes.characters import Component, components
from patrec.cli import cli
from patrec.datasets import Example
from patrec.ink.strokes import resampled
from patrec.models import Classifier
from patrec.models.archive import read_archive
from patrec_base import InputError, LimitError
from patrec_syntax import Grammar

PARTS = {
    "box": [[(0, 0), (0, 1)], [(0, 0), (1, 0), (1, 1)], [(0, 1), (1, 1)]],
    "tree": [[(0, 0.3), (1, 0.3)], [(0.5, 0), (0.5, 1)], [(0.5, 0.3), (0, 0.8)], [(0.5, 0.3), (1, 0.8)]],
    "bars": [[(0.1, 0), (0.9, 0)], [(0.2, 0.5), (0.8, 0.5)], [(0, 1), (1, 1)]],
    "zed": [[(0, 0), (1, 0), (0, 1), (1, 1)], [(0.2, 0.5), (0.8, 0.5)]],
}
GESTURES = {
    "right": [(0, 0), (9, 0)],
    "left": [(9, 0), (0, 0)],
    "clockwise": [(np.sin(turn), -np.cos(turn)) for turn in np.linspace(0, 2 * np.pi, 24)],
    "anticlockwise": [(-np.sin(turn), -np.cos(turn)) for turn in np.linspace(0, 2 * np.pi, 24)],
    "zigzag": [(0, 0), (2, 5), (4, 0), (6, 5), (8, 0)],
    "tap": [(3, 3)],
}


def reference(left, right):
    strokes = [
        np.add(np.multiply(one, (0.4, 1)), (x, 0))
        for part, x in ((left, 0), (right, 0.6))
        for one in PARTS[part]
    ]
    first, second = np.split(np.arange(len(strokes)), [len(PARTS[left])])
    children = [
        {"element": left, "children": first.tolist()},
        {"element": right, "children": second.tolist()},
    ]
    return {
        "label": f"{left}+{right}",
        "strokes": [one.tolist() for one in strokes],
        "tree": {"children": children},
    }


ROWS = {row["label"]: row for row in (reference(left, right) for left in PARTS for right in PARTS)}


def written(label, seed=0):
    """By a shaky hand, elsewhere and larger."""
    random = np.random.default_rng(seed)
    return [
        (np.add(one, random.normal(0, 0.015, np.shape(one))) * (230, 200) + 500)
        for one in ROWS[label]["strokes"]
    ]


def trained(rows, **arguments):
    return patrec.train([Example(row["strokes"], row["label"], extras=row) for row in rows], **arguments)


@pytest.fixture(scope="module")
def model():
    return trained(ROWS.values(), effort=0.1)


SLIPS = {
    "none": lambda ink: ink,
    "dense": lambda ink: [resampled(one, 300).round() for one in ink],
    "last first": lambda ink: ink[::-1],
    "backwards": lambda ink: [one[::-1] if number % 2 else one for number, one in enumerate(ink)],
    "joined": lambda ink: [np.concatenate(ink[:2]), *ink[2:]],
    "broken": lambda ink: [*np.array_split(resampled(ink[0], 20), 2), *ink[1:]],
    "extra": lambda ink: [*ink[:2], [[615, 600]], *ink[2:]],
    "missing": lambda ink: ink[:-1],
    "tiny": lambda ink: [one * 1e-200 for one in ink],
    "huge": lambda ink: [(one - 600) * 1e306 for one in ink],
}


@pytest.mark.parametrize("slip", SLIPS)
def test_slips_are_tolerated(model, slip):
    results = {label: patrec.recognize(SLIPS[slip](written(label)), model=model) for label in ROWS}
    assert [result.text for result in results.values()] == list(ROWS)
    assert all(results.values())
    assert all(len(result.candidates) == 10 for result in results.values())


def test_a_character_may_be_one_unbroken_line(model):
    # Bars that are joined make a zed.
    for label in (label for label in ROWS if "bars" not in label):
        assert patrec.recognize([np.concatenate(written(label))], model=model).label == label


def test_scores_are_those_of_parsing_the_whole_lattice(model, kernels):
    for slip in ("last first", "joined", "missing", "extra")[: 1 if kernels == "python" else None]:
        description = model.matcher.describe(SLIPS[slip](written("tree+zed")))
        scores = dict(zip(model.classes, model.matcher.scores(description), strict=True))
        for label in sorted(scores, key=scores.get)[-3:]:
            lattice = model.matcher.parse(description, label, in_full=True)[1].lattice
            assert model.grammars[label].parse(lattice, edits=True).logp == pytest.approx(scores[label])
            assert model.matcher.explain(description, label)[0].logp == pytest.approx(scores[label])


def test_a_class_of_many_examples_scores_as_its_best():
    rows = [
        {"label": label, "writer": seed, "strokes": written(label, seed)}
        for label in list(ROWS)[:3]
        for seed in range(4)
    ]
    model = trained(rows, effort=0.01)
    description = model.matcher.describe(written("box+tree", 9))
    for label, score in zip(model.classes, model.matcher.scores(description), strict=True):
        assert len(model.grammars[label].rules) == 4
        assert model.matcher.parse(description, label, in_full=True)[0].logp == pytest.approx(score)


def test_components_name_the_users_own_strokes(model):
    ink = written("tree+box")
    result = patrec.recognize([ink[4], [], ink[5], ink[6][::-1], ink[1], ink[0], ink[2], ink[3]], model=model)
    assert components(result) == [Component("tree", (4, 5, 6, 7), 1), Component("box", (0, 2, 3), 1)]
    assert components(pickle.loads(pickle.dumps(result))) == components(result)
    assert {leaf.start_pos for leaf in next(result.tree.find_data("box")).children} == {0, 2, 3}
    assert [part.name for part in components(patrec.recognize(written("box+box"), model=model))] == [
        "box",
        "box",
    ]


def test_primitives_lie_on_their_strokes(model):
    ink = written("zed+bars")
    primitives = patrec.recognize(ink, model=model).primitives
    for number, stroke in enumerate(ink):
        corners = np.reshape([found.place for found in primitives if found.strokes == (number,)], (-1, 2))
        assert [*corners.min(0), *corners.max(0)] == pytest.approx([*stroke.min(0), *stroke.max(0)], abs=12)


def test_a_missing_stroke_is_an_insertion(model):
    result = patrec.recognize(written("box+tree")[:-1], model=model)
    assert {edit.kind for edit in result.parse.edits} == {"insert"}
    assert components(result)[1] == Component("tree", (3, 4, 5), 1)


def test_an_interrupted_component_keeps_the_order_of_writing():
    tree = {
        "element": "a",
        "children": [{"element": "<out>", "children": [0, 2]}, {"element": "a", "children": [[1]]}],
    }
    model = trained([{"label": "a", "strokes": PARTS["bars"], "tree": tree}], effort=0.01)
    found = components(patrec.recognize(PARTS["bars"], model=model))
    assert found == [("<out>", (0,), 1), ("a", (1,), 1), ("<out>", (2,), 1)]


def test_a_component_that_is_a_class_is_another_example_of_it():
    tall = [np.multiply(one, (0.6, 1)) for one in PARTS["tree"]]
    alone = [{"label": "tree", "strokes": tall}, {"label": "zed", "strokes": tall[:2]}]
    model = trained([*alone, ROWS["box+tree"], ROWS["tree+zed"]], effort=0.01)
    assert [len(model.grammars[label].rules) for label in ("tree", "zed")] == [3, 1]


def test_a_gesture_is_not_its_reverse_if_that_is_a_class():
    model, random = (
        patrec.train({label: [[points]] for label, points in GESTURES.items()}),
        np.random.default_rng(0),
    )
    for label, points in GESTURES.items():
        for _ in range(5):
            shaky = np.add(points, random.normal(0, 0.03 * np.ptp(points), np.shape(points)))
            result = patrec.recognize([shaky], model=model)
            assert (result.label, result.verdict) == (label, "accepted")
    marked = dict(zip(GESTURES, model.matcher.stored()[1]["one_way"].tolist(), strict=True))
    assert all(marked[label] for label in ("left", "right", "clockwise", "anticlockwise"))
    assert patrec.recognize([GESTURES["zigzag"][::-1]], model=model).label == "zigzag"


def test_scribbles_and_blanks_are_refused(model):
    random = np.random.default_rng(0)
    assert not any(
        patrec.recognize(list(random.random((strokes, 9, 2))), model=model) for strokes in range(2, 9)
    )
    assert not patrec.recognize([random.random((20_000, 2))], model=model)
    assert patrec.recognize({"strokes": [[]]}, model=model).reason == "no ink was found"
    assert not patrec.recognize(list(random.random((250, 2, 2))), model=model)
    with pytest.raises(LimitError, match="`strokes`"):
        patrec.recognize(list(random.random((2001, 2, 2))), model=model)
    with pytest.raises(InputError, match="ink is a list"):
        patrec.recognize("text", model=model)


def test_an_edited_grammar_takes_effect(model, tmp_path):
    ink, number = written("box+bars")[:-1], list(ROWS).index("box+bars")
    before, text = model.scores(ink), model.grammars["box+bars"].to_text()
    shorter = Grammar.from_text(text[: text.index(f' "{number}.5-6"')])
    edited = model.with_grammars({"box+two": shorter})
    result = patrec.recognize(ink, model=edited)
    assert (result.label, result.parse.edits) == ("box+two", [])
    assert edited.scores(ink)["box+bars"] == before["box+bars"] < result.logp
    edited.save(tmp_path / "edited.patrec")
    assert patrec.load(tmp_path / "edited.patrec").scores(ink) == edited.scores(ink)

    wanting = model.with_grammars({"box+bars": Grammar.from_text(text.rstrip() + ' "more"')})
    insertion = shorter.edits.insertion("more")
    assert wanting.scores(ink)["box+bars"] == pytest.approx(before["box+bars"] - insertion)
    headless = model.with_grammars({"box+bars": Grammar.from_text(text.replace(f'"{number}" ', ""))})
    assert patrec.recognize(ink, model=headless).label == "box+bars"
    assert model.among({"zed+zed": model.grammars["zed+zed"]}).classify(ink).label == "zed+zed"
    with pytest.raises(InputError, match="own primitives"):
        model.with_grammars({"other": Grammar.from_text("S -> a")})


def test_grammars_are_written_as_the_notation_writes_them(model, tmp_path):
    for path in model.export(tmp_path):
        assert path.read_text().endswith(Grammar.load(path).to_text())


@pytest.mark.parametrize(
    "name", ["projection", "looks", "aspects", "owners", "sizes", "sketches", "points", "counts", "one_way"]
)
def test_damaged_arrays_are_refused(model, tmp_path, name):
    model.save(tmp_path / "model.patrec")
    archive = read_archive(tmp_path / "model.patrec")
    array = archive.arrays[name]
    for damaged in (array[:-1], array * np.nan, array[None], np.zeros(0, array.dtype)):
        with pytest.raises(InputError, match="damaged"):
            Classifier.from_archive(replace(archive, arrays=archive.arrays | {name: damaged}))


@pytest.mark.parametrize(
    ("changes", "arguments", "message"),
    [
        ({"strokes": [[]]}, {}, "example 2, of the class `b`: no ink"),
        ({"tree": {"children": [5]}}, {}, "stroke numbers from 0 to 0"),
        ({}, {"method": "alergia"}, "no method `alergia` for ink"),
        ({}, {"options": {"k": 2}}, "no option `k`"),
    ],
)
def test_bad_training_data_is_explained(changes, arguments, message):
    rows = [{"label": label, "strokes": [GESTURES["right"]]} for label in "ab"]
    with pytest.raises(InputError, match=message):
        trained([rows[0], rows[1] | changes], **arguments)


def test_the_commands_train_the_same_model_twice_and_recognise(tmp_path):
    data, ink, runner = tmp_path / "data.jsonl", tmp_path / "ink.json", CliRunner()
    data.write_text("\n".join(map(json.dumps, list(ROWS.values())[:3])))
    ink.write_text(json.dumps([one.tolist() for one in written("box+tree")]))
    paths = [tmp_path / f"{name}.patrec" for name in "ab"]
    assert [runner.invoke(cli, ["train", str(data), "-o", str(path)]).exit_code for path in paths] == [0, 0]
    assert paths[0].read_bytes() == paths[1].read_bytes()
    answer = json.loads(runner.invoke(cli, ["recognize", str(ink), "-m", str(paths[0]), "--json"]).stdout)
    assert (answer["verdict"], answer["label"], answer["text"]) == ("accepted", "box+tree", "box+tree")


def test_the_example_runs(capsys):
    runpy.run_path(str(Path(__file__).parents[3] / "examples/characters_from_one_example.py"))
    first, *parts = capsys.readouterr().out.splitlines()
    assert first.startswith("杏")
    assert parts == ["木 is made of the strokes 2 3 4 5", "口 is made of the strokes 0 1"]


def test_a_grammar_of_digits_does_not_pass_for_one_of_examples(model):
    with pytest.raises(InputError, match="the model's own primitives"):
        patrec.recognize(written("box+bars"), "arithmetic", model)


def test_an_image_is_named_as_the_fault(model):
    with pytest.raises(InputError, match="cannot read an image"):
        patrec.recognize("photo.png", model=model)
