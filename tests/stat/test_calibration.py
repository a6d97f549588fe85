import numpy as np
import pytest
from sklearn.datasets import load_digits, make_classification
from sklearn.metrics import log_loss

from patrec_stat import make_detector
from patrec_stat.arrays import softmax
from patrec_stat.fitting.calibration import held_out, smoothing, temperature
from patrec_stat.scoring.layers import Rescale

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def test_held_out_rows_are_unseen_and_every_class_is_always_learned():
    y = np.array([0] * 9 + [1, 1, 2])
    X = np.eye(len(y))

    def remember(part):
        assert set(y[part]) == {0, 1, 2}
        return [Rescale(X[part].sum(axis=0), np.zeros(len(y)))]

    seen, labels = held_out(remember, X, y)
    assert not seen.any()
    assert sorted(labels) == sorted(y[:-1])


def test_the_temperature_recovers_the_true_scale(random):
    logits = 2 * random.normal(size=(4000, 3))
    y = random.multinomial(1, softmax(logits)).argmax(axis=1)
    assert temperature(logits / 50, y).scale == pytest.approx(50, rel=0.1)


def test_smoothing_gives_unanimous_votes_their_rate_of_error():
    votes, y = np.tile([1.0, 0.0], (1000, 1)), (np.arange(1000) < 100).astype(int)
    assert smoothing(votes, y).probabilities(votes[:1])[0] == pytest.approx([0.9, 0.1], abs=0.005)


@pytest.mark.parametrize(
    "name", ["knn", "cart", "svm", "svm-linear", "widrow-hoff", "piecewise-prototypes", "mlp", "dbn"]
)
def test_a_detector_that_learned_noise_says_that_it_does_not_know(name, random):
    X, y = random.normal(size=(600, 30)), np.arange(600) % 2
    detector = make_detector(name).fit(X[:200], y[:200])
    assert log_loss(y[200:], detector.predict_proba(X[200:])) < np.log(2) + 0.05


def test_a_forest_is_as_sure_as_it_is_right(random):
    X, y = load_digits(return_X_y=True)
    train, test = np.split(random.permutation(len(y)), [600])
    forest = make_detector("forest", n_estimators=40).fit(X[train], y[train])
    sureness = forest.predict_proba(X[test]).max(axis=1).mean()
    assert sureness == pytest.approx(forest.score(X[test], y[test]), abs=0.03)


@pytest.mark.parametrize("seed", range(6))
def test_the_fewest_errors_give_useful_probabilities_when_a_class_is_rare(seed):
    X, y = make_classification(900, 10, n_informative=4, weights=[0.92], random_state=seed)
    detector = make_detector("min-errors").fit(X[:600], y[:600])
    assert log_loss(y[600:], detector.predict_proba(X[600:])) < 0.4
