import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score

from patrec_stat import make_detector
from patrec_stat.trees.grower import Test as NodeTest
from patrec_stat.trees.grower import flattened, grow
from patrec_stat.trees.information import best_thresholds, merits


def test_gain_is_mutual_information_scaled_by_the_known_share(random):
    branches, y = random.integers(-1, 3, (60, 4)), random.integers(0, 3, 60)
    found = merits(branches, y, np.ones(60), least=1)
    for column, gain, split in zip(branches.T, found.gains, found.split_entropies, strict=True):
        known = column >= 0
        assert gain == pytest.approx(known.mean() * mutual_info_score(column[known], y[known]))
        assert split == pytest.approx(entropy(np.bincount(column + 1)))


def test_the_best_threshold_is_the_best_of_all(random, kernels):
    X, y = random.integers(0, 12, (40, 5)).astype(float), random.integers(0, 3, 40)
    X[random.random(X.shape) < 0.1], X[:, 4] = np.nan, 7
    *thresholds, none = best_thresholds(X, y, np.ones(40), least=1)
    assert none == np.inf
    for column, threshold in zip(X.T, thresholds, strict=False):
        values, labels = column[~np.isnan(column)], y[~np.isnan(column)]
        best = max(mutual_info_score(values > cut, labels) for cut in values)
        assert mutual_info_score(values > threshold, labels) == pytest.approx(best)


def test_id3_gives_a_discrete_feature_a_branch_for_each_value():
    X = np.array([[noise, value] for noise in range(2) for value in (1, 2, 5, 9)] * 2)
    y = np.isin(X[:, 1], (2, 9))
    detector = make_detector("id3").fit(X, y)
    root = detector.tree_[0]
    assert (root.feature, len(root.children), len(detector.tree_)) == (1, 4, 5)
    assert detector.score(X, y) == 1


def test_id3_learns_parity_although_no_feature_gains_alone():
    X = np.unpackbits(np.arange(16, dtype=np.uint8)[:, None], axis=1)[:, 4:]
    assert make_detector("id3").fit(X, X.sum(axis=1) % 2).score(X, X.sum(axis=1) % 2) == 1


def test_the_gain_ratio_passes_over_a_feature_that_only_names_the_rows():
    names = np.arange(40) // 2
    y = names % 2
    X = np.column_stack([names, np.where(names == 0, 1, y), np.arange(40) % 2])
    assert make_detector("id3", max_values=20).fit(X, y).tree_[0].feature == 0
    assert make_detector("c45", max_values=20).fit(X, y).tree_[0].feature == 1


def test_pruning_removes_what_was_learned_from_noise(random):
    X, rows = random.random((2, 300, 2))
    y = (X[:, 0] > 0.5) ^ (random.random(300) < 0.1)
    grown, pruned = (make_detector("c45", confidence=level).fit(X, y) for level in (None, 0.25))
    assert len(pruned.scorer_.stages[0].features) < len(grown.scorer_.stages[0].features) / 3
    assert pruned.score(rows, rows[:, 0] > 0.5) > grown.score(rows, rows[:, 0] > 0.5)


def test_a_missing_value_goes_down_every_branch_in_proportion(kernels, stored):
    y = np.repeat([0, 1, 2], [10, 20, 70])
    X = np.append(y, [np.nan] * 10)[:, None]
    detector = make_detector("c45").fit(X, np.append(y, [0] * 10))
    branches = np.array([detector.tree_[child].counts for child in detector.tree_[0].children])
    assert branches == pytest.approx(np.array([[11, 0, 0], [2, 20, 0], [7, 0, 70]]))
    tree = stored(detector).stages[0]
    assert tree(np.array([[np.nan]]))[0] == pytest.approx(np.array([20, 20, 70]) / 110)


def test_a_tree_may_be_thousands_of_tests_deep(kernels):
    x = np.arange(2000.0)
    tree = flattened(grow(lambda rows, _: NodeTest(0, x[rows[:1]], x[rows]), np.arange(2000) % 2))
    assert tree(np.array([[1998], [1999], [np.nan]])) == pytest.approx(np.array([[1, 0], [0, 1], [0.5, 0.5]]))


@pytest.mark.parametrize("name", ["cart", "forest"])
def test_tiny_features_may_be_missing_too(name, stored):
    y = np.arange(40) % 2
    X = np.column_stack([np.where(np.arange(40) < 4, np.nan, 1e-9 * y), np.full(40, np.nan)])
    scorer = stored(make_detector(name).fit(X, y))
    assert (scorer.predict(X)[4:] == y[4:]).all()


def test_a_lone_row_gets_what_it_would_in_a_batch(random, stored):
    X = np.where(random.random((80, 4)) < 0.1, np.nan, random.normal(size=(80, 4)))
    scorer = stored(make_detector("c45").fit(X, np.nansum(X, axis=1) > 0))
    assert np.vstack([scorer.predict_proba([row]) for row in X]) == pytest.approx(scorer.predict_proba(X))
