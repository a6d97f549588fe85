"""scikit-learn's own checks, on every detector and transform."""

import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from patrec_stat import METHODS, make_detector
from patrec_stat.features import AutoencoderCodes, KarhunenLoeve, ScatterSelection

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

# The checks fit each estimator about a hundred times, so the slow ones are made small.
SMALL = {
    "adaboost": {"n_estimators": 3},
    "autoencoder": {"hidden": 16, "epochs": 8, "learning_rate": 0.3},
    "cnn": {"channels": 8, "dense": 16, "epochs": 8, "learning_rate": 0.05},
    "dbn": {
        "hidden": (16, 8),
        "pretrain_epochs": 1,
        "wake_sleep_epochs": 1,
        "epochs": 30,
        "learning_rate": 0.1,
    },
    "forest": {"n_estimators": 3},
    "ho-kashyap": {"max_iter": 20},
    "min-errors": {"lines": 3, "max_iter": 10},
    "mlp": {"hidden": 16, "epochs": 15, "learning_rate": 0.05},
    "perceptron": {"max_iter": 10},
    "piecewise-concave": {"n_subclasses": 2, "max_iter": 3},
    "piecewise-machine": {"n_subclasses": 2, "max_iter": 3},
    "piecewise-overlap": {"n_subclasses": 2},
    "piecewise-prototypes": {"n_subclasses": 2},
    "piecewise-tree": {"max_depth": 3},
}
DETECTORS = [make_detector(name, **SMALL.get(name, {})) for name in METHODS]
TRANSFORMS = [AutoencoderCodes(hidden=4, epochs=2), KarhunenLoeve(), ScatterSelection()]


@parametrize_with_checks(DETECTORS + TRANSFORMS)
def test_it_behaves_as_scikit_learn_expects(estimator, check):
    check(estimator)
