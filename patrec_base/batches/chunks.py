"""What a worker does with a chunk of items, and what is asked of a pool of workers."""

import pickle
import time
from collections.abc import Callable, Sequence
from contextvars import Context
from dataclasses import asdict
from typing import Any, NamedTuple, Protocol

from patrec_base.bounds import limits
from patrec_base.errors import PatrecError

Work = Callable[[Any], Any]


class Undone:
    """The class itself stands for an item, or for its result, that is left to the calling process."""


class WorkerDied(PatrecError):
    def __init__(self) -> None:
        super().__init__("each worker that took it died, perhaps for lack of memory")


class Reply(NamedTuple):
    results: list[Any]
    seconds: float


class Pool(Protocol):
    size: int
    """How many chunks it works on at once."""

    def submit(self, chunk: Sequence[Any]) -> Callable[[], Reply]:
        """Start on a chunk. What is returned waits for the reply, or raises WorkerDied."""

    def close(self) -> None:
        """Drop the work that is left."""


def answer(work: Work, chunk: Sequence[Any]) -> Reply:
    """An item that raises is left undone. The caller repeats it, and gets the error with its traceback."""
    started, results = time.perf_counter(), []
    context = Context()  # In an empty one, the loops inside `work` are not spread again.
    for item in chunk:
        try:
            results.append(Undone if item is Undone else context.run(work, item))
        except Exception:
            results.append(Undone)
    return Reply(results, time.perf_counter() - started)


def declined(chunk: Sequence[Any]) -> Reply:
    return Reply([Undone] * len(chunk), 0.0)


def pickled(value: object) -> bytes | None:
    """None if it cannot be. Lambdas and the classes of a script or a notebook can."""
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(value))
    except Exception:
        return None


def sent(value: object) -> bytes | None:
    """`pickled` for a worker, with the limits that are in force here."""
    return pickled((_Limits(), value))


def received(message: bytes) -> Any:
    return pickle.loads(message)[1]


class _Limits:
    """Unpickling it puts the sender's limits in force, and so before what follows it is unpickled."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _adopt, (asdict(limits),)


def _adopt(values: dict[str, int]) -> None:
    for name, value in values.items():
        setattr(limits, name, value)


def answer_pickled(work: Work, request: bytes) -> bytes:
    """`answer` for another process. It is empty if the chunk or the reply cannot travel."""
    try:
        chunk = received(request)
    except Exception:
        return b""
    return pickled(answer(work, chunk)) or b""


def unpickled(reply: bytes, chunk: Sequence[Any]) -> Reply:
    return Reply(*pickle.loads(reply)) if reply else declined(chunk)
