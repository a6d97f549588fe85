"""Holding BLAS and OpenMP to one thread, as in the workers. On more, they may round differently."""

from typing import Any

from threadpoolctl import ThreadpoolController

from patrec_base.batches.chunks import Work


class OneThread:
    """A context that is cheap enough to enter for each item, so the caller's own code keeps its threads."""

    def __init__(self) -> None:
        libraries = ThreadpoolController().lib_controllers
        self._counts = [(one, one.num_threads) for one in libraries if (one.num_threads or 1) > 1]

    def __enter__(self) -> None:
        for library, _ in self._counts:
            library.set_num_threads(1)

    def __exit__(self, *_: object) -> None:
        for library, count in self._counts:
            library.set_num_threads(count)

    def running(self, work: Work) -> Work:
        def limited(item: Any) -> Any:
            with self:
                return work(item)

        return limited
