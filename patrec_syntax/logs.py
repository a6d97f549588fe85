"""Adding numbers that are kept as their logs, in kernels and out of them."""

import math

from patrec_base import helper


@helper
def log_plus(first: float, second: float) -> float:
    high, low = max(first, second), min(first, second)
    return high if low == -math.inf or high == math.inf else high + math.log1p(math.exp(low - high))
