"""The contrastive wake-sleep, or up-down, algorithm for a deep belief net."""

from dataclasses import dataclass

import numpy as np

from patrec_stat.arrays import Floats
from patrec_stat.scoring.layers import logistic


@dataclass
class Layer:
    """Stochastic binary units, driven by the layer on one side of them."""

    weights: Floats
    bias: Floats

    def probabilities(self, inputs: Floats) -> Floats:
        return logistic(inputs @ self.weights + self.bias)

    def sample(self, inputs: Floats, random: np.random.RandomState) -> Floats:
        chances = self.probabilities(inputs)
        return (random.random_sample(chances.shape) < chances).astype(np.float64)

    def learn(self, inputs: Floats, targets: Floats, rate: float) -> None:
        """One step of the delta rule towards giving these targets."""
        errors = rate * (targets - self.probabilities(inputs))
        self.weights += inputs.T @ errors / len(inputs)
        self.bias += errors.mean(axis=0)


@dataclass
class BeliefNet:
    """Recognition layers `up` and generative layers `down`, lowest first. The top two are tied: an RBM."""

    up: list[Layer]
    down: list[Layer]

    def wake_sleep(self, rows: Floats, rate: float, random: np.random.RandomState) -> None:
        """Learn from one batch: awake, to generate what is seen, and asleep, to recognise what is dreamt."""
        seen = [rows]
        for up, down in zip(self.up[:-1], self.down[:-1], strict=True):
            seen.append(up.sample(seen[-1], random))
            down.learn(seen[-1], seen[-2], rate)
        dream = self._contrast(seen[-1], rate, random)
        for up, down in zip(self.up[-2::-1], self.down[-2::-1], strict=True):
            cause, dream = dream, down.sample(dream, random)
            up.learn(dream, cause, rate)

    def _contrast(self, seen: Floats, rate: float, random: np.random.RandomState) -> Floats:
        """One step of contrastive divergence in the top RBM. Its reconstruction starts the dream."""
        up, down = self.up[-1], self.down[-1]
        dreamt = down.sample(up.sample(seen, random), random)
        awake, asleep = up.probabilities(seen), up.probabilities(dreamt)
        up.weights += rate * (seen.T @ awake - dreamt.T @ asleep) / len(seen)
        up.bias += rate * (awake - asleep).mean(axis=0)
        down.weights = up.weights.T
        down.bias += rate * (seen - dreamt).mean(axis=0)
        return dreamt
