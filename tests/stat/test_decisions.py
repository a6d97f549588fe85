import numpy as np
import pytest

from patrec_base import InputError
from patrec_stat import REJECTED, decide, make_detector
from patrec_stat.decisions import likelihood_ratio, posteriors


@pytest.mark.parametrize(
    ("priors", "likelihoods", "posterior", "ratio", "threshold"),
    [([0.005, 0.995], [0.95, 0.01], 0.323, 95, 199), ([1 / 3, 2 / 3], [0.05, 0.5], 0.048, 0.1, 2)],
)
def test_the_worked_examples_decide_for_the_second_class(priors, likelihoods, posterior, ratio, threshold):
    found = posteriors(np.log([likelihoods]), priors)
    test = likelihood_ratio(likelihoods, priors)
    assert found[0] == pytest.approx([posterior, 1 - posterior], abs=5e-4)
    assert (test.ratio, test.threshold) == pytest.approx((ratio, threshold))
    assert test.decision == decide(np.log(found))[0] == 1


def test_the_ratio_has_the_textbook_threshold_and_agrees_with_minimum_risk(random):
    for _ in range(100):
        priors, likelihoods = random.dirichlet([1, 1]), random.random(2)
        loss = random.random((2, 2)) + 3 * (1 - np.eye(2))
        test = likelihood_ratio(likelihoods, priors, loss)
        expected = priors[1] * (loss[1, 0] - loss[1, 1]) / (priors[0] * (loss[0, 1] - loss[0, 0]))
        assert test.threshold == pytest.approx(expected)
        assert test.decision == decide([np.log(priors * likelihoods)], loss)[0]


def test_minimum_risk_with_zero_one_loss_is_minimum_error(random):
    scores = random.integers(-3, 0, (300, 5)) - 1000.0
    assert (decide(scores, 1 - np.eye(5)) == decide(scores)).all()
    assert (decide(scores) == scores.argmax(axis=1)).all()


def test_the_row_of_a_loss_matrix_is_the_true_class():
    ill_or_well, missing_illness_is_costly = np.log([[0.2, 0.8]]), [[0, 10], [1, 0]]
    assert decide(ill_or_well, missing_illness_is_costly).tolist() == [0]


def test_doubtful_and_impossible_rows_are_rejected():
    scores = [[0, 0], [0, -5], [-np.inf, -np.inf], [-np.inf, -900]]
    assert decide(scores).tolist() == [0, 0, REJECTED, 1]
    assert decide(scores, reject_below=0.9).tolist() == [REJECTED, 0, REJECTED, 1]


def test_a_detector_decides_by_the_same_rule(blobs, random):
    detector, rows = make_detector("bayes").fit(*blobs), random.uniform(0, 5, (200, 3))
    loss = random.random((3, 3))
    assert (detector.decide(rows, loss, 0.6) == decide(detector.predict_log_proba(rows), loss, 0.6)).all()


@pytest.mark.parametrize(
    "call",
    [
        lambda: decide([0, 1]),
        lambda: decide([[np.nan, 0]]),
        lambda: decide([["a", "b"]]),
        lambda: decide([[0, 1]], loss=[[0, 1]]),
        lambda: decide([[0, 1]], reject_below=80),
        lambda: posteriors([[0, 1]], priors=[1, 0]),
        lambda: likelihood_ratio([0, 0], [0.5, 0.5]),
        lambda: likelihood_ratio([1, 1], [0.5, 0.5], loss=np.eye(2)),
    ],
)
def test_unusable_arguments_are_refused(call):
    with pytest.raises(InputError):
        call()
