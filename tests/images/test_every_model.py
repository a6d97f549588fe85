"""Awkward images get the same answers from every kind of model that takes images."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

import patrec
from tests.images.forms import FORMS
from tests.images.pages import printed

FIXTURES = Path(__file__).parents[1] / "models" / "fixtures"


def triangle():
    page = Image.new("L", (120, 100), "white")
    ImageDraw.Draw(page).line([(15, 85), (105, 80), (55, 12), (15, 85)], "black", 3)
    return page


def fish():
    page = Image.new("L", (110, 70), "white")
    corners = 6 * np.array([3j, 5, 10 + 2j, 13, 13 + 6j, 10 + 4j, 5 + 6j]) + (15 + 15j)
    ImageDraw.Draw(page).polygon(corners.view(float).tolist(), "black")
    return page


CASES = {
    "handwriting": ("handwriting", printed("12+3.5=(47)"), "text", "12+3.5=(47)"),
    "outline": ("outline", triangle(), "label", "triangle"),
    "trained reader": (
        FIXTURES / "reader-1.patrec",
        Image.open(FIXTURES / "line.png").copy(),
        "text",
        "10110",
    ),
    "trained shapes": (FIXTURES / "shapes-1.patrec", fish(), "label", "fish"),
}


@cache
def recognizer(case):
    return patrec.Recognizer(model=CASES[case][0])


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("case", CASES)
def test_every_form_of_an_image_reads_as_the_clean_one(case, form):
    _, image, key, expected = CASES[case]
    result = recognizer(case)(FORMS[form](np.asarray(image.convert("L"))))
    assert (result.verdict, getattr(result, key)) == ("accepted", expected)


@pytest.mark.parametrize("size", [(300, 200), (1, 1), (1, 400), (400, 1)])
@pytest.mark.parametrize("case", CASES)
def test_a_blank_page_is_rejected_for_having_no_ink(case, size):
    result = recognizer(case)(Image.new("RGB", size, "ivory"))
    assert (result.verdict, "no ink was found" in result.reason) == ("rejected", True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", [(1, 7), (7, 1), (2, 300), (300, 3), (5, 5), (8, 90)])
@pytest.mark.parametrize("case", CASES)
def test_noise_of_any_shape_gets_a_verdict(case, shape):
    result = recognizer(case)(np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8))
    assert result.verdict in ("accepted", "rejected")
    assert 0 <= result.confidence <= 1


@pytest.mark.parametrize("extent", [1e-320, 1e300])
@pytest.mark.parametrize("case", ["outline", "trained shapes"])
def test_ink_that_cannot_be_measured_is_rejected(case, extent):
    assert "too small or too large" in recognizer(case)([[[0, 0], [extent, 0]]]).reason


def test_a_model_takes_the_name_of_a_file(tmp_path):
    triangle().save(path := str(tmp_path / "a.png"))
    assert patrec.grammar("triangle").parse(patrec.load("outline").lattice(path))


def test_many_marks_name_the_limit(monkeypatch):
    monkeypatch.setattr(patrec.limits, "marks", 3)
    assert "limit `marks`" in patrec.recognize(printed("12345")).reason


def test_a_rejected_figure_is_described():
    assert "its outline reads `acute line" in patrec.recognize(triangle(), "circle").reason
