import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_circles

from patrec_base import InputError
from patrec_stat import METHODS, make_detector

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.mark.parametrize("name", [name for name in METHODS if name.startswith("piecewise")])
def test_it_solves_many_peaks_that_no_plane_separates(name, chequers):
    X, y, _ = chequers
    assert make_detector("ho-kashyap").fit(X, y).separable_ is False
    assert make_detector(name).fit(X[:180], y[:180]).score(X[180:], y[180:]) >= 0.97


def test_the_nearest_mean_of_the_given_subclasses_decides(chequers, random):
    X, y, squares = chequers
    means = np.array([X[squares == square].mean(axis=0) for square in range(9)])
    rows, extents = random.uniform(0, 2, (300, 2)), np.ptp(X, axis=0)
    detector = make_detector("piecewise-prototypes", n_subclasses=1).fit(X, y, subclasses=squares // 2)
    assert (detector.predict(rows) == cdist(rows / extents, means / extents).argmin(axis=1) % 2).all()
    with pytest.raises(InputError, match="subclasses"):
        detector.fit(X, y, subclasses=squares[:5])


@pytest.mark.parametrize("given", [False, True])
def test_error_correction_mends_what_the_nearest_prototype_gets_wrong(given, random, kernels):
    # A narrow class lies between two wide halves of another.
    parts = np.arange(90) % 3
    X = random.uniform(np.array([-9, -0.3, 1])[parts], np.array([-1, 0.3, 9])[parts])[:, None]
    y, extra = parts == 1, {"subclasses": parts} if given else {}
    machine = make_detector("piecewise-machine", n_subclasses=2, step=0.1, max_iter=500).fit(X, y, **extra)
    assert machine.converged_
    assert (
        machine.score(X, y)
        == 1
        > make_detector("piecewise-prototypes", n_subclasses=2).fit(X, y, **extra).score(X, y)
    )


def test_a_peak_is_an_intersection_of_half_spaces(kernels):
    X, y = make_circles(80, noise=0.03, factor=0.4, random_state=0)
    arcs = np.where(y == 1, 0, np.arctan2(*X.T) // (np.pi / 3))
    detector = make_detector("piecewise-concave", n_planes=6, max_iter=20).fit(X, y, subclasses=arcs)
    assert detector.score(X, y) == 1
    planes, minima, maxima = detector.scorer_.stages[:3]
    by_hand = planes(X).reshape(len(X), 7, -1).min(axis=2)
    assert minima(planes(X)) == pytest.approx(by_hand)
    assert maxima(by_hand) == pytest.approx(np.column_stack([by_hand[:, :6].max(axis=1), by_hand[:, 6]]))
    assert minima.groups.shape == (7, 6)


def test_the_tree_of_planes_grows_until_its_leaves_are_pure(random):
    X, y = random.normal(size=(80, 3)), random.integers(0, 3, 80)
    assert make_detector("piecewise-tree").fit(X, y).score(X, y) == 1


def test_one_slanted_plane_is_enough_for_a_slanted_boundary(random):
    X = random.uniform(-1, 1, (200, 2))
    X = X[np.abs(X.sum(axis=1)) > 0.1]
    tree = make_detector("piecewise-tree").fit(X, X.sum(axis=1) > 0).scorer_.stages[1]
    assert len(tree.features) == 1


def test_planes_are_trained_only_where_the_classes_meet(random):
    parts = np.arange(80) % 4
    X = (parts + random.uniform(-0.3, 0.3, 80))[:, None]
    planes = make_detector("piecewise-overlap").fit(X, parts // 2, subclasses=parts).scorer_.stages[0]
    assert (-planes.bias / planes.weights[0]).tolist() == pytest.approx([1.5], abs=0.1)
