from itertools import product

import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm
from sklearn.datasets import make_blobs
from sklearn.naive_bayes import CategoricalNB
from sklearn.neighbors import KernelDensity, KNeighborsClassifier

from patrec_base import InputError
from patrec_stat import REJECTED, make_detector
from patrec_stat.decisions import posteriors
from patrec_stat.densities.neighbours import knn_density
from patrec_stat.densities.parzen import parzen_density


@pytest.mark.parametrize("covariance", ["full", "shared", "diagonal"])
@pytest.mark.parametrize(("features", "tolerance"), [(3, 1e-6), (140, 2e-3)])
def test_bayes_gives_the_posteriors_of_fitted_gaussians(covariance, features, tolerance, random):
    y = np.arange(3000) % 5 // 2
    mixing = np.eye(features) + random.normal(size=(features, features)) / features
    X = (random.normal(size=(3000, features)) + y[:, None] / features) @ mixing + 50
    own = [np.cov(X[y == label].T, bias=True) for label in range(3)]
    covariances = {
        "full": own,
        "shared": [np.average(own, axis=0, weights=np.bincount(y))] * 3,
        "diagonal": [np.diag(matrix.diagonal()) for matrix in own],
    }[covariance]
    logs = [multivariate_normal(X[y == c].mean(axis=0), covariances[c]).logpdf(X[:50]) for c in range(3)]
    priors = [0.1, 0.2, 0.7]
    detector = make_detector("bayes", covariance=covariance, shrinkage=0, calibrate=False, priors=priors)
    expected = posteriors(np.transpose(logs), priors)
    np.testing.assert_allclose(detector.fit(X, y).predict_proba(X[:50]), expected, atol=tolerance)


def test_bayes_shrinks_more_when_samples_are_few(random):
    y = np.arange(2000) % 2
    X = random.normal(size=(2000, 20))
    spherical = X + y[:, None] / 2
    X[:, 0] = X[:, 1] + 0.05 * (X[:, 0] + 3 * y)
    few, many = make_detector("bayes").fit(spherical[:40], y[:40]), make_detector("bayes").fit(X, y)
    assert few.shrinkage_ > 0.1 > many.shrinkage_


def test_naive_bayes_counts_discrete_features_as_they_are(random):
    X, y = random.integers(0, [2, 3, 6], (200, 3)), random.integers(0, 3, 200)
    detector = make_detector("naive-bayes", smoothing=1, calibrate=False).fit(X * 7.5, y)
    np.testing.assert_allclose(detector.predict_proba(X * 7.5), CategoricalNB().fit(X, y).predict_proba(X))


def naive_posterior(X, y, row):
    """Naive Bayes on two-valued features, with ½ added to each count."""
    joint = [
        (y == c).sum() * np.prod(((X[y == c] == row).sum(axis=0) + 0.5) / ((y == c).sum() + 1))
        for c in range(3)
    ]
    return joint / np.sum(joint)


def completions(rows):
    missing = np.isnan(rows)
    for values in product([0, 1], repeat=missing.sum()):
        completed = rows.copy()
        completed[missing] = values
        yield completed


@pytest.mark.parametrize("seed", range(4))
def test_robust_intervals_contain_the_result_of_every_completion(seed):
    random = np.random.default_rng(seed)
    X, y = random.integers(0, 2, (19, 3)).astype(float), np.arange(18) % 3
    X.flat[random.choice(X.size, 5, replace=False)] = np.nan
    row = np.array([1, np.nan if seed % 2 else 0, 0])
    detector = make_detector("robust-bayes").fit(X[:-1], y, unlabelled=X[-1:])
    (lower,), (upper,) = detector.predict_interval([row])
    results = [
        naive_posterior(rows, np.append(y, label), asked)
        for rows, label, asked in product(completions(X), range(3), completions(row))
    ]
    results.append(detector.predict_proba([row])[0])
    assert (lower <= np.min(results, axis=0) + 1e-12).all()
    assert (upper >= np.max(results, axis=0) - 1e-12).all()
    assert (upper - lower < 0.9).all()


def test_robust_intervals_are_points_when_nothing_is_missing(random):
    X, y = random.integers(0, 2, (30, 3)), np.arange(30) % 3
    for bound in make_detector("robust-bayes").fit(X, y).predict_interval(X[:1]):
        assert bound[0] == pytest.approx(naive_posterior(X, y, X[0]))


def test_robust_bayes_abstains_when_the_missing_values_could_change_its_mind():
    y = np.arange(40) % 2
    X = y[:, None].astype(float)
    X[:4] = np.nan
    assert make_detector("robust-bayes").fit(X, y).decide([[0], [1]]).tolist() == [0, 1]
    X[:30] = np.nan
    doubtful = make_detector("robust-bayes").fit(X, y)
    assert doubtful.decide([[0], [1]]).tolist() == [REJECTED, REJECTED]
    assert doubtful.predict([[0], [1]]).tolist() == [0, 1]


@pytest.mark.parametrize("window", ["gaussian", "exponential", "hypercube"])
def test_a_parzen_estimate_integrates_to_one(window, random):
    grid = np.stack(np.meshgrid(*[np.linspace(-10, 10, 401)] * 2), axis=-1).reshape(-1, 2)
    density = parzen_density(random.normal(size=(9, 2)), grid, h1=3, window=window)
    assert density.sum() * 0.05**2 == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("window", ["gaussian", "exponential"])
def test_parzen_is_bayes_rule_on_windows_of_width_h1_over_root_n(window, blobs, random):
    X, y = blobs
    rows = random.uniform(0, 4, (20, 3))
    peer = KernelDensity(kernel=window, bandwidth=12 / np.sqrt(len(X)))
    logs = np.transpose([peer.fit(X[y == label]).score_samples(rows) for label in range(3)])
    detector = make_detector("parzen", window=window, h1=12, calibrate=False).fit(X, y)
    np.testing.assert_allclose(detector.predict_proba(rows), posteriors(logs), atol=1e-7)


def test_an_empty_hypercube_leaves_the_priors():
    detector = make_detector("parzen", window="hypercube", h1=2, calibrate=False).fit(
        [[0], [1], [2], [9]], list("aaab")
    )
    np.testing.assert_allclose(detector.predict_proba([[5], [9.4]]), [[0.75, 0.25], [0, 1]], atol=1e-9)


def test_the_knn_estimate_approaches_the_true_density(random):
    places = np.linspace(-1, 1, 5)
    assert knn_density(random.normal(size=40_000), places, k1=5) == pytest.approx(norm.pdf(places), rel=0.1)
    assert knn_density([[0, 0], [3, 4], [9, 9], [9, 8]], [[0, 0]]) == pytest.approx(2 / (4 * np.pi * 25))
    with pytest.raises(InputError, match="features"):
        knn_density([[0, 0]], [[0, 0, 0]])


@pytest.mark.parametrize(("options", "k"), [({"k": 1}, 1), ({}, 5), ({"k1": 0.5}, 10)])
def test_the_knn_posterior_is_the_smoothed_share_of_the_neighbours(options, k, random):
    X, y = make_blobs(400, centers=3, cluster_std=2, random_state=1)
    detector, rows = make_detector("knn", **options).fit(X, y), X + random.normal(size=X.shape)
    shares, added = (
        KNeighborsClassifier(k).fit(X, y).predict_proba(rows),
        detector.scorer_.stages[-1].smoothing,
    )
    assert added < 0.1
    np.testing.assert_allclose(detector.predict_proba(rows), (shares + added) / (1 + 3 * added))


def test_condensing_drops_the_interior_and_keeps_the_boundary(random):
    X, rows = random.uniform(-1, 1, (2, 1500, 2))
    detector = make_detector("knn-condensed").fit(X, X[:, 0] > 0)
    kept = np.isin(np.arange(len(X)), detector.kept_)
    assert kept[np.abs(X[:, 0]) < 0.05].mean() > 0.9
    assert kept[np.abs(X[:, 0]) > 0.5].mean() < 0.05
    assert detector.score(rows, rows[:, 0] > 0) > 0.98


@pytest.mark.parametrize("window", ["gaussian", "hypercube"])
def test_some_wild_rows_do_not_set_the_width_of_the_windows(window, blobs):
    X, y = blobs
    X[:3] = 1e6
    assert make_detector("parzen", window=window).fit(X[:60], y[:60]).score(X[60:], y[60:]) > 0.95
