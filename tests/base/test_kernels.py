from typing import NamedTuple

import numpy as np

from patrec_base import Kernel, helper, kernel_mode


class Pair(NamedTuple):
    left: np.ndarray
    right: np.ndarray


@helper
def product(pair, index):
    return pair.left[index] * pair.right[index]


def dot(pair):
    total = 0
    for index in range(len(pair.left)):
        total += product(pair, index)
    return total


def test_narrow_integers_widen_the_same_way_compiled_and_not(kernels):
    values = np.array([100_000, 3], np.int32)
    assert Kernel(dot)(Pair(values, values), work=2) == 10_000_000_009


@kernel_mode("auto")
def test_only_large_work_is_compiled():
    assert not Kernel(dot).compiles(work=100)
    assert Kernel(dot).compiles(work=1e8)
