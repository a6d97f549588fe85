"""Classes of shapes that are learned from images."""

from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

import patrec
from patrec.classes.prototypes.alignment import Prices, align
from patrec.classes.prototypes.branches import Branch, lattice_of
from patrec.classes.prototypes.cyclic import align_rings
from patrec.classes.shapes.matcher import ShapeMatcher
from patrec.classes.shapes.reading import STRAY, symbols_of
from patrec_base import InputError, kernel_mode

FORMS = {
    "boot": [0, 4, 4 + 6j, 9 + 7j, 9 + 10j, 10j],
    "fish": [3j, 5, 10 + 2j, 13, 13 + 6j, 10 + 4j, 5 + 6j],
    "the kite's": [4, 8 + 3j, 4 + 12j, 3j],
}


def sketch(name, rng, angle=0.0, size=2.5):
    corners = np.array(FORMS[name]) + rng.normal(0, 0.25, (len(FORMS[name]), 2)) @ [1, 1j]
    corners = ((corners - corners.mean()) * np.exp(1j * angle) + (10 + 10j)) * size
    image = Image.new("L", (int(20 * size),) * 2, 255)
    ImageDraw.Draw(image).polygon(corners.view(float).tolist(), 0)
    return image


def written(text, rng):
    """A 9 is exactly a turned 6, and a d a mirrored b."""
    if text in "9d":
        return written("6", rng).rotate(180) if text == "9" else ImageOps.mirror(written("b", rng))
    image = Image.new("L", (48, 48))
    ImageDraw.Draw(image).text((24, 24), text, 255, ImageFont.load_default(rng.uniform(28, 38)), "mm")
    return image.rotate(rng.normal(0, 5), Image.Resampling.BICUBIC)


@pytest.fixture
def rng():
    with kernel_mode("compiled"):
        yield np.random.default_rng(1)


@pytest.fixture(scope="module")
def model():
    rng = np.random.default_rng(0)
    with kernel_mode("compiled"):
        return patrec.train([(sketch(name, rng), name) for name in FORMS for _ in range(8)])


@pytest.mark.parametrize("shape", [(1, 1), (3, 7), (7, 3), (9, 9)])
def test_the_cyclic_alignment_is_the_best_of_all_rotations(shape, kernels):
    readings = np.random.default_rng(0).random((15, *shape)) ** 2
    for reading, cost, start in zip(readings, *align_rings(readings, 0.2), strict=True):
        rotations = [np.roll(reading, -step, axis=1)[:, None] for step in range(shape[1])]
        costs = [align(Prices(rotation, 0.2, np.full(shape[1], 0.2))).cost for rotation in rotations]
        assert cost == pytest.approx(min(costs)) == costs[start]


def test_size_rotation_and_mirrors_make_no_difference(model, rng):
    for name in FORMS:
        for image in (sketch(name, rng, rng.uniform(0, 7), size) for size in (2.5, 6, 20)):
            for result in (patrec.recognize(one, model=model) for one in (image, ImageOps.mirror(image))):
                assert (result.verdict, result.label) == ("accepted", name)
    assert not patrec.recognize(written("W", rng), model=model)


def test_scores_are_the_parsers_under_the_closed_grammars(model, rng):
    description = model.matcher.describe(sketch("fish", rng, 2))
    scores = dict(zip(model.classes, model.matcher.scores(description), strict=True))
    parsed = dict.fromkeys(model.classes, -np.inf)
    for match in description.matches:
        symbols = symbols_of(match.prototype, 32)
        lattice, _ = lattice_of([Branch(None, match.entry, symbols, match.reading[:, None], [STRAY] * 32)])
        for label, grammar in model.grammars.items():
            if symbols[0] in grammar.primitives:
                parsed[label] = max(parsed[label], grammar.parse(lattice, edits=grammar.edits).logp)
    assert scores == pytest.approx(parsed)
    for label, score in scores.items():
        assert model.matcher.explain(description, label)[0].logp == pytest.approx(score)


def test_primitives_lie_on_the_contour(model, rng):
    image = ImageOps.mirror(sketch("boot", rng, 1, 10))
    result, pixels = patrec.recognize(image, model=model), np.asarray(image)
    assert len(result.primitives) == 32
    for x, y in (map(round, found.outline[2]) for found in result.primitives if found.outline):
        assert np.ptp(pixels[y - 3 : y + 4, x - 3 : x + 4]) == 255


def test_an_edited_grammar_takes_effect(model, rng):
    image, text = sketch("fish", rng, 4), model.grammars["fish"].to_text()
    before = model.scores(image)

    def scores(**texts):
        return model.with_grammars(
            {name: patrec.Grammar.from_text(one) for name, one in texts.items()}
        ).scores(image)

    assert scores(fish=text + "\n# Untouched.")["fish"] == pytest.approx(before["fish"])
    lighter = scores(fish=f"%start lighter\n{text}\nlighter -> fish [0.01]")
    assert lighter["fish"] == pytest.approx(before["fish"] + np.log(0.01))
    winner = patrec.recognize(image, model=model).symbols[0].removesuffix("1")
    without = text.replace(f'"{winner}', '"unseen.')
    assert scores(fish=without)["fish"] < before["fish"] - 1e-6
    assert scores(trout=text)["trout"] == pytest.approx(before["fish"])
    with pytest.raises(InputError, match="`outline`"):
        patrec.recognize(image, "triangle", model)


def test_one_undecided_prototype_leaves_its_class_undecided(model, rng, monkeypatch):
    text = f"%start lighter\n{model.grammars['fish'].to_text()}\nlighter -> fish [0.5]"
    edited = model.with_grammars({"fish": patrec.Grammar.from_text(text)})
    offers = [("accepted", -1.0), ("undecided", -np.inf), ("rejected", -np.inf)]
    parses = (SimpleNamespace(verdict=verdict, logp=logp) for verdict, logp in offers)
    monkeypatch.setattr(patrec.Grammar, "parse", lambda *_, **__: next(parses))
    assert np.isnan(edited.scores(sketch("fish", rng))["fish"])


def test_a_saved_model_scores_alike_and_a_damaged_one_is_refused(model, rng, tmp_path):
    model.save(tmp_path / "m.patrec")
    image = sketch("boot", rng)
    assert patrec.load(tmp_path / "m.patrec").scores(image) == model.scores(image)
    settings, arrays = model.matcher.stored()
    for name, array in arrays.items():
        with pytest.raises(InputError, match="damaged"):
            ShapeMatcher.restored(model.grammars, (settings, arrays | {name: array[..., :-1]}))


def test_several_figures_and_none(model, rng):
    page = np.hstack([sketch("boot", rng, 1, 5), sketch("fish", rng, 3, 5)])
    assert {figure.label for figure in patrec.recognize(page, model=model).figures} == {"boot", "fish"}
    assert "no figure" in patrec.recognize(np.zeros((9, 9)), model=model).reason


def test_writing_keeps_its_way_up_its_holes_and_its_parts(rng):
    symbols = "69bd08=-"
    model = patrec.train([(written(symbol, rng), symbol) for symbol in symbols for _ in range(8)])
    assert "upright" in model.summary
    assert "".join(patrec.recognize(written(symbol, rng), model=model).label for symbol in symbols) == symbols


@pytest.mark.parametrize("names", [["boot"], ["boot", "fish"], ["boot", "boot", "fish"]])
def test_one_example_a_class_is_enough(names, rng):
    model = patrec.train([(sketch(name, rng), name) for name in names])
    assert [patrec.recognize(sketch(name, rng, 2), model=model).label for name in names] == names


def test_blank_and_bad_examples_are_told(rng):
    good, blank = [(sketch("boot", rng), "boot")], np.zeros((9, 9))
    assert "no figure was found in 1" in patrec.train([*good, (blank, "boot")]).summary
    with pytest.raises(InputError, match="class `void`"):
        patrec.train([*good, (blank, "void")])
    with pytest.raises(InputError, match=r"example 2, of the class `boot`.*NaN"):
        patrec.train([*good, (blank + np.nan, "boot")])
    with pytest.raises(InputError, match="no method"):
        patrec.train(good, method="edsm")
