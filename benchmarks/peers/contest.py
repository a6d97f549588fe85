"""One job, done by patrec and by a peer."""

import gc
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

_SECONDS_A_SIDE = 1.0
_MOST_RUNS = 200


@dataclass(frozen=True)
class Contest:
    work: str
    peer: str
    """Its name on PyPI, then how it is used."""
    target: float | None
    """How many times as fast patrec is meant to be."""
    ours: Callable[[], Any]
    theirs: Callable[[], Any]
    agree: Callable[[Any, Any], bool]
    """Whether patrec's answer and the peer's bear each other out."""
    clock: Callable[[], float] = time.process_time
    items: int = 1
    """How many inputs each side works through. Times are shown for one."""
    remark: Callable[[Any, Any], str] | None = None
    """How good the two answers are, where they need not be the same."""


def best_time(job: Callable[[], Any], clock: Callable[[], float], warm: bool) -> tuple[float, Any]:
    """The least time of as many runs as fit in a second, and the answer. `warm` adds a first, untimed run."""
    if warm:
        job()
    times: list[float] = []
    while not times or (sum(times) < _SECONDS_A_SIDE and len(times) < _MOST_RUNS):
        answer = None  # Freeing the last answer is no part of finding the next.
        if not times or times[-1] > 0.02:
            gc.collect()
        started = clock()
        answer = job()
        times.append(clock() - started)
    return min(times), answer
