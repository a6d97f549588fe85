"""The convolutional network: shared weights and pooling on image patches (LeCun and others, 1998)."""

from math import isqrt, prod
from typing import Any, ClassVar

import numpy as np

from patrec_base import InputError
from patrec_stat.arrays import Floats, Ints
from patrec_stat.fitting.options import Count, Counts, Fraction, Positive, as_tuple
from patrec_stat.networks.deep import DeepDetector
from patrec_stat.scoring.layers import Rescale
from patrec_stat.scoring.stage import Stage, run


class ConvolutionalNetwork(DeepDetector, name="cnn"):
    """3 × 3 convolutions, one for each width in `channels`, then a dense layer of width `dense`.

    A row starts with an image of `image_shape`, which is (channels, height, width). Any further columns join
    at the dense layer. With no shape, a row is a square image if it can be, and otherwise one line of pixels.
    2 × 2 pooling ends each run of equal widths, so `channels=(16, 32, 32)` pools after the first and third.
    Rows of uint8 stay so, and only a batch at a time is converted.
    """

    image_shape: Counts | None = None
    channels: Counts = (16, 32, 64)
    dense: Count = 128
    dropout: Fraction = 0.1
    learning_rate: Positive = 5e-3

    _dtype: ClassVar[Any] = [np.float32, np.float64, np.uint8]

    def _train(self, X: Floats, y: Ints) -> list[Stage]:
        from patrec_stat.networks.torch.convnet import ConvNet
        from patrec_stat.networks.torch.training import train_classifier

        shape = self._shape(X.shape[1])
        shifts = _shifts(X, prod(shape))
        X = run(shifts, X)
        network = ConvNet(X, shape, as_tuple(self.channels), self.dense, self.dropout, len(self.classes_))
        train_classifier(network, X, y, self._schedule(len(X)), self.label_smoothing)
        return [*shifts, *network.stages()]

    def _shape(self, features: int) -> tuple[int, ...]:
        if self.image_shape is None:
            side = isqrt(features)
            return (1, side, side) if side * side == features else (1, 1, features)
        shape = as_tuple(self.image_shape)
        if len(shape) != 3 or prod(shape) > features:
            raise InputError(
                f"image_shape must be (channels, height, width) and fit in {features} features, not {shape}"
            )
        return shape


def _shifts(X: Floats, pixels: int) -> list[Stage]:
    """Zero padding suits pixels that start near 0. If they lie far off, a stage first brings them there."""
    low, high = float(X[:, :pixels].min()), float(X[:, :pixels].max())
    if min(abs(low), abs(high)) <= high - low:
        return []
    return [Rescale(np.ones(X.shape[1]), np.where(np.arange(X.shape[1]) < pixels, -low, 0.0))]
