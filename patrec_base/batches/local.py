"""Pools on this machine: threads, and processes that are each fed by a thread."""

import math
import os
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
from typing import Any

from patrec_base.batches.chunks import Reply, Work, WorkerDied, answer, declined, sent, unpickled
from patrec_base.batches.worker import Worker, forked, spawned

# They keep threads or devices that a fork would lack.
_UNFORKABLE = "torch", "onnxruntime", "tensorflow", "jax"
# Pickling costs both sides, so beyond this share of the work, and a start of so many seconds, it is no gain.
_SHARE_TO_PICKLE, _SECONDS_TO_PICKLE = 0.4, 0.1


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

    def _started(self) -> Worker | None:
        with suppress(OSError):
            if can_fork():
                return forked(self._work)
            if self._pickled_work and sys.executable and not getattr(sys, "frozen", False):
                return spawned(self._pickled_work)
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
