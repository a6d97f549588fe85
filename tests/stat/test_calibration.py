import numpy as np
import pytest
from sklearn.metrics import log_loss

from patrec_stat import make_detector
from patrec_stat.arrays import softmax
from patrec_stat.fitting.calibration import held_out, smoothing, temperature
from patrec_stat.scoring.layers import Rescale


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


@pytest.mark.parametrize("name", ["knn", "cart", "svm", "svm-linear", "widrow-hoff", "piecewise-prototypes"])
def test_a_detector_that_learned_noise_says_that_it_does_not_know(name, random):
    X, y = random.normal(size=(600, 30)), np.arange(600) % 2
    detector = make_detector(name).fit(X[:200], y[:200])
    assert log_loss(y[200:], detector.predict_proba(X[200:])) < np.log(2) + 0.05
