"""What holds for all detectors."""

import numpy as np
import pytest
from sklearn.base import clone

from patrec_base import InputError
from patrec_stat import METHODS, make_detector

pytestmark = [
    pytest.mark.filterwarnings("error::RuntimeWarning"),
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
]


def assert_fit_for_a_lattice(posteriors):
    assert (posteriors.astype(np.float32) > 0).all()
    assert posteriors.sum(axis=1) == pytest.approx(1)


def test_it_learns_and_is_stored_without_change(detector, blobs, stored, random):
    X, y = blobs
    labels = np.array(["1", "10", "2"])[[2, 0, 1]][y]
    scorer = stored(detector.fit(X, labels))
    assert scorer.classes_.tolist() == ["1", "10", "2"]
    assert (scorer.classes_[scorer.predict_proba(X).argmax(axis=1)] == labels).mean() > 0.95
    anywhere = random.normal(size=(40, 3)) * np.geomspace(1, 1e6, 40)[:, None]
    np.testing.assert_allclose(scorer.predict_proba(anywhere), detector.predict_proba(anywhere), rtol=1e-6)
    assert_fit_for_a_lattice(scorer.predict_proba(anywhere))
    assert scorer.predict_proba(X[:0]).shape == (0, 3)
    with pytest.raises(InputError, match="infinity"):
        scorer.predict_proba([[0, np.inf, 0]])


def test_awkward_samples_give_a_model_with_finite_scores(detector, stored, random):
    wide = np.column_stack([random.normal(size=(9, 20)), np.full(9, 0.1)])
    cases = {
        "few rows, a constant feature and a class of one": (wide, [0, 0, 0, 0, 1, 1, 1, 1, 2]),
        "one row a class": (wide[:3], [0, 1, 2]),
        "nothing to tell the classes by": (np.ones((6, 2)), [0, 1] * 3),
        "equal rows with different labels": ([[0], [0], [1], [1], [2], [2]], [0, 1, 0, 1, 0, 0]),
    }
    for X, y in cases.values():
        scorer = stored(clone(detector).fit(X, y))
        assert_fit_for_a_lattice(scorer.predict_proba(np.vstack([X, np.add(X, 1)])))


@pytest.mark.filterwarnings("ignore:.*leaves out 1 of 60 rows")
def test_a_few_wild_values_spoil_nothing(detector, random):
    y = np.arange(100) % 2
    X = random.normal(size=(100, 4)) + 6 * y[:, None]
    X[7] = 1e14
    assert detector.fit(X[:60], y[:60]).score(X[60:], y[60:]) >= 0.9


def test_wild_rows_are_named_unless_they_are_a_class(random):
    y = np.append(np.arange(199) % 2, 2)
    X = random.normal(size=(200, 2)) + 6 * y[:, None]
    X[7, 0] = X[199, 1] = -1e4
    with pytest.warns(UserWarning, match="leaves out 1 of 200 rows.*row 7"):
        assert make_detector("bayes").fit(X, y).predict(X[199:]) == 2


@pytest.mark.filterwarnings("error")
def test_sparse_counts_and_a_rare_cluster_are_not_wild(random):
    y = np.arange(600) % 2
    counts = np.column_stack([random.random(600), 50 * np.eye(600)[:, :20]])
    make_detector("widrow-hoff").fit(counts, y)
    y = (np.arange(600) < 12).astype(int)
    X = random.normal(size=(600, 2)) + 6 * y[:, None]
    X[:4, 0] -= 400
    assert make_detector("svm").fit(X, y).predict(X[:4]).all()


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[0], [np.inf]], [0, 1]),
        (np.array([[0], [1e200]]), [0, 1]),
        (np.array([[0], [1e-200]]), [0, 1]),
        ([[0, 1], [1]], [0, 1]),
        ([["a"], ["b"]], [0, 1]),
        (np.zeros((0, 2)), []),
        (np.zeros((2, 0)), [0, 1]),
        ([[0], [1]], [0]),
        ([[0], [1]], [0, 0]),
        ([[0], [1]], [0, np.nan]),
        ([[0], [1]], ["a", None]),
    ],
)
@pytest.mark.filterwarnings("ignore:invalid value encountered in cast")
def test_unusable_samples_are_refused(X, y):
    for name in METHODS:
        with pytest.raises(InputError):
            make_detector(name).fit(X, y)


def test_the_units_and_the_origin_do_not_matter(detector, random):
    y = np.arange(60) % 2
    X = 1e3 + 1e-3 * (random.normal(size=(60, 12)) + 6 * y[:, None])
    assert detector.fit(X[:40], y[:40]).score(X[40:], y[40:]) >= 0.9


@pytest.mark.parametrize(("unit", "origin"), [(1e-9, 0), (1e30, 0), (1, 1e9)])
def test_extreme_units_and_origins_are_learned_and_stored(detector, unit, origin, random, stored):
    y = np.arange(60) % 2
    X = origin + unit * (random.normal(size=(60, 12)) + 6 * y[:, None])
    assert (stored(detector.fit(X[:40], y[:40])).predict(X[40:]) == y[40:]).mean() >= 0.9
