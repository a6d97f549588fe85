"""The pixel algorithms against SciPy and against enumeration."""

from itertools import product

import numpy as np
import pytest
from scipy import ndimage

from patrec.images.page.ruling import _path_lengths
from patrec.images.pixels.blobs import find_blobs, weighted_median
from patrec.images.pixels.morphology import closing, dilate, erode, opening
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
