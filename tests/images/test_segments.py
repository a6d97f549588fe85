import numpy as np
import pytest
from PIL import ImageDraw

from patrec.images import FEATURES, find_line, segment
from patrec_base.folders import names_in
from tests.images.pages import printed, read, touching


def readings(segments, node=0):
    """The segments of every path from a node to the last."""
    leaving = np.flatnonzero(segments.spans[:, 0] == node)
    if not len(leaving):
        assert node == segments.spans.max()
        return [[]]
    return [[arc, *rest] for arc in leaving for rest in readings(segments, segments.spans[arc, 1])]


@pytest.mark.parametrize("segmenter", names_in("patrec.images.segmenters"))
@pytest.mark.parametrize("image", [printed("7.=4:"), touching("208"), touching("3=4")])
def test_every_path_uses_each_piece_once(image, segmenter):
    segments = segment(find_line(image), segmenter)
    paths = readings(segments)
    assert (segments.spans[:, 0] < segments.spans[:, 1]).all()
    assert all((segments.members[path].sum(axis=0) == 1).all() for path in paths)
    assert {arc for path in paths for arc in path} == set(range(len(segments)))


@pytest.mark.parametrize("text", ["20", "368", "5049"])
def test_touching_digits_are_cut_apart(text):
    assert segment(find_line(touching(text))).blobs.count < len(text)
    assert read(touching(text)) == text


def test_symbols_in_several_pieces_are_joined():
    page = printed("8 - 2=4:5")
    for y in (36, 61):
        ImageDraw.Draw(page).circle((70, y), 2.5, "black")
    ImageDraw.Draw(page).rectangle((58, 44, 83, 53), "white")
    ImageDraw.Draw(page).line((58, 49, 83, 49), "black", 3)
    assert read(page) == "8÷2=4:5"


@pytest.mark.parametrize("name", FEATURES)
def test_a_row_of_features_does_not_depend_on_its_batch(name):
    segments = segment(find_line(touching("25")))
    rows = FEATURES[name](segments, np.arange(len(segments)))
    assert len(np.unique(rows, axis=0)) == len(segments)
    assert FEATURES[name](segments, np.array([2])) == pytest.approx(rows[2:3], abs=1e-5)


def test_pixels_are_laid_out_as_mnist_is():
    segments = segment(find_line(printed("7")))
    image = FEATURES["pixels"](segments, segments.members.sum(axis=1).argmax(keepdims=True)).reshape(28, 28)
    assert (image > 0.4).any(axis=1).sum() == pytest.approx(20, abs=1)
    assert (np.indices((28, 28)) * image).sum(axis=(1, 2)) / image.sum() == pytest.approx(13.5, abs=0.2)
