"""The process that a command runs in: its arguments, its standard streams, and its end on a signal."""

import _thread
import gc
import io
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise
from types import FrameType
from typing import NoReturn

SIGNALLED = 128
"""The exit status after a signal is this plus its number."""

_SECONDS_TO_CLEAN_UP = 0.7
_SHOW_CURSOR = b"\x1b[?25h\n"

_received: list[int] = []


def run(command: Callable[[], NoReturn]) -> NoReturn:
    """`command` ends in SystemExit."""
    _open_streams()
    _catch_signals()
    try:
        command()
    except BaseException as ending:
        # An interrupted library may raise anything in place of KeyboardInterrupt. A watch ends well on it.
        if not _received or (isinstance(ending, SystemExit) and not ending.code):
            _drop_what_cannot_be_written()
            gc.freeze()  # The last search for garbage would take a tenth of a short run.
            raise
    _remove_unfinished()
    if os.name == "posix" and os.isatty(2):
        # The shell shows the same status, but stops a loop or a script only if the signal itself did it.
        signal.signal(_received[0], signal.SIG_DFL)
        signal.raise_signal(_received[0])
    os._exit(SIGNALLED + _received[0])


def arguments() -> list[str]:
    """Windows leaves wildcards to the program. Click would also expand a regex, and text to parse."""
    return list(expanded(sys.argv[1:])) if os.name == "nt" else sys.argv[1:]


def expanded(words: list[str]) -> Iterator[str]:
    from glob import glob

    for before, word in pairwise(["", *words]):
        if before == "--pattern" or "parse" in words:
            yield word
        else:
            path = os.path.expanduser(word)  # noqa: PTH111, since this one never raises
            yield from sorted(glob(path, recursive=True)) or [path]  # noqa: PTH207


def _open_streams() -> None:
    """One that was closed is like the null device."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _drop_what_cannot_be_written() -> None:
    """Python would try again as it ends, complain, and change the exit status."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _catch_signals() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, _interrupt)
    if os.name == "posix":
        reading, writing = os.pipe()
        os.set_blocking(writing, False)
        signal.set_wakeup_fd(writing)
        os.register_at_fork(after_in_child=lambda: signal.set_wakeup_fd(-1))
        # It holds no lock, so it is no reason not to fork, as a thread that `threading` counts would be.
        _thread.start_new_thread(_watch, (reading,))


def _interrupt(number: int, _frame: FrameType | None) -> None:
    """The first signal unwinds the stack, which ends workers and removes unfinished files."""
    _received.append(number)
    if len(_received) == 1:
        sys.unraisablehook = lambda _: None
        raise KeyboardInterrupt


def _watch(signals: int) -> None:
    """Python's handler waits for a compiler or a library to return, and they may swallow what it raises."""
    while (number := os.read(signals, 1)[0]) not in (signal.SIGINT, signal.SIGTERM):
        pass
    time.sleep(_SECONDS_TO_CLEAN_UP)
    _remove_unfinished()
    if os.isatty(2):
        with suppress(OSError):
            os.write(2, _SHOW_CURSOR)  # A progress bar hides it.
    os._exit(SIGNALLED + number)  # Workers end by themselves once this process is gone.


def _remove_unfinished() -> None:
    """An import could wait for a lock, and before the writer is imported there is nothing to remove."""
    with suppress(AttributeError, KeyError):
        sys.modules["patrec_base.writing"].remove_unfinished()
