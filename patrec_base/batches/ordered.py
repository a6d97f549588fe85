"""The ordered map. It starts here, and hands over to workers once the time that its items take warrants it.

Items then go out in chunks, of which only a few for each worker are under way, so memory stays constant.
"""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence, Sized
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from itertools import islice
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from patrec_base.batches.chunks import Pool, Reply, Undone, Work, WorkerDied
from patrec_base.errors import InputError
from patrec_base.progress import track

if TYPE_CHECKING:
    from distributed import Client

Item = TypeVar("Item")
Result = TypeVar("Result")
Jobs: TypeAlias = "int | Client | None"
"""How many cores to use, None for all, or a Dask client."""

PAUSE: Any = object()
"""Among the items, it says that the next may be long in coming. All results so far are given first."""

_SECONDS_TO_JUDGE = 0.05
# The work that makes one more process worth starting.
_SECONDS_A_FORK, _SECONDS_AN_INTERPRETER = 0.15, 2.0
_SECONDS_A_CHUNK = 0.1
_LARGEST_CHUNK = 2000
_CHUNKS_A_WORKER = 4

_ambient: ContextVar[Jobs] = ContextVar("jobs")


def check_jobs(jobs: Jobs) -> None:
    is_count = isinstance(jobs, Integral) and not isinstance(jobs, bool) and int(jobs) >= 1
    if not (jobs is None or is_count or hasattr(jobs, "register_plugin")):
        raise InputError(f"jobs is a number from 1, None for all cores, or a Dask client, not {jobs!r:.60}")


@contextmanager
def using(jobs: Jobs) -> Iterator[None]:
    """Within the block, `spread` has these jobs."""
    check_jobs(jobs)
    token = _ambient.set(jobs)
    try:
        yield
    finally:
        _ambient.reset(token)


def spread(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    description: str,
    *,
    threads: bool = False,
    pack: Callable[[Item], Item] | None = None,
) -> Iterator[Result]:
    """`ordered_map` under a progress bar, with the jobs that are in use. Outside `using` it is a plain loop.

    >>> with using(2):
    ...     list(spread(abs, [-1, 2, -3], "Measuring"))
    [1, 2, 3]
    """
    results: Iterable[Result] = map(work, items)
    with suppress(LookupError):
        results = ordered_map(work, items, _ambient.get(), threads=threads, pack=pack)
    return track(results, description, len(items))


def ordered_map(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    jobs: Jobs,
    *,
    count: int | None = None,
    threads: bool = False,
    pack: Callable[[Item], Item] | None = None,
    lost: Callable[[Item, Exception], Result] | None = None,
) -> Generator[Result, None, None]:
    """Like `map`, errors included. `work` must depend on its item alone, and its side effects may be lost.

    Args:
        count: about how many items there are, if they have no `len`.
        threads: use this machine's threads, for a few long items that spend their time in kernels.
        pack: makes an item fit for a machine that lacks the caller's files.
        lost: the result for an item that kills every worker that takes it. By default, WorkerDied is raised.
    """
    is_cluster = hasattr(jobs, "register_plugin")
    if isinstance(items, Sized) and (count := len(items)) < 2 and (threads or not is_cluster):
        yield from map(work, items)
        return
    from patrec_base.batches.blas import OneThread

    most, rest, one_thread = None if is_cluster else jobs, iter(items), OneThread()
    here = one_thread.running(work)
    if threads and most != 1:
        from patrec_base.batches.local import Threads, cores

        with one_thread, closing(Threads.doing(work, min(most or cores(), count or 1))) as crew:
            yield from _Stream(crew, work, lost).results(rest)
        return
    pool: Pool
    if is_cluster:
        from patrec_base.batches.cluster import Cluster

        pool = Cluster(jobs, work, pack)
    elif size := (yield from _until_worth_a_pool(here, rest, most, count)):
        from patrec_base.batches.local import Processes

        with one_thread:  # A fork keeps it.
            pool = Processes(work, size)
    else:
        return
    with closing(pool):
        yield from _Stream(pool, here, lost).results(rest)


def _until_worth_a_pool(
    work: Work, items: Iterator[Any], most: int | None, count: int | None
) -> Generator[Any, None, int]:
    """Work here, and return how many processes the rest is worth, or 0 at the end.

    Where the items are not counted, as much work is foreseen as has been done.
    """
    spent, next_look = 0.0, _SECONDS_TO_JUDGE
    for done, item in enumerate((item for item in items if item is not PAUSE), 1):
        started = time.perf_counter()
        result = work(item)
        took = time.perf_counter() - started
        yield result
        # The first item also pays for loading, so it counts only if it took longer than that can.
        spent += took if done > 1 or took > 2 * _SECONDS_AN_INTERPRETER else 0.0
        if spent >= next_look and most != 1:
            next_look, left = spent + _SECONDS_TO_JUDGE, count - done if count and count >= done else done
            if (size := _workers_worth(most, left, spent * left / max(done - 1, 1), bool(count))) > 1:
                return size
    return 0


def _workers_worth(most: int | None, left: int, seconds: float, is_counted: bool) -> int:
    if seconds < 2 * _SECONDS_A_FORK:
        return 0
    from patrec_base.batches.local import can_fork, cores

    worth = min(left, int(seconds / (_SECONDS_A_FORK if can_fork() else _SECONDS_AN_INTERPRETER)))
    size = most or cores()
    return size if worth > 1 and not is_counted else min(size, worth)


class _Stream:
    def __init__(self, pool: Pool, work: Work, lost: Callable[[Any, Exception], Any] | None) -> None:
        self._pool, self._work, self._lost = pool, work, lost
        self._chunk_size = 1

    def results(self, items: Iterator[Any]) -> Iterator[Any]:
        under_way = deque[tuple[list[Any], Callable[[], Reply]]]()
        has_more = True
        while has_more:
            chunk, is_paused, fault = self._next_chunk(items)
            has_more = bool(chunk or is_paused) and not fault
            if chunk:
                under_way.append((chunk, self._pool.submit(chunk)))
            while len(under_way) > (_CHUNKS_A_WORKER * self._pool.size if has_more and not is_paused else 0):
                yield from self._collected(*under_way.popleft())
        if fault:
            raise fault

    def _next_chunk(self, items: Iterator[Any]) -> tuple[list[Any], bool, Exception | None]:
        """With whether a pause cut it short, and any error of the source, which must wait for its turn."""
        chunk: list[Any] = []
        try:
            for item in islice(items, self._chunk_size):
                if item is PAUSE:
                    return chunk, True, None
                chunk.append(item)
        except Exception as fault:
            return chunk, False, fault
        return chunk, False, None

    def _collected(
        self, chunk: list[Any], wait: Callable[[], Reply], is_retry: bool = False
    ) -> Iterator[Any]:
        try:
            results, seconds = wait()
        except WorkerDied as death:
            yield from self._after(death, chunk, is_retry)
            return
        if seconds:
            fitting = int(_SECONDS_A_CHUNK * len(chunk) / seconds)
            self._chunk_size = max(1, min(fitting, 4 * len(chunk), _LARGEST_CHUNK))
        for item, result in zip(chunk, results, strict=True):
            yield self._work(item) if result is Undone else result

    def _after(self, death: WorkerDied, chunk: list[Any], is_retry: bool) -> Iterator[Any]:
        """Each item gets another try, alone, so that one that is to blame is found."""
        if not is_retry:
            for item, wait in [(item, self._pool.submit([item])) for item in chunk]:
                yield from self._collected([item], wait, is_retry=True)
        elif self._lost:
            yield self._lost(chunk[0], death)
        else:
            raise death
