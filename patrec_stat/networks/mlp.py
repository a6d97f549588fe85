"""The multilayer perceptron, trained by scikit-learn's back-propagation."""

import warnings
from typing import Any, Literal

from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from patrec_stat.arrays import Floats, Ints
from patrec_stat.conversion.classifiers import network_layers
from patrec_stat.fitting.calibration import FitPart, held_out, softening
from patrec_stat.fitting.convergence import Iterative, Outcome
from patrec_stat.fitting.detector import Detector
from patrec_stat.fitting.options import Count, Counts, Flag, NonNegative, Positive, Seed, as_tuple
from patrec_stat.fitting.scaling import network_scaling, network_stages
from patrec_stat.scoring.layers import Dense
from patrec_stat.scoring.stage import Stage

_FEW_ROWS = 4000


class BackPropagated(Iterative, Detector):
    """Dense layers of the widths in `hidden`, trained by Adam until the loss settles or `epochs` are done.

    `ridge` weighs the squared weights. A network that has learned noise is too sure, so `calibrate` softens
    it as held-out folds ask. `None` does so up to 4,000 rows, where that is likeliest and costs least.
    """

    hidden: Counts = 100
    epochs: Count = 500
    batch_size: Count = 128
    learning_rate: Positive = 3e-3
    ridge: NonNegative = 3e-3
    calibrate: Flag | None = None
    random_state: Seed = 0

    def _ending(self, fit: FitPart, X: Floats, y: Ints) -> list[Stage]:
        wanted = len(X) <= _FEW_ROWS if self.calibrate is None else self.calibrate
        return [softening(*held_out(fit, X, y))] if wanted else []

    def _network(self, activation: str, samples: int) -> Any:
        return MLPClassifier(
            as_tuple(self.hidden),
            activation,
            alpha=self.ridge,
            batch_size=min(self.batch_size, samples),
            learning_rate_init=self.learning_rate,
            max_iter=self.epochs,
            random_state=self.random_state,
        )

    def _trained(self, network: Any, X: Floats, y: Ints) -> list[Dense]:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(X, y)
        complaint = (
            f"the loss still falls after {self.epochs} epochs" if network.n_iter_ >= self.epochs else ""
        )
        self._report([Outcome(network.n_iter_, complaint)])
        return network_layers(network)


class MultilayerPerceptron(BackPropagated):
    """The hidden units are "linear", "logistic", "tanh" or "relu"."""

    activation: Literal["linear", "identity", "logistic", "tanh", "relu"] = "relu"

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        scaling = network_scaling(X)
        network = self._network(self.activation.replace("linear", "identity"), len(X))
        return network_stages(scaling, self._trained(network, scaling(X), y))
