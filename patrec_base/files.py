"""Reading text as people save it, and writing files so that an interruption loses nothing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from charset_normalizer import from_bytes

from patrec_base.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def decode(data: bytes, name: str) -> str:
    """The text in UTF-8, UTF-16 or cp1252 bytes, with `\\n` ending each line. `name` is for the error."""
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0, preemptive_behaviour=False)
    # The library ranks by likeness to prose, which takes UTF-8 "1×2" for cp1252. Our order decides.
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None:
        raise InputError(f"{name} is not text in UTF-8, UTF-16 or cp1252")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: str | os.PathLike[str]) -> str:
    """The text of a file, as `decode` gives it."""
    return decode(Path(path).read_bytes(), os.fspath(path))


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a scratch path to write to, which takes the place of `path` only if the block ends well."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise InputError(f"cannot write {os.fspath(path)}: its folder does not exist")
    scratch = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)
