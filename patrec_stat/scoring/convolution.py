"""Convolution, pooling and ReLU on image patches, as im2col and one matrix product a layer."""

from math import prod

import numpy as np
from numpy.lib.stride_tricks import as_strided

from patrec_stat.arrays import Floats, in_chunks
from patrec_stat.scoring.stage import Stage

_PIXELS_IN_CHUNK = 8192


class Convolutions(Stage):
    """Layers of 3 × 3 convolution with zero padding, max pooling and ReLU.

    A row starts with an image of `shape` (channels, height, width). What comes out is the last layer's map
    in the order (height, width, channels), and then the row's other columns as they were. Each kernel is
    3 × 3 × inputs × outputs, and each pool is the height and width of a window.
    """

    kind = "convolutions"
    shape: tuple[int, ...]
    kernels: tuple[Floats, ...]
    biases: tuple[Floats, ...]
    pools: tuple[tuple[int, ...], ...]

    def __call__(self, rows: Floats) -> Floats:
        return in_chunks(self._features, rows, _PIXELS_IN_CHUNK // prod(self.shape[1:]))

    def width(self, inputs: int) -> int:
        self.require(len(self.shape) == 3 and min(self.shape) > 0, "channels, height and width")
        self.require(prod(self.shape) <= inputs, "an image that fits in a row")
        self.require(len(self.kernels) == len(self.biases) == len(self.pools), "whole layers")
        channels, height, width = self.shape
        for kernel, bias, pool in zip(self.kernels, self.biases, self.pools, strict=True):
            self.require_shape(kernel, 3, 3, channels, None)
            self.require_shape(bias, kernel.shape[3])
            self.require(len(pool) == 2 and 0 < pool[0] <= height and 0 < pool[1] <= width, "pools that fit")
            channels, height, width = len(bias), height // pool[0], width // pool[1]
        return channels * height * width + inputs - prod(self.shape)

    def _features(self, rows: Floats) -> Floats:
        pixels = prod(self.shape)
        maps = rows[:, :pixels].reshape(-1, *self.shape).transpose(0, 2, 3, 1)
        for kernel, bias, pool in zip(self.kernels, self.biases, self.pools, strict=True):
            # The bias and ReLU commute with the maximum, and after it there is a quarter as much to do.
            maps = _convolve_and_pool(maps, kernel, *pool)
            maps += bias
            np.maximum(maps, 0, out=maps)
        return np.concatenate([maps.reshape(len(rows), -1), rows[:, pixels:]], axis=1, dtype=maps.dtype)


def _convolve_and_pool(maps: Floats, kernel: Floats, down: int, across: int) -> Floats:
    count, height, width, channels = maps.shape
    padded = np.zeros((count, height + 2, width + 2, channels), kernel.dtype)
    padded[:, 1:-1, 1:-1] = maps
    image, line, pixel, number = padded.strides
    pooled = (count, height // down, width // across)
    # The place within the pooling window comes first, so that pooling is a maximum of contiguous blocks.
    windows = as_strided(
        padded,
        shape=(down, across, *pooled, 3, 3 * channels),
        strides=(line, pixel, image, down * line, across * pixel, line, number),
    )
    sums = windows.reshape(-1, 9 * channels) @ kernel.reshape(9 * channels, -1)
    largest: Floats = sums.reshape(down * across, *pooled, -1).max(axis=0)
    return largest
