"""Compiling a kernel with Numba, through a cache that can only save time and never do harm.

Numba's own cache ends in a traceback if no folder can be written or a file is damaged. It misses an edited
helper or NamedTuple in another file, and two first runs at once can leave its index pointing at each other's
code. Here each entry is one file, with a checksum of its content and of what it was compiled from.
"""

import os
import pickle
import stat
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from inspect import isfunction
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from patrec_base.errors import FAULTS
from patrec_base.writing import write_bytes

Function = Callable[..., Any]

_DIGEST_BYTES = sha256().digest_size

_lock = threading.Lock()


def compiled(function: Function, new_helpers: list[Function], options: dict[str, Any]) -> Function:
    """Takes the helpers out of the list. Machine code is made, or loaded, at the first call."""
    with _lock:
        # Without `_nrt=False`, counting references to the arrays makes each call to a helper far slower.
        while new_helpers:
            register_jitable(_nrt=False, forceinline=True)(new_helpers.pop())
        dispatcher = numba.njit(nogil=True, _nrt=False, **options)(function)
        with suppress(OSError, RuntimeError):  # With no folder at all, each process compiles for itself.
            _enable_caching(dispatcher)
            with suppress(AttributeError):  # Should Numba change these private names, its own files serve.
                cache = dispatcher._cache
                cache._cache_file = _Entries(Path(cache.cache_path), function, cache._cache_file._dump)
    return dispatcher  # type: ignore[no-any-return]


class _Entries:
    """In place of Numba's `IndexDataCacheFile`. A key holds the types of the arguments and the processor."""

    def __init__(self, folder: Path, function: Function, dump: Callable[[object], bytes]) -> None:
        self._folder, self._name = folder, f"{function.__module__.rpartition('.')[2]}.{function.__name__}"
        self._origin = numba.__version__.encode() + _fingerprint(function)
        self._dump = dump

    def load(self, key: object) -> Any:
        try:
            content = self._path(key).read_bytes()
        except OSError:
            return None
        digest, entry = content[:_DIGEST_BYTES], content[_DIGEST_BYTES:]
        return pickle.loads(entry) if digest == self._digest(key, entry) else None

    def save(self, key: object, code: object) -> None:
        entry = self._dump(code)
        with suppress(*FAULTS):
            write_bytes(self._path(key), self._digest(key, entry) + entry)

    def _digest(self, key: object, entry: bytes) -> bytes:
        return sha256(self._origin + repr(_essence(key)).encode() + entry).digest()

    def _path(self, key: object) -> Path:
        variant = repr((key, sys.implementation.cache_tag, numba.config.BOUNDSCHECK))
        return self._folder / f"{self._name}.{sha256(variant.encode()).hexdigest()[:20]}.nbc"


def _fingerprint(kernel: Function) -> bytes:
    """Of a kernel and the helpers that it reaches: their files, and their code and constants as loaded."""
    functions, digest = [kernel], sha256()
    for function in functions:
        code = function.__code__
        named = [function.__globals__.get(name) for name in code.co_names]
        functions += [one for one in named if isfunction(one) and one not in functions]
        constants = repr(_essence((*code.co_consts, *named)))
        digest.update(Path(code.co_filename).read_bytes() + code.co_code + constants.encode())
    return digest.digest()


def _essence(value: Any) -> object:
    """What machine code depends on in a constant or a type. Numba's names for types leave out the fields."""
    if isinstance(value, tuple | numba.types.BaseTuple):
        return _essence(getattr(value, "instance_class", type(value))), [_essence(item) for item in value]
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype, value.tolist()
    if isinstance(value, type):
        return value.__module__, getattr(value, "_fields", None)
    return value if isinstance(value, int | float) else None


def _enable_caching(dispatcher: Any) -> None:
    """In `NUMBA_CACHE_DIR`, beside the source or in the home folder, and failing those in a temporary one."""
    try:
        dispatcher.enable_caching()
    except RuntimeError:
        if os.name != "posix":
            raise
        chosen, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_private_folder())
        try:
            dispatcher.enable_caching()
        finally:
            numba.config.CACHE_DIR = chosen


def _private_folder() -> Path:
    """The cache holds machine code, so no other user may be able to write there."""
    folder = Path(tempfile.gettempdir()) / f"patrec-kernels-{os.getuid()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise PermissionError(f"{folder} is not private")
    return folder
