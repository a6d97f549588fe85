"""The multilayer perceptron, trained by scikit-learn's back-propagation."""

from typing import Any, Literal

import numpy as np
from sklearn.neural_network import MLPClassifier
from sklearn.utils import check_random_state

from patrec_base.progress import track
from patrec_stat.arrays import Floats, Ints
from patrec_stat.conversion.classifiers import network_layers
from patrec_stat.fitting.calibration import FitPart, held_out, softening
from patrec_stat.fitting.convergence import Iterative, Outcome
from patrec_stat.fitting.detector import Detector
from patrec_stat.fitting.library import fit_quietly
from patrec_stat.fitting.options import Count, Counts, Flag, NonNegative, Positive, Seed, as_tuple
from patrec_stat.fitting.scaling import network_scaling, network_stages
from patrec_stat.scoring.layers import Dense, Rescale
from patrec_stat.scoring.stage import Stage

_FEW_ROWS = 4000
_BLOCK = 50_000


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
        fit_quietly(network, X, y)
        complaint = (
            f"the loss still falls after {self.epochs} epochs" if network.n_iter_ >= self.epochs else ""
        )
        self._report([Outcome(network.n_iter_, complaint)])
        return network_layers(network)


class MultilayerPerceptron(BackPropagated, name="mlp"):
    """The hidden units are "linear", "logistic", "tanh" or "relu".

    With `anneal`, all the `epochs` are run while the learning rate falls to nothing, which suits very many
    rows. Only a block of them is converted at a time, so rows of uint8 or float32 stay small.
    """

    activation: Literal["linear", "identity", "logistic", "tanh", "relu"] = "relu"
    anneal: Flag = False

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        network = self._network(self.activation.replace("linear", "identity"), len(X))
        if not self.anneal:
            scaling = network_scaling(X)
            return network_stages(scaling, self._trained(network, scaling(X), y))
        scaling = network_scaling(X[:: len(X) // _BLOCK + 1].astype(np.float64))
        return network_stages(scaling, self._annealed(network, X, y, scaling))

    def _annealed(self, network: Any, X: Floats, y: Ints, scaling: Rescale) -> list[Dense]:
        random = check_random_state(self.random_state)
        splits = -(-len(X) // _BLOCK)
        blocks = [
            block for _ in range(self.epochs) for block in np.array_split(random.permutation(len(X)), splits)
        ]
        # scikit-learn goes on from its weights only if it sees every class again.
        each_class = np.unique(y, return_index=True)[1]
        scale, shift = scaling.scale.astype(np.float32), scaling.shift.astype(np.float32)
        for done, block in enumerate(track(blocks, "Training the network")):
            rows = np.concatenate([block, each_class[~np.isin(y[each_class], y[block])]])
            rate = self.learning_rate * (1 - done / len(blocks))
            network.set_params(warm_start=True, max_iter=1, learning_rate_init=rate, random_state=random)
            network.batch_size = min(self.batch_size, len(rows))
            fit_quietly(network, X[rows].astype(np.float32) * scale + shift, y[rows])
        self._report([Outcome(self.epochs, "")])
        return network_layers(network)

    def _demands(self) -> dict[str, Any]:
        return super()._demands() | ({"dtype": [np.float64, np.float32, np.uint8]} if self.anneal else {})
