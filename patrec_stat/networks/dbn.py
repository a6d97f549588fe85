"""The deep belief net (Hinton, Osindero and Teh, 2006): stacked RBMs, wake-sleep, then fine-tuning."""

from typing import Any

import numpy as np
from sklearn.neural_network import BernoulliRBM
from sklearn.utils import check_random_state

from patrec_stat.arrays import Floats, Ints
from patrec_stat.fitting.options import Count, Counts, NonNegative, as_tuple
from patrec_stat.fitting.scaling import network_scaling, network_stages, unit_range
from patrec_stat.networks.mlp import BackPropagated
from patrec_stat.networks.wake_sleep import BeliefNet, Layer
from patrec_stat.scoring.layers import Rescale
from patrec_stat.scoring.stage import Stage

_BATCH = 32
_RBM_RATE = 0.05
_WAKE_SLEEP_RATE = 0.01


class DeepBeliefNet(BackPropagated, name="dbn"):
    """Logistic layers, each first trained as an RBM on the one below for `pretrain_epochs`.

    Wake-sleep then tunes them together for `wake_sleep_epochs`, and `belief_net_` is the generative model at
    that point. Back-propagation starts from its recognition weights. Features are scaled to lie in 0 to 1.
    """

    hidden: Counts = (256, 128)
    ridge: NonNegative = 1e-4
    pretrain_epochs: Count = 10
    wake_sleep_epochs: Count = 3

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        scaling, random = unit_range(X), check_random_state(self.random_state)
        rows = np.clip(scaling(X), 0, 1)
        self.belief_net_ = self._stacked(rows, random)
        for _ in range(self.wake_sleep_epochs):
            for batch in np.array_split(random.permutation(len(rows)), -(-len(rows) // _BATCH)):
                self.belief_net_.wake_sleep(rows[batch], _WAKE_SLEEP_RATE, random)
        centring = network_scaling(rows)
        layers = self._trained(self._started(centring, rows, y), centring(rows), y)
        return network_stages(scaling.then(centring), layers)

    def _stacked(self, rows: Floats, random: np.random.RandomState) -> BeliefNet:
        up, down = [], []
        for width in as_tuple(self.hidden):
            options = {"learning_rate": _RBM_RATE, "batch_size": _BATCH, "n_iter": self.pretrain_epochs}
            machine = BernoulliRBM(width, random_state=random, **options).fit(random.permutation(rows))
            up.append(Layer(machine.components_.T.copy(), machine.intercept_hidden_))
            down.append(Layer(machine.components_.copy(), machine.intercept_visible_))
            rows = up[-1].probabilities(rows)
        return BeliefNet(up, down)

    def _started(self, centring: Rescale, rows: Floats, y: Ints) -> Any:
        """A network whose hidden layers are the recognition weights. One step has the library lay it out."""
        examples = np.unique(y, return_index=True)[1]
        network = self._network("logistic", len(examples)).partial_fit(
            rows[examples], y[examples], classes=y[examples]
        )
        for index, layer in enumerate(self.belief_net_.up):
            network.coefs_[index][:], network.intercepts_[index][:] = layer.weights, layer.bias
        # Back-propagation is far quicker on centred rows, so the first layer is rewritten to take them.
        network.intercepts_[0] += rows.mean(axis=0) @ network.coefs_[0]
        network.coefs_[0] /= np.where(centring.scale > 0, centring.scale, 1)[:, None]
        network.best_loss_ = np.inf
        return network.set_params(warm_start=True, batch_size=min(self.batch_size, len(rows)))
