"""The pixel algorithms against SciPy, NumPy, Pillow and against enumeration."""

from itertools import product

import numpy as np
import pytest
from PIL import Image, ImageFilter
from scipy import ndimage

from patrec.images.page.ink import _smoothed
from patrec.images.page.ruling import _path_lengths
from patrec.images.pixels.blobs import Blobs, find_blobs
from patrec.images.pixels.morphology import closing, dilate, erode, opening
from patrec.images.pixels.quantiles import quantiles, weighted_median
from patrec.images.pixels.resampling import square_view
from patrec.images.segmenters.seams import _SIDESTEP_COST, cheapest_seams

PEERS = [
    (dilate, ndimage.grey_dilation),
    (erode, ndimage.grey_erosion),
    (closing, ndimage.grey_closing),
    (opening, ndimage.grey_opening),
]


@pytest.mark.parametrize(("ours", "peer"), PEERS)
@pytest.mark.parametrize(("down", "across"), [(0, 0), (0, 1), (3, 2), (5, 0), (20, 9)])
def test_morphology_agrees_with_scipy(ours, peer, down, across):
    image = np.random.default_rng(down).integers(256, size=(13, 31), dtype=np.uint8)
    assert np.array_equal(
        ours(image, down, across), peer(image, (2 * down + 1, 2 * across + 1), mode="nearest")
    )


@pytest.mark.parametrize("density", [0, 0.1, 0.4, 0.6, 1])
@pytest.mark.parametrize("shape", [(1, 1), (1, 30), (30, 1), (40, 55)])
def test_blobs_agree_with_scipy(density, shape):
    mask = np.random.default_rng(1).random(shape) < density
    labels, count = ndimage.label(mask, np.ones((3, 3)))
    blobs = find_blobs(mask)
    assert blobs.count == count
    assert np.array_equal(blobs.labels, labels)
    assert blobs.boxes.tolist() == [
        [x.start, y.start, x.stop, y.stop] for y, x in ndimage.find_objects(labels)
    ]
    assert blobs.areas.tolist() == [np.sum(labels == label + 1) for label in range(count)]
    assert blobs.touching(np.eye(*shape, dtype=bool)).tolist() == [
        label + 1 in labels.diagonal() for label in range(count)
    ]


def test_labelled_regions_may_touch_and_be_scattered():
    labels = np.random.default_rng(0).integers(4, size=(9, 14))
    regions = Blobs.labelled(labels, 3)
    assert np.array_equal(regions.labels, labels)
    assert np.array_equal(regions.coordinates(), labels.nonzero())


@pytest.mark.parametrize("size", [1, 2, 7, 100])
def test_quantiles_agree_with_numpy(size):
    values, shares = np.random.default_rng(size).integers(256, size=size, dtype=np.uint8), (0, 0.16, 0.5, 1)
    assert quantiles(values, *shares) == pytest.approx(np.quantile(values, shares))


def test_smoothing_agrees_with_pillow():
    image = np.random.default_rng(0).integers(256, size=(13, 31), dtype=np.uint8)
    assert np.array_equal(_smoothed(image), Image.fromarray(image).filter(ImageFilter.BoxBlur(1)))


@pytest.mark.parametrize(("centre", "window"), [((20, 15), 9.1), ((3.5, 28.2), 39), ((20, 15), 130.4)])
def test_a_square_view_agrees_with_pillow(centre, window):
    image = np.random.default_rng(0).random((30, 40), np.float32)
    (left, top), (x, y) = np.divmod(np.subtract(centre, window / 2), 1)
    square = Image.fromarray(image).crop((left, top, left + int(window) + 2, top + int(window) + 2))
    view = square.resize((16, 16), Image.Resampling.BILINEAR, (x, y, x + window, y + window))
    assert square_view(image, centre, window, 16) == pytest.approx(np.asarray(view), abs=1e-4)


@pytest.mark.parametrize("angle", [0, 20, 45, 90])
def test_thickness_is_the_width_of_the_pen_in_any_direction(angle):
    bar = np.pad(np.ones((6, 120)), 5)
    assert find_blobs(ndimage.rotate(bar, angle) > 0.5).thicknesses == pytest.approx([6], rel=0.1)


def test_weighted_median_is_the_median_of_repeated_values():
    values, weights = np.array([9, 1, 5, 7]), np.array([2, 3, 1, 1])
    assert weighted_median(values, weights) == np.median(np.repeat(values, weights))


def paths(height, width):
    return [path for path in product(range(width), repeat=height) if (np.abs(np.diff(path)) <= 1).all()]


@pytest.mark.parametrize("seed", range(3))
def test_seams_are_the_cheapest_of_all_paths(seed):
    ink = np.random.default_rng(seed).random((5, 4))

    def cost(path):
        return ink[range(5), path].sum() + _SIDESTEP_COST * np.abs(np.diff(path)).sum()

    seams, costs = cheapest_seams(ink)
    least = [min(cost(path) for path in paths(5, 4) if path[2] == column) for column in range(4)]
    assert costs == pytest.approx(least)
    assert [cost(seam) for seam in seams.T] == pytest.approx(least)


@pytest.mark.parametrize("seed", range(3))
def test_path_lengths_are_the_longest_of_all_paths(seed):
    cells = np.random.default_rng(seed).random((5, 4)) < 0.55
    longest = np.zeros((5, 4), int)
    for path in paths(5, 4):
        run = 0
        for cell in enumerate(path):
            run = run + 1 if cells[cell] else 0
            longest[cell] = max(longest[cell], run)
    assert np.array_equal(_path_lengths(cells), longest)
