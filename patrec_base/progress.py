"""Showing progress on standard error, if that is a terminal."""

import sys
import threading
import time
from collections.abc import Generator, Iterable, Iterator, Sized
from typing import TypeVar

Item = TypeVar("Item")

_SECONDS_A_FRAME = 0.1
_SECONDS_OF_PATIENCE = 0.5

_showing = threading.Lock()


def silence() -> None:
    """This process is a worker, and shows no bars."""
    _showing.acquire(blocking=False)


def track(
    items: Iterable[Item], description: str, total: int | None = None, is_patient: bool = False
) -> Generator[Item, None, None]:
    """The same items, under a progress bar. A loop inside a tracked loop gets no bar of its own.

    If `is_patient`, a loop that soon ends gets none either, and does not pay for one.
    """
    if not (sys.stderr and sys.stderr.isatty() and _showing.acquire(blocking=False)):
        yield from items
        return
    try:
        rest, done, due = iter(items), 0, time.monotonic() + _SECONDS_OF_PATIENCE
        if is_patient:
            for item in rest:
                yield item
                done += 1
                if time.monotonic() > due:
                    break
            else:
                return
        yield from _under_bar(rest, description, done, len(items) if isinstance(items, Sized) else total)
    finally:
        _showing.release()


def _under_bar(items: Iterator[Item], description: str, done: int, total: int | None) -> Iterator[Item]:
    from rich import progress
    from rich.console import Console

    columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    # A thread to redraw it would rule out forking workers.
    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        *columns,
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=bool(sys.stdout and sys.stdout.isatty()),
    )
    task, due = bar.add_task(description, total=total, completed=done), 0.0
    with bar:
        for count, item in enumerate(items, done + 1):
            yield item
            if time.monotonic() > due:
                bar.update(task, completed=count, refresh=True)
                due = time.monotonic() + _SECONDS_A_FRAME
