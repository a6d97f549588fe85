"""The convolutional network as torch trains it, and its folding into stages that NumPy runs."""

from functools import partial
from math import prod

import numpy as np
import torch
from torch import Tensor, nn

from patrec_stat.arrays import Floats, precision, spread
from patrec_stat.networks.torch.training import as_array, as_tensor
from patrec_stat.scoring.convolution import Convolutions
from patrec_stat.scoring.layers import Dense
from patrec_stat.scoring.stage import Stage

_ROWS_FOR_SCALES = 5000
_SMALLEST_POOLED_SIDE = 4


class ConvNet(nn.Module):  # type: ignore[misc]
    """Blocks of convolution, pooling, batch normalisation and ReLU, then two dense layers."""

    def __init__(
        self,
        X: Floats,
        shape: tuple[int, ...],
        channels: tuple[int, ...],
        dense: int,
        dropout: float,
        classes: int,
    ) -> None:
        super().__init__()
        self.shape = shape
        self._array = partial(as_array, dtype=precision(X.shape[1]))
        self.pixels = prod(shape)
        self._measure(X[:: -(-len(X) // _ROWS_FOR_SCALES)].astype(np.float64))
        self.pools, area = _pools(channels, *shape[1:])
        blocks = map(_block, (shape[0], *channels), channels, self.pools)
        self.blocks = nn.Sequential(*blocks).to(memory_format=torch.channels_last)
        self.hidden = nn.Linear(channels[-1] * area + X.shape[1] - self.pixels, dense, bias=False)
        self.norm = nn.BatchNorm1d(dense)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(dense, classes)

    def _measure(self, sample: Floats) -> None:
        """Pixels are scaled and not centred, so that the zeros of the padding mean the same once folded."""
        images = sample[:, : self.pixels].reshape(len(sample), self.shape[0], -1)
        extras = sample[:, self.pixels :]
        sizes = np.sqrt(np.square(images).mean(axis=(0, 2)))
        self.gains = as_tensor(1 / np.where(sizes > 0, sizes, 1.0))[:, None, None]
        self.extra_means, self.extra_gains = as_tensor(extras.mean(axis=0)), as_tensor(1 / spread(extras))

    def forward(self, rows: Tensor) -> Tensor:
        images = rows[:, : self.pixels].reshape(-1, *self.shape) * self.gains
        maps = self.blocks(images.contiguous(memory_format=torch.channels_last))
        extras = (rows[:, self.pixels :] - self.extra_means) * self.extra_gains
        features = torch.cat([maps.permute(0, 2, 3, 1).flatten(1), extras.to(maps.dtype)], dim=1)
        return self.output(self.dropout(self.norm(self.hidden(features)).relu()))

    def stages(self) -> list[Stage]:
        """The same function, with all scaling and normalisation folded into the weights."""
        output = Dense(self._array(self.output.weight.T), self._array(self.output.bias))
        return [self._convolutions(), self._hidden_layer(), output]

    def _convolutions(self) -> Convolutions:
        kernels, biases = [], []
        for index, (convolution, _, norm, _) in enumerate(self.blocks):
            scale, shift = _as_affine(norm)
            weights = convolution.weight * self.gains if index == 0 else convolution.weight
            kernels.append(self._array(weights.permute(2, 3, 1, 0) * scale))
            biases.append(self._array(shift))
        return Convolutions(self.shape, tuple(kernels), tuple(biases), self.pools)

    def _hidden_layer(self) -> Dense:
        scale, shift = _as_affine(self.norm)
        weights = self.hidden.weight.T * scale
        first_extra = len(weights) - len(self.extra_gains)
        extras = weights[first_extra:] * self.extra_gains[:, None]
        folded = torch.cat([weights[:first_extra], extras])
        return Dense(self._array(folded), self._array(shift - self.extra_means @ extras), "relu")


def _pools(channels: tuple[int, ...], height: int, width: int) -> tuple[tuple[tuple[int, ...], ...], int]:
    """Each layer's pooling window, and the area of the last map."""
    pools = []
    for this, following in zip(channels, (*channels[1:], None), strict=True):
        down, across = (
            2 if this != following and side >= _SMALLEST_POOLED_SIDE else 1 for side in (height, width)
        )
        pools.append((down, across))
        height, width = height // down, width // across
    return tuple(pools), height * width


def _block(inputs: int, outputs: int, pool: tuple[int, ...]) -> nn.Module:
    # Pooling first leaves a quarter as much to normalise. The scale stays at 1, and so positive, which lets
    # it be folded back through the maximum.
    norm = nn.BatchNorm2d(outputs)
    norm.weight.requires_grad_(False)
    pooling = nn.MaxPool2d(pool) if max(pool) > 1 else nn.Identity()
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, padding=1, bias=False), pooling, norm, nn.ReLU(inplace=True)
    )


def _as_affine(norm: nn.Module) -> tuple[Tensor, Tensor]:
    scale = norm.weight / (norm.running_var + norm.eps).sqrt()
    return scale, norm.bias - norm.running_mean * scale
