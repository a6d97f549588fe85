"""A stack of logistic encoders, grown one autoencoder at a time."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from patrec_stat.arrays import Floats, Ints
from patrec_stat.networks.deep import Schedule
from patrec_stat.networks.torch.training import as_array, as_tensor, descend
from patrec_stat.scoring.layers import Dense


class Stack(nn.Module):  # type: ignore[misc]
    """Encoders, and on top of them, once it is added, a layer that scores the classes."""

    def __init__(self) -> None:
        super().__init__()
        self.encoders = nn.ModuleList()
        self.output = nn.Identity()

    def forward(self, rows: Tensor) -> Tensor:
        for encoder in self.encoders:
            rows = encoder(rows).sigmoid()
        return self.output(rows)

    def grow(self, X: Floats, width: int, noise: float, sparsity: float | None, plan: Schedule) -> float:
        """Add an encoder trained to reconstruct the present codes of X. Gives its mean squared error."""
        with torch.no_grad():
            inputs = self(as_tensor(X))
        encoder, decoder = nn.Linear(inputs.shape[1], width), nn.Linear(width, inputs.shape[1])

        def loss_of(batch: Ints) -> Tensor:
            clean = inputs[batch]
            codes = encoder(clean * (torch.rand_like(clean) >= noise)).sigmoid()
            total = functional.binary_cross_entropy_with_logits(decoder(codes), clean, reduction="sum")
            loss = total / len(batch)
            return loss if sparsity is None else loss + _divergence(sparsity, codes.mean(dim=0))

        descend([*encoder.parameters(), *decoder.parameters()], loss_of, len(X), plan)
        self.encoders.append(encoder)
        with torch.no_grad():
            return float(functional.mse_loss(decoder(encoder(inputs).sigmoid()).sigmoid(), inputs))

    def add_classes(self, classes: int) -> None:
        self.output = nn.Linear(self.encoders[-1].out_features, classes)

    def layers(self) -> list[Dense]:
        """The same function, for NumPy."""
        top = [_dense(self.output, "identity")] if isinstance(self.output, nn.Linear) else []
        return [_dense(encoder, "logistic") for encoder in self.encoders] + top


def _divergence(wanted: float, found: Tensor) -> Tensor:
    """Kullback and Leibler's, but for a constant, from the wanted rate of firing to each unit's own."""
    return functional.binary_cross_entropy(found, torch.full_like(found, wanted), reduction="sum")


def _dense(layer: nn.Linear, activation: str) -> Dense:
    return Dense(as_array(layer.weight.T, np.float64), as_array(layer.bias, np.float64), activation)
