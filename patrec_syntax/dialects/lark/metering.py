"""Stopping Lark's loader where it would run on without end.

It writes out every choice of a rule's optional parts, every use of a template and every terminal inside another,
so a few lines can take it for ever. It has no limit of its own, so its calls are counted from outside.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from patrec_syntax.budget import Budget

_CALLS_A_STEP = 2
_CHARACTERS_A_CALL = 100
"""The name of a template's use can double in one call."""


@contextmanager
def metered(budget: Budget) -> Iterator[None]:
    """Raises `OutOfBudget` inside the block. Under a profiler, which has the same hook, nothing is counted."""
    calls = 0

    def count(_frame: object, _event: str, value: Any) -> None:
        nonlocal calls
        calls += 1 + len(value) // _CHARACTERS_A_CALL if isinstance(value, str) else 1
        if calls > 1000:
            steps, calls = calls // _CALLS_A_STEP // 2, 0
            budget.spend(steps)

    if sys.getprofile():
        yield
        return
    sys.setprofile(count)
    try:
        yield
    finally:
        sys.setprofile(None)
