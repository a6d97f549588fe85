"""The `outline` model under the library's grammars and under users' own."""

import json
import pickle
import runpy
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image, ImageDraw

import patrec
from benchmarks.shapes import OTHERS, rough
from patrec.cli import cli
from patrec.models import Model
from patrec.shapes.outline import GRAMMARS
from patrec_base import PatrecError, kernel_mode
from recipes.outline.__main__ import fit, labelled

ROOT = Path(__file__).parents[2]
PENTAGON = patrec.Grammar.from_text('%closed\npentagon -> ("obtuse" "line"){5}')
HALF_DISC = patrec.Grammar.from_text(
    '%closed\nhalf -> corner "arc" corner "line"\ncorner -> "right" | "acute"'
)


def results(name, grammar=None, count=8):
    rng = np.random.default_rng(7)
    with kernel_mode("compiled"):
        return [patrec.recognize(rough(name, rng), grammar, "outline") for _ in range(count)]


@pytest.fixture
def page(tmp_path):
    image = Image.new("RGB", (500, 200), "white")
    ImageDraw.Draw(image).rectangle((20, 30, 220, 170), outline="blue", width=4)
    ImageDraw.Draw(image).regular_polygon((420, 100, 50), 3, fill="red")
    ImageDraw.Draw(image).circle((300, 100), 55, "green")
    image.save(tmp_path / "page.png")
    return tmp_path / "page.png"


@pytest.mark.parametrize("name", GRAMMARS)
def test_rough_figures_are_named(name):
    assert {(result.verdict, result.label) for result in results(name)} == {("accepted", name)}


@pytest.mark.parametrize("name", OTHERS)
def test_other_figures_are_rejected(name):
    assert not any(results(name, count=5))


@pytest.mark.parametrize("radius", [0, 6, 12, 18])
def test_a_rectangle_may_have_round_corners(radius):
    image = Image.new("L", (240, 240))
    ImageDraw.Draw(image).rounded_rectangle((30, 70, 210, 170), radius, 255)
    result = patrec.recognize(image.rotate(3 * radius, Image.Resampling.BILINEAR), model="outline")
    assert (result.verdict, result.label) == ("accepted", "rectangle")


@pytest.mark.parametrize("angle", [25, 200])
@pytest.mark.parametrize("head", [14, 20, 30])
def test_a_small_head_on_a_thin_shaft_is_an_arrow(head, angle):
    image, neck = Image.new("L", (300, 300)), 270 - head
    ImageDraw.Draw(image).line((30, 150, neck, 150), 255, 2)
    ImageDraw.Draw(image).polygon((neck, 150 - 0.6 * head, 270, 150, neck, 150 + 0.6 * head), 255)
    image = image.rotate(angle)
    result, pixels = patrec.recognize(image, model="outline"), np.asarray(image)
    assert (result.verdict, result.label) == ("accepted", "arrow")
    for x, y in (map(round, point) for found in result.primitives for point in found.outline):
        assert pixels[y - 2 : y + 3, x - 2 : x + 3].any()


def test_a_lumpy_circle_is_a_circle_and_an_octagon_is_not():
    turns, images = np.linspace(0, 2 * np.pi, 72), [Image.new("L", (200, 200)) for _ in range(2)]
    radii = 70 + 2.1 * np.sin(3 * turns) + 2.1 * np.sin(4 * turns + 1) + 1.4 * np.sin(5 * turns + 2)
    ImageDraw.Draw(images[0]).polygon((100 + 100j + radii * np.exp(1j * turns)).view(float).tolist(), 255)
    ImageDraw.Draw(images[1]).regular_polygon((100, 100, 70), 8, 10, 255)
    assert [patrec.recognize(image, "circle").verdict for image in images] == ["accepted", "rejected"]


def test_a_users_own_grammars():
    for name, label in (("pentagon", "pentagon"), ("half disc", "half"), ("hexagon", None)):
        found = results(name, [PENTAGON, HALF_DISC], count=4)
        assert {result.label if result else None for result in found} == {label}


@pytest.mark.parametrize(
    ("name", "strokes"),
    [
        ("star", [np.exp(0.8j * np.pi * np.arange(6)).view(float).reshape(-1, 2).tolist()]),
        ("cross", [[[0, 5], [10, 5.3]], [[5, 0], [4.8, 10]]]),
        ("arrow", [[[0, 5], [10, 5]], [[7, 2.5], [10, 5], [7, 7.5]]]),
        ("rectangle", [[[0, 0.1], [0, 4], [7, 4.1]], [[0.2, 0], [7, 0], [7.1, 4.4]]]),
    ],
)
def test_ink(name, strokes):
    result = patrec.recognize(strokes, model="outline")
    assert (result.verdict, result.label) == ("accepted", name)


def test_each_figure_has_primitives_on_its_own_contour(page, kernels):
    result = patrec.recognize(page, model="outline")
    assert [figure.label for figure in result.figures] == ["rectangle", "circle", "triangle"]
    corners = [found for found in result.primitives if found.symbol == "right"]
    middles = [found.outline[len(found.outline) // 2] for found in corners]
    for corner in ((20, 30), (220, 30), (220, 170), (20, 170)):
        assert np.hypot(*np.subtract(middles, corner).T).min() < 7
    for found in result.primitives:
        assert found.place == (*np.min(found.outline, axis=0), *np.max(found.outline, axis=0))
        assert 0.5 < found.probability <= 1
    assert pickle.loads(pickle.dumps(result)).primitives == result.primitives


def test_a_grammar_overrules_a_doubtful_corner():
    image = Image.new("L", (300, 200))
    ImageDraw.Draw(image).polygon([(50, 30), (250, 30), (250, 160), (18, 160)], 255)
    lattice = patrec.load("outline").lattice(image)
    skewed = patrec.Grammar.from_text('%closed\nS -> "acute" "line" "obtuse" "line" ("right" "line"){2}')
    assert max(skewed.parse(lattice).logp, patrec.grammar("rectangle").parse(lattice).logp) < 0
    assert min(skewed.parse(lattice).logp, patrec.grammar("rectangle").parse(lattice).logp) > -12


def test_the_command_needs_no_model_for_these_grammars(page, tmp_path):
    report = tmp_path / "why.html"
    arguments = ["recognize", str(page), "-g", "rectangle", "-g", "circle", "--json", "--report", str(report)]
    answer = json.loads(CliRunner().invoke(cli, arguments).stdout)
    assert [figure["verdict"] for figure in answer["figures"]] == ["accepted", "accepted", "rejected"]
    assert "<polyline" in report.read_text()


def test_a_blank_is_rejected_and_the_model_has_no_file(tmp_path):
    model = patrec.load("outline")
    assert isinstance(model, Model)
    assert "no figure" in patrec.recognize(np.zeros((30, 30)), model=model).reason
    with pytest.raises(PatrecError, match="built in"):
        model.save(tmp_path / "outline.patrec")


def test_the_recipe_runs(tmp_path):
    fit([one for one in map(labelled, range(24)) if one], tmp_path / "outline.patrec")
    assert (tmp_path / "outline.patrec").stat().st_size > 50_000


def test_the_example(capsys):
    runpy.run_path(ROOT / "examples" / "shapes.py")
    first_words = [line.split(" - ")[0] for line in capsys.readouterr().out.splitlines()]
    assert first_words == ["unknown", "circle", "triangle", "pentagon", "boot fish"]
