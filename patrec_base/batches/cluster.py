"""Workers of a Dask cluster.

The work goes out as a worker plug-in. So each worker gets it once, even one that joins later, and unlike
scattered data it is not lost with a worker.
"""

import threading
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any
from uuid import uuid4

from distributed import Client, KilledWorker, WorkerPlugin, get_worker
from threadpoolctl import threadpool_limits

from patrec_base import progress
from patrec_base.batches.chunks import (
    Reply,
    Undone,
    Work,
    WorkerDied,
    answer_pickled,
    received,
    sent,
    unpickled,
)
from patrec_base.errors import InputError, PatrecError


class Cluster:
    """`pack` makes an item fit to go where the caller's files are not."""

    def __init__(self, client: Client, work: Work, pack: Work | None) -> None:
        if (payload := sent(work)) is None:
            raise InputError("the model cannot be pickled, so it cannot be sent to a cluster")
        self._client, self._pack, self._name = client, pack, f"patrec-{uuid4().hex}"
        try:
            threads = sum(client.nthreads().values())
            client.register_plugin(_Shipment(payload), name=self._name)
        except Exception as fault:
            self.close()
            raise _failure(fault) from fault
        if not threads:
            warnings.warn("the cluster has no workers yet; waiting for one", stacklevel=1)
        self.size = max(threads, 2)

    def submit(self, chunk: Sequence[Any]) -> Callable[[], Reply]:
        request = sent([self._packed(item) for item in chunk]) or b""
        try:
            future = self._client.submit(_answer, self._name, request, key=f"patrec-{uuid4().hex}")
        except Exception as fault:
            raise _failure(fault) from fault
        return partial(self._reply, future, chunk)

    def close(self) -> None:
        """Dask drops the tasks whose futures are gone."""
        with suppress(Exception):
            self._client.unregister_worker_plugin(self._name)

    def _packed(self, item: Any) -> Any:
        try:
            return self._pack(item) if self._pack else item
        except (PatrecError, OSError):
            return Undone

    def _reply(self, future: Any, chunk: Sequence[Any]) -> Reply:
        try:
            reply = future.result()
        except KilledWorker:
            raise WorkerDied from None
        except Exception as fault:
            raise _failure(fault) from fault
        return unpickled(reply, chunk)


class _Shipment(WorkerPlugin):  # type: ignore[misc]
    """Each thread of a worker opens a copy of its own, since a user's detector need not be thread-safe."""

    def __init__(self, payload: bytes) -> None:
        self._payload = payload
        self._copies: dict[int, Work] = {}

    def setup(self, worker: object) -> None:
        progress.silence()
        self._limits = threadpool_limits(1)

    def teardown(self, worker: object) -> None:
        self._limits.restore_original_limits()

    @property
    def work(self) -> Work:
        if (thread := threading.get_ident()) not in self._copies:
            self._copies[thread] = received(self._payload)
        return self._copies[thread]


def _answer(name: str, request: bytes) -> bytes:
    shipment = get_worker().plugins.get(name)
    return answer_pickled(shipment.work, request) if shipment else b""


def _failure(fault: Exception) -> PatrecError:
    hint = "; it needs the same packages as here" if isinstance(fault, ImportError | AttributeError) else ""
    return PatrecError(f"the cluster failed with {type(fault).__name__}: {fault}{hint}")
