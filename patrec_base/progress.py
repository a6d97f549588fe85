"""Showing progress on standard error, if that is a terminal."""

import sys
import threading
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

_showing = threading.Lock()


def track(items: Iterable[Item], description: str) -> Iterator[Item]:
    """The same items, under a progress bar. A loop inside a tracked loop gets no bar of its own."""
    if not (sys.stderr and sys.stderr.isatty() and _showing.acquire(blocking=False)):
        yield from items
        return
    try:
        from rich import progress
        from rich.console import Console

        yield from progress.track(items, description, console=Console(stderr=True), transient=True)
    finally:
        _showing.release()
