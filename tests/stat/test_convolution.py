"""The convolutions against their definition."""

import numpy as np
import pytest
from scipy.signal import correlate

from patrec_stat.scoring.convolution import Convolutions


def layer(image, kernel, bias, pool):
    padded = np.pad(image, ((1, 1), (1, 1), (0, 0)))
    sums = np.dstack([correlate(padded, kernel[..., out], "valid") for out in range(len(bias))]) + bias
    (down, across), (height, width) = pool, np.floor_divide(image.shape[:2], pool)
    windows = np.maximum(sums, 0)[: height * down, : width * across]
    return windows.reshape(height, down, width, across, -1).max(axis=(1, 3))


@pytest.mark.parametrize(("precision", "tolerance"), [(np.float32, 1e-3), (np.float64, 1e-10)])
@pytest.mark.parametrize(
    ("shape", "pools"),
    [((2, 32, 32), ((2, 2), (1, 1))), ((1, 7, 13), ((2, 3), (3, 1))), ((3, 1, 5), ((1, 2), (1, 2)))],
)
def test_tiles_give_what_the_definition_does(shape, pools, precision, tolerance):
    rng = np.random.default_rng(0)
    kernels = tuple(rng.normal(size=(3, 3, *sides)).astype(precision) for sides in ((shape[0], 4), (4, 5)))
    biases = tuple(rng.normal(size=kernel.shape[3]).astype(precision) for kernel in kernels)
    rows = rng.normal(size=(14, np.prod(shape) + 2))
    for row, found in zip(rows, Convolutions(shape, kernels, biases, pools)(rows), strict=True):
        image = row[:-2].reshape(shape).transpose(1, 2, 0)
        for parts in zip(kernels, biases, pools, strict=True):
            image = layer(image, *parts)
        assert found == pytest.approx([*image.flat, *row[-2:]], abs=tolerance)
