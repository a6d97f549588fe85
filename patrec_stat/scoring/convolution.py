"""Convolution, pooling and ReLU on image patches, by Winograd's minimal filtering (Lavin and Gray, 2016).

A tile of 4 × 4 outputs depends on 6 × 6 inputs. Seen as polynomials, inputs and kernel are multiplied at six
points each way, which takes a quarter of the products that the definition does.
"""

from functools import cached_property
from math import ceil, prod

import numpy as np
from numpy.lib.stride_tricks import as_strided

from patrec_stat.arrays import Floats, in_chunks
from patrec_stat.scoring.stage import Stage

_PIXELS_IN_CHUNK = 12_288
_TILE, _REACH = 4, 6

# Until glibc has seen so large a block freed, it hands each layer's memory back to the system, and fetching
# that again takes longer than the arithmetic. The block is never touched.
np.empty(2**24, np.uint8)


def _powers(count: int) -> Floats:
    """The matrix that evaluates a polynomial at infinity, and at five points that keep rounding small."""
    return np.vstack([np.vander([0, 1, -1, 2, -0.5], count, increasing=True), np.eye(count)[-1]])


_FROM_KERNEL, _FROM_INPUTS, _TO_OUTPUTS = _powers(3), np.linalg.inv(_powers(_REACH)).T, _powers(_TILE).T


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

    @cached_property
    def _filters(self) -> list[Floats]:
        return [_both_ways(_FROM_KERNEL, kernel) for kernel in self.kernels]

    def _features(self, rows: Floats) -> Floats:
        # Maps are height × width × images × channels, so that every copy moves long stretches.
        pixels = prod(self.shape)
        maps = rows[:, :pixels].reshape(-1, *self.shape).transpose(2, 3, 0, 1)
        for filters, bias, pool in zip(self._filters, self.biases, self.pools, strict=True):
            # The bias and ReLU commute with the maximum, and after it there is a quarter as much to do.
            maps = _pool(_convolve(maps, filters), *pool)
            maps += bias
            np.maximum(maps, 0, out=maps)
        codes = maps.transpose(2, 0, 1, 3).reshape(len(rows), -1)
        return np.concatenate([codes, rows[:, pixels:]], axis=1, dtype=maps.dtype)


def _convolve(maps: Floats, filters: Floats) -> Floats:
    height, width, count, channels = maps.shape
    down, across = ceil(height / _TILE), ceil(width / _TILE)
    padded = np.zeros((down * _TILE + 2, across * _TILE + 2, count, channels), filters.dtype)
    padded[1 : height + 1, 1 : width + 1] = maps
    line, pixel, *within = padded.strides
    shape = _REACH, _REACH, down, across, count, channels
    tiles = as_strided(padded, shape, (line, pixel, _TILE * line, _TILE * pixel, *within))
    products = _both_ways(_FROM_INPUTS, tiles.reshape(_REACH, _REACH, -1, channels)) @ filters
    sums = _both_ways(_TO_OUTPUTS, products).reshape(_TILE, _TILE, down, across, -1)
    return sums.transpose(2, 0, 3, 1, 4).reshape(down * _TILE, across * _TILE, count, -1)[:height, :width]


def _both_ways(matrix: Floats, tiles: Floats) -> Floats:
    """Apply a matrix along each of the first two axes."""
    (size, side), matrix = matrix.shape, matrix.astype(tiles.dtype)
    half = matrix @ tiles.reshape(side, -1)
    return (matrix @ half.reshape(size, side, -1)).reshape(size, size, *tiles.shape[2:])


def _pool(maps: Floats, down: int, across: int) -> Floats:
    height, width = len(maps) // down, maps.shape[1] // across
    windows = maps[: height * down, : width * across].reshape(height, down, width, across, *maps.shape[2:])
    largest: Floats = windows.max(axis=(1, 3))
    return largest
