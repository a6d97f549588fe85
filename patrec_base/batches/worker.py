"""One worker process, from both ends of its pipes.

It is a fork, or a new interpreter that is sent the work. Unlike those of `multiprocessing`, it never imports
the user's script, which so needs no `__main__` guard.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import IO, Any

from patrec_base import progress
from patrec_base.batches.chunks import Work, answer_pickled, pickled, received

_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")} | {
    "VECLIB_MAXIMUM_THREADS": "1"
}
_SECONDS_TO_NOTICE = 0.1
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as worker; worker.serve_parent()"


class Worker:
    def __init__(self, pipes: tuple[Any, Any], kill: Callable[[], object], work: bytes | None = None) -> None:
        self._requests, self._replies = pipes
        self._kills = [kill]
        self._work = work
        self.took_request = False

    @cached_property
    def is_ready(self) -> bool:
        """False if a new interpreter could not load the work."""
        return self._work is None or self.ask(self._work) is not None

    def ask(self, request: bytes) -> bytes | None:
        """None if it died."""
        self.took_request = False
        try:
            _send(request, self._requests)
            self.took_request = True
            return bytes(pickle.load(self._replies))
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            return None

    def stop(self) -> None:
        # Two threads may come here, and the process's number may be given out again once it is gone.
        with suppress(IndexError, OSError):
            self._kills.pop()()
        for pipe in (self._requests, self._replies):
            with suppress(OSError):
                pipe.close()


def forked(work: Work) -> Worker:
    pickled(None)  # One import here spares one in each fork.
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()  # Or a fork that prints would repeat what is waiting there.
    (their_requests, requests), (replies, their_replies) = _pipe(), _pipe()
    with their_requests, their_replies:
        if not (pid := os.fork()):
            try:
                signal.signal(signal.SIGINT, signal.SIG_IGN)
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                gc.freeze()  # The collector would touch, and so copy, every page of the parent's.
                os.environ.update(_ONE_THREAD)
                requests.close()
                replies.close()
                _serve(work, their_requests, their_replies)
            finally:
                os._exit(0)

    def kill() -> None:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)

    return Worker((requests, replies), kill)


def spawned(work: bytes) -> Worker:
    process = subprocess.Popen(
        [sys.executable, "-c", _PROGRAM, *map(str, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | _ONE_THREAD,
        # Ctrl-C is for the parent alone.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )

    def kill() -> None:
        process.kill()
        process.wait()

    return Worker((process.stdin, process.stdout), kill, work)


def serve_parent() -> None:
    """The whole life of a new interpreter."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a user's detector prints must not get among the replies.
    try:
        work = received(pickle.load(sys.stdin.buffer))
        _send(b"", replies)
        _serve(work, sys.stdin.buffer, replies)
    finally:
        os._exit(0)


def _serve(work: Work, requests: IO[bytes], replies: IO[bytes]) -> None:
    """It ends in EOFError once the parent is gone."""
    progress.silence()
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    while True:
        _send(answer_pickled(work, pickle.load(requests)), replies)


def _end_with(parent: int) -> None:
    """A parent that is killed cannot stop its workers, and a busy one would not notice for a long time."""
    while os.getppid() == parent:
        time.sleep(_SECONDS_TO_NOTICE)
    os._exit(0)


def _send(message: bytes, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _pipe() -> tuple[IO[bytes], IO[bytes]]:
    reading, writing = os.pipe()
    return os.fdopen(reading, "rb"), os.fdopen(writing, "wb")
