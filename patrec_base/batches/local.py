"""Workers on this machine: threads, and processes that are each fed by a thread.

A process is a fork where that is safe, and otherwise a new interpreter that is sent the work. Unlike those of
`multiprocessing`, it never imports the user's script, which so needs no `__main__` guard.
"""

import gc
import math
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any

from patrec_base import progress
from patrec_base.batches.chunks import (
    Reply,
    Work,
    WorkerDied,
    answer,
    answer_pickled,
    declined,
    pickled,
    received,
    sent,
    unpickled,
)

_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")} | {
    "VECLIB_MAXIMUM_THREADS": "1"
}
# They keep threads or devices that a fork would lack.
_UNFORKABLE = "torch", "onnxruntime", "tensorflow", "jax"
# Pickling costs both sides, so beyond this share of the work, and a start of so many seconds, it is no gain.
_SHARE_TO_PICKLE, _SECONDS_TO_PICKLE = 0.4, 0.1
_SECONDS_TO_NOTICE = 0.1
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as local; local.serve_parent()"


def cores() -> int:
    """How many this process may use, within its container's quota."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(count, math.ceil(quota / period))
    return count


def can_fork() -> bool:
    """Another thread may hold a lock, which nobody in the fork would release."""
    is_alone = threading.active_count() == 1 and not any(name in sys.modules for name in _UNFORKABLE)
    return sys.platform == "linux" and is_alone


class Threads:
    """They are daemons, unlike those of `concurrent.futures`, so that Ctrl-C does not wait for them."""

    def __init__(self, hands: Sequence[Callable[[Sequence[Any]], Reply]]) -> None:
        self.size = len(hands)
        self._queue = SimpleQueue[tuple[Sequence[Any], Future[Reply]] | None]()
        self._unfinished = set[Future[Reply]]()
        self._threads = [threading.Thread(target=self._run, args=[hand], daemon=True) for hand in hands]
        for thread in self._threads:
            thread.start()

    @classmethod
    def doing(cls, work: Work, size: int) -> "Threads":
        return cls([partial(answer, work)] * size)

    def submit(self, chunk: Sequence[Any]) -> Callable[[], Reply]:
        future = Future[Reply]()
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        self._queue.put((chunk, future))
        return future.result

    def close(self) -> None:
        for future in list(self._unfinished):
            future.cancel()
        for _ in self._threads:
            self._queue.put(None)
        for thread in self._threads:
            thread.join(0.1)

    def _run(self, hand: Callable[[Sequence[Any]], Reply]) -> None:
        for chunk, future in iter(self._queue.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(hand(chunk))
                except BaseException as fault:
                    future.set_exception(fault)


class Processes(Threads):
    """One that dies is replaced. Chunks are declined if none can be started, or if pickling eats the gain."""

    def __init__(self, work: Work, size: int) -> None:
        self._work = work
        self._is_closed = False
        self._gain = _SECONDS_TO_PICKLE
        self._workers = [self._started() for _ in range(size)]
        super().__init__([partial(self._ask, number) for number in range(size)])

    def close(self) -> None:
        self._is_closed = True
        for worker in filter(None, self._workers):
            worker.stop()
        super().close()

    @cached_property
    def _pickled_work(self) -> bytes | None:
        if (payload := sent(self._work)) is None:
            warnings.warn("the model cannot be pickled, so one process does all the work", stacklevel=1)
        return payload

    def _started(self) -> "_Worker | None":
        with suppress(OSError):
            if can_fork():
                return _forked(self._work)
            if self._pickled_work and sys.executable and not getattr(sys, "frozen", False):
                return _spawned(self._pickled_work)
        return None

    def _ask(self, number: int, chunk: Sequence[Any], is_repeat: bool = False) -> Reply:
        worker, started = self._workers[number], time.thread_time()
        if self._is_closed or self._gain < 0 or not (worker and worker.is_ready and (request := sent(chunk))):
            return declined(chunk)
        if (message := worker.ask(request)) is not None:
            reply = unpickled(message, chunk)
            self._gain += _SHARE_TO_PICKLE * reply.seconds - (time.thread_time() - started)
            return reply
        worker.stop()
        self._workers[number] = None if self._is_closed else self._started()
        if not (worker.took_request or is_repeat):  # It died while idle, so the chunk is not to blame.
            return self._ask(number, chunk, is_repeat=True)
        raise WorkerDied


class _Worker:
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


def _forked(work: Work) -> _Worker:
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

    return _Worker((requests, replies), kill)


def _spawned(work: bytes) -> _Worker:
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

    return _Worker((process.stdin, process.stdout), kill, work)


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
