import contextlib
import io
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image

import patrec
from patrec.datasets import Example
from patrec_base import InputError


@pytest.fixture(scope="module")
def example():
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        names = runpy.run_path(Path(__file__).parents[2] / "examples" / "learn_from_lines.py")
    return SimpleNamespace(**names, printed=printed.getvalue())


def test_new_symbols_are_learned_from_labels_and_unlabelled_marks_are_skipped(example, tmp_path):
    assert example.printed == "K2X47\n"
    example.model.save(tmp_path / "codes.patrec")
    result = patrec.recognize(example.photograph("70EE"), model=tmp_path / "codes.patrec")
    assert (result.verdict, result.text, result.label) == ("accepted", "70EE", "line")


def test_any_detector_learns_from_lines(example):
    lines = [(example.photograph(label), label) for label in ("247", "720", "0042", "774", "2024")]
    model = patrec.train(lines, reader=True, detector="knn", effort=0.03)
    assert patrec.recognize(example.photograph("4270"), model=model, reject=False).text == "4270"


def test_lines_that_cannot_be_aligned_are_an_error():
    with pytest.raises(InputError, match="one line of writing"):
        patrec.train(
            [(Image.new("L", (90, 30), 255), label) for label in ("1 2", "3 4")], reader=True, effort=0.01
        )


def test_a_blank_label_is_no_label(example):
    lines = [(example.photograph("247"), "2 4 7"), (example.photograph("70"), " ")]
    assert patrec.train(lines, reader=True, effort=0.01).alphabet == ("2", "4", "7")


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (
            Example([[[0, 0], [0, 9]]], None, "row 2", {"symbols": [{"label": None, "strokes": [0]}]}),
            "a symbol is",
        ),
        (Example([[[0, 0], [0, 1e305]]], "1", "row 2"), "coordinate beyond"),
        (Example(Image.new("L", (9, 9)), "1", "row 2"), "is an image"),
    ],
)
def test_a_bad_example_among_ink_is_named(other, message):
    with pytest.raises(InputError, match=f"row 2.*{message}"):
        patrec.train([Example([[[0, 0], [0, 9]]], "1", "row 1"), other], reader=True)


def test_a_number_of_lines_to_compose_is_refused_where_none_are(example):
    for pattern in (example.photograph("2470"), [[[0, 0], [0, 9]], [[20, 0], [20, 9]]]):
        with pytest.raises(InputError, match="effort"):
            patrec.train([(pattern, "2 4")], reader=True, lines=5)
