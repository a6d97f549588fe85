from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.datasets import make_circles
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem
from sklearn.svm import SVC

from patrec_stat import REJECTED, make_detector
from patrec_stat.arrays import with_ones

LINEAR = ["fisher", "perceptron", "widrow-hoff", "ho-kashyap", "min-errors", "logistic", "svm-linear"]
XOR = np.tile([[0, 0], [1, 1], [0, 1], [1, 0]], (3, 1)), [0, 0, 1, 1] * 3
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def plane_of(detector):
    return np.append(detector.coef_, detector.intercept_)


@pytest.fixture
def lopsided(random):
    """Separable classes on which least squares errs, because far rows pull its plane."""
    X = np.vstack([random.uniform([-1, 0], [-0.1, 1], (20, 2)), random.uniform([0.1, 0], [1, 1], (20, 2))])
    X[-10:, 0] += 6
    return X, np.arange(40) // 20


@pytest.mark.parametrize("increment", ["fixed", "variable"])
@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize("margin", [0, 1])
def test_the_perceptron_stops_with_no_error_on_separable_classes(
    increment, batch, margin, lopsided, blobs, kernels
):
    for X, y in (lopsided, blobs):
        detector = make_detector("perceptron", increment=increment, batch=batch, margin=margin).fit(X, y)
        assert detector.converged_
        assert detector.n_iter_ < detector.max_iter
        assert detector.score(X, y) == 1


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("perceptron", {}),
        ("perceptron", {"batch": True}),
        ("ho-kashyap", {}),
        ("piecewise-machine", {"n_subclasses": 1}),
        ("piecewise-concave", {"n_subclasses": 1}),
    ],
)
def test_iterative_methods_stop_on_inseparable_classes_and_say_so(name, options):
    with pytest.warns(ConvergenceWarning, match="separable") as warned:
        detector = make_detector(name, max_iter=20, **options).fit(*XOR)
    assert not detector.converged_
    assert detector.n_iter_ <= 20
    assert len(warned) == 1


def test_both_ways_to_least_squares_reach_the_same_plane(random, kernels):
    y = np.arange(100) % 2
    X = random.normal(size=(100, 3)) * [1, 10, 100] + y[:, None] * [1, 5, 0]
    expected = np.linalg.lstsq(with_ones(X), 2 * y - 1)[0]
    assert plane_of(make_detector("widrow-hoff", ridge=0).fit(X, y)) == pytest.approx(expected)
    iterated = make_detector("widrow-hoff", ridge=0, solver="iterative").fit(X, y)
    assert iterated.converged_
    assert with_ones(X) @ plane_of(iterated) == pytest.approx(with_ones(X) @ expected, abs=0.06)


def test_ho_kashyap_separates_classes_that_least_squares_does_not(lopsided):
    detector = make_detector("ho-kashyap").fit(*lopsided)
    assert detector.separable_ is True
    assert detector.score(*lopsided) == 1 > make_detector("widrow-hoff").fit(*lopsided).score(*lopsided)
    assert make_detector("ho-kashyap", max_iter=1).fit(*lopsided).separable_ is None


@pytest.mark.parametrize("classes", [2, 3])
def test_ho_kashyap_agrees_with_linear_programming_on_what_is_separable(classes, random):
    verdicts = []
    for _ in range(12):
        X, y = random.normal(size=(6, 2)), np.arange(6) % classes
        unit = np.eye(classes)
        kesler = [
            np.kron(unit[own] - unit[c], row)
            for row, own in zip(with_ones(X), y, strict=True)
            for c in range(classes)
            if c != own
        ]
        solved = linprog(np.zeros(3 * classes), -np.array(kesler), -np.ones(len(kesler)), bounds=(None, None))
        verdicts.append((make_detector("ho-kashyap").fit(X, y).separable_, solved.success))
    assert {(True, True), (False, False)} <= set(verdicts)
    assert all(found in (truth, None) for found, truth in verdicts)


def fewest_errors(X, y):
    """Some best line passes as near as one likes to two rows, which can then be put on either side."""
    counts = []
    for first, second in combinations(range(len(X)), 2):
        along = X[second] - X[first]
        wrong = np.delete(((X - X[first]) @ [along[1], -along[0]] > 0) != y, [first, second])
        counts += [wrong.sum(), (~wrong).sum()]
    return min(counts)


def test_the_count_criterion_ignores_outliers_and_finds_the_fewest_errors(random):
    for _ in range(3):
        y = np.arange(40) % 2
        X = random.normal(size=(40, 2)) + 2.5 * y[:, None]
        X[[0, 2]] += 15
        errors = {
            criterion: (make_detector("min-errors", criterion=criterion).fit(X, y).predict(X) != y).sum()
            for criterion in ("count", "quadratic")
        }
        assert errors["count"] == fewest_errors(X, y) < errors["quadratic"]


def test_the_piecewise_quadratic_criterion_is_at_its_minimum(random):
    y = np.arange(60) % 2
    X = random.normal(size=(60, 2)) + 1.5 * y[:, None]
    signed = with_ones(X) * (2 * y - 1)[:, None]
    plane = plane_of(make_detector("min-errors", criterion="quadratic", ridge=0).fit(X, y))
    assert signed.T @ np.maximum(1 - signed @ plane, 0) == pytest.approx(0, abs=0.01)


def test_fisher_projects_along_the_inverse_scatter_times_the_gap_of_the_means(random):
    y = np.arange(200) % 2
    X = random.normal(size=(200, 3)) @ random.normal(size=(3, 3)) + y[:, None]
    first, second = X[y == 0], X[y == 1]
    within = (np.cov(first.T, bias=True) + np.cov(second.T, bias=True)) / 2
    detector = make_detector("fisher", ridge=0).fit(X, y)
    assert detector.coef_[0] == pytest.approx(
        np.linalg.solve(within, second.mean(axis=0) - first.mean(axis=0))
    )
    assert detector.predict_proba([X.mean(axis=0)])[0] == pytest.approx(0.5)


@pytest.mark.parametrize("name", LINEAR)
@pytest.mark.parametrize("scheme", ["largest", "one-vs-rest", "pairwise"])
def test_each_scheme_works_with_each_linear_method(name, scheme, blobs, stored):
    X, y = blobs
    detector = make_detector(name, scheme=scheme).fit(X, y)
    assert (detector.decide(X) == y).all()
    assert (stored(detector).predict(X) == y).all()


def test_undecided_regions_are_reported(blobs, random):
    rows = random.uniform(-10, 15, (3000, 3))
    rest, pairs, largest = (
        make_detector("svm-linear", scheme=scheme).fit(*blobs)
        for scheme in ("one-vs-rest", "pairwise", "largest")
    )
    claims = (rows @ rest.coef_.T + rest.intercept_ > 0).sum(axis=1)
    assert {0, 2} <= set(claims)
    assert ((rest.decide(rows) == REJECTED) == (claims != 1)).all()
    zero_beats_one, zero_beats_two, one_beats_two = (rows @ pairs.coef_.T + pairs.intercept_ > 0).T
    circular = (zero_beats_one == one_beats_two) & (zero_beats_one != zero_beats_two)
    assert circular.any()
    assert ((pairs.decide(rows) == REJECTED) == circular).all()
    assert REJECTED not in largest.decide(rows)


@pytest.mark.parametrize("n", [1, 2, 5])
def test_a_quadratic_discriminant_has_the_textbook_number_of_coefficients(n, random):
    detector = make_detector("quadratic").fit(random.normal(size=(30, n)), np.arange(30) % 2)
    assert len(plane_of(detector.method_)) == n * (n + 3) // 2 + 1


@pytest.mark.parametrize(
    "options", [{}, {"method": "perceptron"}, {"features": Nystroem(n_components=20, random_state=0)}]
)
def test_a_feature_map_lets_a_linear_method_separate_rings(options, stored):
    X, y = make_circles(100, noise=0.04, factor=0.4, random_state=0)
    assert (stored(make_detector("quadratic", **options).fit(X, y)).predict(X) == y).all()


@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
def test_the_svm_picks_the_class_that_wins_all_its_contests(kernel, random):
    X, y = random.normal(size=(120, 12)), np.arange(120) % 4
    X[np.arange(120), y] += 3
    expected = SVC(C=10, kernel=kernel).fit(X, y).predict(X * 0.9)
    assert (make_detector("svm", kernel=kernel).fit(X, y).predict(X * 0.9) == expected).all()


def test_a_feature_map_keeps_the_undecided_regions_of_its_method(blobs, random):
    detector = make_detector("quadratic", method=make_detector("fisher", scheme="one-vs-rest")).fit(*blobs)
    rows = random.uniform(-5, 10, (300, 3))
    expected = detector.method_.decide(detector.features_.transform(rows))
    assert (expected == REJECTED).any()
    assert (detector.decide(rows) == expected).all()
