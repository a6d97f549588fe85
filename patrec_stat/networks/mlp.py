"""The multilayer perceptron, trained by scikit-learn's back-propagation."""

from typing import Literal

import numpy as np
from sklearn.neural_network import MLPClassifier

from patrec_stat.arrays import Floats, Ints
from patrec_stat.fitting.detector import Detector
from patrec_stat.fitting.options import Count, Counts, Seed, as_tuple
from patrec_stat.scoring.layers import Dense, Rescale
from patrec_stat.scoring.stage import Stage


class MultilayerPerceptron(Detector):
    """Dense layers of the widths in `hidden`."""

    hidden: Counts = 128
    activation: Literal["identity", "logistic", "tanh", "relu"] = "relu"
    epochs: Count = 200
    random_state: Seed = 0

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        scale = np.full(X.shape[1], 1 / (np.sqrt(X.var(axis=0).mean()) or 1))
        scaling = Rescale(scale, -X.mean(axis=0) * scale)
        network = MLPClassifier(
            as_tuple(self.hidden), self.activation, max_iter=self.epochs, random_state=self.random_state
        ).fit(scaling(X), y)
        *hidden, (weights, bias) = zip(network.coefs_, network.intercepts_, strict=True)
        signs = np.array([0.0, 1.0]) if len(self.classes_) == 2 else 1.0
        layers = [Dense(matrix, shift, self.activation) for matrix, shift in hidden]
        return [scaling, *layers, Dense(weights * signs, bias * signs)]
