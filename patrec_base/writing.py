"""Writing files so that an interruption loses nothing."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from patrec_base.errors import InputError
from patrec_base.files import PathLike

STANDARD_OUTPUT = Path("/dev/stdout")
"""It stands for that on any system."""

_unfinished: set[Path] = set()


def write_bytes(path: PathLike, data: bytes) -> None:
    """Write a whole file by `replacing` it."""
    with replacing(path) as scratch:
        scratch.write_bytes(data)


def check_writable(path: PathLike) -> None:
    """Raises InputError now if `replacing` would later."""
    _remove(_new_scratch(path))


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Give a scratch path to write to, which takes the place of `path` only if the block ends well.

    A file keeps its permissions, and a link stays a link. A device, a FIFO or a standard stream is written to
    and not replaced. Raises InputError if `path` cannot be written at all.
    """
    scratch = _new_scratch(path)
    try:
        yield scratch
        (_pour if _is_stream(path) else _rename)(scratch, path)
    except OSError as fault:
        if fault.errno and fault.filename in (None, str(scratch)):
            fault.filename, fault.filename2 = os.fspath(path), None
        raise
    finally:
        _remove(scratch)


def remove_unfinished() -> None:
    """For a process that is about to end without unwinding its threads."""
    for scratch in list(_unfinished):
        _remove(scratch)


def descriptor_of(path: PathLike) -> int | None:
    """1 if the file is standard output, and 2 if it is standard error."""
    if Path(path) == STANDARD_OUTPUT:
        return 1
    for descriptor in (1, 2):
        with suppress(OSError):
            # On Windows, all pipes and devices have the number 0.
            if (status := Path(path).stat()).st_ino and os.path.samestat(status, os.fstat(descriptor)):
                return descriptor
    return None


def _is_stream(path: PathLike) -> bool:
    return bool(descriptor_of(path)) or (Path(path).exists() and not Path(path).is_file())


def _new_scratch(path: PathLike) -> Path:
    """An empty file, beside the one that it will replace. It is private until it gets that one's mode."""
    from tempfile import gettempdir

    try:
        with suppress(FileNotFoundError):
            if stat.S_ISDIR(Path(path).stat().st_mode):
                raise OSError(errno.EISDIR, "it is a folder")
            if not (descriptor_of(path) or os.access(path, os.W_OK)):
                raise OSError(errno.EACCES, "it is read-only")
        folder = Path(gettempdir()) if _is_stream(path) else Path(os.path.realpath(path)).parent
        _unfinished.add(scratch := folder / f".patrec-{os.urandom(8).hex()}.part")
        scratch.touch(0o600 if Path(path).exists() else 0o666, exist_ok=False)
    except OSError as fault:
        reason = "its folder does not exist" if isinstance(fault, FileNotFoundError) else fault.strerror
        raise InputError(f"cannot write {os.fspath(path)}: {str(reason).lower()}") from fault
    return scratch


def _remove(scratch: Path) -> None:
    with suppress(OSError):
        scratch.unlink()
    _unfinished.discard(scratch)


def _rename(scratch: Path, path: PathLike) -> None:
    target = Path(path).resolve()
    with scratch.open("r+b") as written:  # Not "ab", which would make an empty one if it had been removed.
        os.fsync(written.fileno())  # Or a power cut could leave the new name on no content.
    with suppress(OSError):  # There may be no earlier file, or no such thing as a mode on its file system.
        earlier = target.stat()
        scratch.chmod(stat.S_IMODE(earlier.st_mode))
        if hasattr(os, "chown"):
            os.chown(scratch, -1, earlier.st_gid)
            os.chown(scratch, earlier.st_uid, -1)
    try:
        scratch.replace(target)
    except OSError as fault:
        if fault.errno != errno.EBUSY:  # A file that is mounted by itself, as in a container.
            raise
        _pour(scratch, target)


def _pour(scratch: Path, path: PathLike) -> None:
    """Opening a standard stream anew would cut off what a `>>` had kept."""
    descriptor = descriptor_of(path)
    with open(descriptor or path, "wb", closefd=descriptor is None) as stream:
        stream.write(scratch.read_bytes())
