"""Stacked autoencoders: each layer learns to reconstruct the one below, and then all learn the classes."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from patrec_stat.arrays import Floats, Ints
from patrec_stat.fitting.options import Count, Counts, Fraction, Positive, as_tuple
from patrec_stat.fitting.scaling import network_stages, unit_range
from patrec_stat.networks.deep import DeepDetector, TorchTrained
from patrec_stat.scoring.layers import Rescale
from patrec_stat.scoring.stage import Stage

if TYPE_CHECKING:
    from patrec_stat.networks.torch.stack import Stack


class Pretrained(TorchTrained):
    """Logistic layers of the widths in `hidden`, each trained as an autoencoder. Features are put in 0 to 1.

    A "denoising" one sees its input with the fraction `noise` set to 0. A "sparse" one is drawn to have each
    unit on for the fraction `sparsity` of the time. `reconstruction_errors_` has each layer's mean square.
    """

    hidden: Counts = (256, 128)
    variant: Literal["plain", "sparse", "denoising"] = "denoising"
    noise: Fraction = 0.2
    sparsity: Fraction = 0.05
    batch_size: Count = 64
    learning_rate: Positive = 3e-2

    def _pretrain(self, X: Floats) -> tuple[Rescale, "Stack"]:
        from patrec_stat.networks.torch.stack import Stack

        scaling, stack = unit_range(X), Stack()
        noise = self.noise if self.variant == "denoising" else 0.0
        sparsity = self.sparsity if self.variant == "sparse" else None
        rows, plan = np.clip(scaling(X), 0, 1), self._schedule(len(X))
        self.reconstruction_errors_ = [
            stack.grow(rows, width, noise, sparsity, plan) for width in as_tuple(self.hidden)
        ]
        return scaling, stack


class StackedAutoencoder(Pretrained, DeepDetector, name="autoencoder"):
    """Pre-trains layer by layer without labels, and then fine-tunes the whole under a softmax layer."""

    def _train(self, X: Floats, y: Ints) -> list[Stage]:
        from patrec_stat.networks.torch.training import train_classifier

        scaling, stack = self._pretrain(X)
        stack.add_classes(len(self.classes_))
        train_classifier(stack, scaling(X), y, self._schedule(len(X)), self.label_smoothing)
        return network_stages(scaling, stack.layers())
