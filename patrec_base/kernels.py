"""Inner loops that run as plain Python while the work is small, and through Numba once it is not.

A kernel is a plain function of numbers, arrays and NamedTuples of them. It only indexes its arrays and
takes their `len`: the caller allocates. Uncompiled, it sees each array as a `memoryview`, whose items are
Python numbers, which are faster than NumPy's scalars. Python's integers never overflow and Numba's do,
so keep every product under 2**63.

The cache notices an edit of a kernel, of the NamedTuples that it is given, and of the helpers, NamedTuples
and constants that it uses by a bare name.
"""

import gc
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])

# A kernel is compiled once running it in Python has cost about as much as loading it from Numba's cache,
# and all kernels together as much as starting Numba.
_SECONDS_TO_START_NUMBA = 0.5
_SECONDS_TO_LOAD_KERNEL = 0.03
_SECONDS_PER_STEP = 5e-7

_mode = os.environ.get("PATREC_KERNELS", "auto")
_unregistered: list[Callable[..., Any]] = []


def helper(function: Function) -> Function:
    """Mark a function that kernels call. It stays a plain function."""
    _unregistered.append(function)
    return function


@contextmanager
def kernel_mode(mode: Literal["auto", "python", "compiled"]) -> Iterator[None]:
    """Force all kernels to run one way. The environment variable `PATREC_KERNELS` sets the default."""
    global _mode
    before, _mode = _mode, mode
    try:
        yield
    finally:
        _mode = before


@contextmanager
def collector_paused() -> Iterator[None]:
    """While many objects are built that all stay alive, looking for garbage only doubles the time."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


class Kernel(Generic[Result]):
    """A function that is compiled when that pays. Use it as a decorator, or pass options for `numba.njit`."""

    _seconds_of_all = 0.0

    def __init__(self, function: Callable[..., Result], **options: Any) -> None:
        self._function = function
        self._options = options
        self._compiled: Callable[..., Result] | None = None
        self._seconds_in_python = 0.0
        self.__doc__ = function.__doc__

    def __call__(self, *arguments: Any, work: float) -> Result:
        """Run the kernel. `work` estimates how many times its innermost loop will turn."""
        if self.compiles(work):
            return (self._compiled or self._compile())(*arguments)
        started = time.thread_time()
        result = self._function(*map(_as_views, arguments))
        seconds = time.thread_time() - started
        self._seconds_in_python += seconds
        Kernel._seconds_of_all += seconds
        return result

    def compiles(self, work: float) -> bool:
        """Whether a call with this much work would run compiled."""
        if _mode in ("python", "compiled"):
            return _mode == "compiled"
        expected = work * _SECONDS_PER_STEP
        return self._compiled is not None or (
            self._seconds_in_python + expected > _SECONDS_TO_LOAD_KERNEL
            and ("numba" in sys.modules or Kernel._seconds_of_all + expected > _SECONDS_TO_START_NUMBA)
        )

    def _compile(self) -> Callable[..., Result]:
        from patrec_base.compiling import compiled

        self._compiled = compiled(self._function, _unregistered, self._options)
        return self._compiled


def _as_views(argument: Any) -> Any:
    if isinstance(argument, np.ndarray):
        return argument.data
    if isinstance(argument, tuple):
        return tuple.__new__(type(argument), map(_as_views, argument))
    return argument
