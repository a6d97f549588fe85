"""Stopping Lark's loader where it would run on without end.

It writes out every choice of a rule's optional parts, every use of a template and every terminal inside
another, so a few lines can take it for ever. It has no limit, so its calls are counted from outside.
An estimate beforehand would come too late, since terminals are written out while the file is being read.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from patrec_syntax.budget import Budget

_EVENTS_A_STEP = 16
"""A call and its return are two events."""
_CHARACTERS_AN_EVENT = 10
"""The name of a template's use can double in one call."""


@contextmanager
def metered(budget: Budget) -> Iterator[None]:
    """Raises `OutOfBudget` inside the block. Under a profiler, which needs the hook, it cannot count."""
    events = 0

    def count(_frame: object, _event: str, value: Any) -> None:
        nonlocal events
        events += 1 + len(value) // _CHARACTERS_AN_EVENT if isinstance(value, str) else 1
        if events >= _EVENTS_A_STEP:
            steps, events = divmod(events, _EVENTS_A_STEP)
            budget.spend(steps)

    if sys.getprofile():
        yield
        return
    sys.setprofile(count)
    try:
        yield
    finally:
        sys.setprofile(None)
        budget.spend(0)  # Lark may have wrapped the error in one of its own.
