"""Choosing, adding and storing segmenters."""

import sys
from dataclasses import replace

import numpy as np
import pytest

import patrec
from patrec.images import segmenters
from patrec.models import Reader, load
from patrec.models.archive import read_archive, write_archive
from patrec_base import InputError
from tests.images.pages import printed, read, touching, write


def reader(segmenter):
    return Reader(load("handwriting").detector, "patches", segmenter=segmenter)


def halves(mark, pen):
    return 2 * np.arange(mark.shape[1]) // mark.shape[1]


@pytest.mark.parametrize(
    ("segmenter", "cuts"), [("seams", True), ("projection", True), (halves, True), ("components", False)]
)
def test_all_read_symbols_that_stand_apart_and_those_that_cut_read_touching_ones(segmenter, cuts):
    assert read(printed("12=3.5"), reader(segmenter)) == "12=3.5"
    assert (read(touching("38"), reader(segmenter)) == "38") == cuts


def test_only_the_marks_in_doubt_are_cut():
    widths = []

    def watched(mark, pen):
        widths.append(mark.shape[1])
        return halves(mark, pen)

    assert (read(printed("12=7"), reader(watched)), widths) == ("12=7", [])
    assert (read(write(touching("38"), "7", (150, 15), 64), reader(watched)), len(widths)) == ("387", 1)


def test_one_more_file_is_one_more_segmenter(tmp_path, monkeypatch):
    (tmp_path / "two_halves.py").write_text(
        "def cut(mark, pen):\n    return [2 * x // len(mark.T) for x in range(len(mark.T))]"
    )
    monkeypatch.setattr(segmenters, "__path__", [*segmenters.__path__, str(tmp_path)])
    reader("two-halves").save(tmp_path / "m.patrec")
    model = load(tmp_path / "m.patrec")
    assert (model.segmenter, read(touching("20"), model)) == ("two-halves", "20")


@pytest.mark.parametrize("name", ["drop-fall", "this", "..segments", "__init__", "", None, ["seams"]])
def test_a_stored_name_that_is_not_installed_imports_nothing(tmp_path, name):
    reader("seams").save(path := tmp_path / "m.patrec")
    archive = read_archive(path)
    assert "segmenter" not in archive.settings
    write_archive(replace(archive, settings={**archive.settings, "segmenter": name}), path)
    with pytest.raises(InputError, match=r"no segmenter .* is installed; there are .*projection"):
        load(path)
    assert "this" not in sys.modules


def test_a_function_is_not_stored(tmp_path):
    with pytest.raises(InputError, match="only a segmenter's name"):
        reader(halves).save(tmp_path / "m.patrec")


@pytest.mark.parametrize("answer", [None, 0.5, [0, 1], np.zeros((2, 2), int)])
def test_a_wrong_answer_is_explained(answer):
    with pytest.raises(InputError, match="an integer for each pixel"):
        reader(lambda mark, pen: answer).lattice(touching("38"))


@pytest.mark.parametrize(("labels", "settings"), [("047", {"lines": 5}), (["4 7", "7 0"], {"effort": 0.01})])
def test_training_cuts_with_the_segmenter_that_the_model_keeps(labels, settings):
    marks = []

    def watched(mark, pen):
        marks.append(mark)
        return 0

    data = [(printed(label), label) for label in labels]
    model = patrec.train(data, reader=True, detector="knn", segmenter=watched, jobs=1, **settings)
    assert model.segmenter is watched
    assert len(marks) > 5


def test_ink_takes_none():
    with pytest.raises(InputError, match="these examples are ink"):
        patrec.train([([[[0, 0], [0, 9]]], "1")], reader=True, segmenter="projection")
