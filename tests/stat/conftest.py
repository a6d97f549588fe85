import json
import re
from importlib.util import find_spec

import numpy as np
import pytest
from sklearn.datasets import make_blobs

from patrec_stat import METHODS, make_detector, pack, scorer_of, unpack

# Options that make the slow methods quick on a few rows.
QUICK = {
    "adaboost": {"n_estimators": 5},
    "autoencoder": {"hidden": 16, "epochs": 30},
    "cnn": {"channels": 8, "dense": 16, "epochs": 30},
    "dbn": {"hidden": 16, "epochs": 50, "learning_rate": 0.05},
    "forest": {"n_estimators": 5},
    "min-errors": {"lines": 10},
    "mlp": {"epochs": 50},
    "perceptron": {"max_iter": 30},
    "piecewise-concave": {"max_iter": 5},
    "piecewise-machine": {"max_iter": 5},
}


@pytest.fixture(autouse=True)
def _skip_networks_without_torch(request):
    if re.search("torch|cnn|convolutionalnetwork|autoencoder", request.node.name.lower()) and not find_spec(
        "torch"
    ):
        pytest.skip("training this network needs the extra 'deep'")


@pytest.fixture(params=list(METHODS))
def detector(request):
    """Each method in turn, unfitted."""
    return make_detector(request.param, **QUICK.get(request.param, {}))


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def blobs():
    """Three classes that planes separate."""
    return make_blobs(90, centers=[[0, 0, 1], [5, 0, 0], [0, 5, 2]], cluster_std=0.6, random_state=0)


@pytest.fixture
def chequers(random):
    """Two classes on the alternate squares of a 3 × 3 board, and each row's square."""
    squares = np.arange(270) % 9
    places = np.column_stack(np.divmod(squares, 3))
    return places + random.normal(0, 0.09, places.shape), squares % 2, squares


@pytest.fixture
def stored():
    """The scorer of a fitted classifier, after it has been packed, put through JSON and unpacked."""

    def round_trip(fitted):
        description, arrays = pack(scorer_of(fitted))
        return unpack(json.loads(json.dumps(description, allow_nan=False)), arrays)

    return round_trip
