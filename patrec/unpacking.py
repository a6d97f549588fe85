"""Reading zip files of arrays, which models and `.npz` data are, with no pickle and in bounded memory."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import numpy as np

from patrec_base import Array, InputError, PatrecError, limits, past_limit

ODD_VALUE = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
"""What comes of using a stored value that is missing, or of another type than was written."""

_DAMAGE = (BadZipFile, EOFError, MemoryError, OSError, RuntimeError, SyntaxError, TokenError, zlib.error)


def check_memory(needed: int, path: str | os.PathLike[str]) -> None:
    """Raises LimitError if a file would need too many bytes."""
    if needed > limits.unpacked:
        raise past_limit(f"{os.fspath(path)} would take too much memory once it is unpacked", "unpacked")


@contextmanager
def open_zip(path: str | os.PathLike[str], what: str) -> Iterator[ZipFile]:
    """Damage that the block meets becomes an InputError, which says that the file is not `what`."""
    with Path(path).open("rb") as file:
        try:
            with ZipFile(file) as zipped:
                if len(set(zipped.namelist())) < len(zipped.namelist()):
                    raise ValueError("it has two members of one name")
                # The library puts no bound on what the other methods unpack to.
                if any(one.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for one in zipped.infolist()):
                    raise ValueError("it is compressed by another method than deflate")
                yield zipped
        except PatrecError:
            raise
        except _DAMAGE + ODD_VALUE as error:
            raise InputError(f"{os.fspath(path)} is not {what}, or is damaged: {error}") from error


def read_bytes(zipped: ZipFile, name: str) -> bytes:
    """Unlike `ZipFile.read`, it never unpacks more than the size that the member declares."""
    with zipped.open(name) as member:
        return member.read(zipped.getinfo(name).file_size)


def read_array(zipped: ZipFile, name: str) -> Array:
    """Raises ValueError unless the member is one array of plain values, and nothing more."""
    with zipped.open(name) as member:
        # Later versions are for records, and let the header be of any length.
        if np.lib.format.read_magic(member) != (1, 0):
            raise ValueError(f"{name} is not a plain array")
        member.seek(0)
        array: Array = np.lib.format.read_array(member, allow_pickle=False)
        if member.read(1) or not array.itemsize:
            raise ValueError(f"{name} is not of the size that its header gives")
    return array
