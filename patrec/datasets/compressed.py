"""The text of a table, which may be compressed with gzip."""

import gzip
import zlib
from pathlib import Path

from patrec.datasets.examples import EXAMPLE_BYTES
from patrec.unpacking import check_memory
from patrec_base import InputError, decode, read_text

_COPIES = 8
"""While it is decoded and cut into lines, text takes up to so many times its own size."""
_BLOCK = 2**22


def read_table_text(path: Path) -> str:
    """Raises LimitError as soon as the rows of a `.gz` file would take too much memory."""
    if path.suffix.lower() != ".gz":
        return read_text(path)
    blocks, needed = [], 0
    try:
        with gzip.open(path) as file:
            while block := file.read(_BLOCK):
                needed += _COPIES * len(block) + EXAMPLE_BYTES * max(block.count(b"\n"), block.count(b"\r"))
                check_memory(needed, path)
                blocks.append(block)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a whole gzip file: {error}") from error
    return decode(b"".join(blocks), str(path))
