import numpy as np
import pytest
from scipy.spatial.distance import cdist

from patrec_stat.scoring.search import Search, sketch_axes

pytestmark = pytest.mark.usefixtures("kernels")


def flat_cloud(random, count):
    """Points in 90 dimensions that lie near a space of 6."""
    axes = np.random.default_rng(1).normal(size=(6, 90))
    return random.normal(size=(count, 6)) @ axes + 0.3 * random.normal(size=(count, 90))


CLOUDS = {
    "plain": lambda random, count: random.normal(size=(count, 5)),
    "far from the origin": lambda random, count: 1e9 + random.normal(size=(count, 5)),
    "tiny": lambda random, count: 1e-30 * random.normal(size=(count, 5)),
    "with outliers": lambda random, count: random.standard_cauchy((count, 3)) ** 3,
    "full of ties": lambda random, count: random.integers(0, 3, (count, 4)).astype(float),
    "all equal": lambda random, count: np.zeros((count, 2)),
    "flat": flat_cloud,
    "too wide for a tree": lambda random, count: 1e9 + random.normal(size=(count, 12)),
    "wide and full of ties": lambda random, count: random.integers(0, 2, (count, 8)).astype(np.float32),
    "wide with outliers": lambda random, count: random.standard_cauchy((count, 7)) ** 3,
}


def assert_exact(points, rows, k):
    distances = cdist(rows, points, "sqeuclidean")
    indices, found = Search(points, sketch_axes(points)).nearest(rows, k)
    np.testing.assert_array_equal(indices, distances.argsort(axis=1, kind="stable")[:, :k])
    np.testing.assert_allclose(found, np.sort(distances, axis=1)[:, :k])


@pytest.mark.parametrize("cloud", CLOUDS.values(), ids=CLOUDS)
@pytest.mark.parametrize(("count", "k"), [(7, 7), (33, 1), (33, 3), (700, 1), (701, 6)])
def test_it_finds_what_comparing_all_pairs_finds(cloud, count, k, random):
    assert_exact(cloud(random, count), cloud(random, 50), k)


@pytest.mark.parametrize("size", [1, 30, 1e20])
def test_rows_unlike_the_points_are_still_answered_exactly(size, random):
    points = flat_cloud(random, 800)
    assert 0 < sketch_axes(points).shape[1] <= 6
    assert_exact(points, size * random.normal(size=(20, 90)), 3)


def test_many_rows_are_answered_in_order(random):
    assert_exact(random.normal(size=(2500, 2)), random.normal(size=(900, 2)), 2)
