"""Reading text as people save it."""

import os
from pathlib import Path

from charset_normalizer import from_bytes

from patrec_base.errors import InputError

PathLike = str | os.PathLike[str]

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def decode(data: bytes, name: str) -> str:
    """The text in UTF-8, UTF-16 or cp1252 bytes, with `\\n` ending each line. `name` is for the error."""
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0, preemptive_behaviour=False)
    # The library ranks by likeness to prose, which takes UTF-8 "1×2" for cp1252. Our order decides.
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None:
        raise InputError(f"{name} is not text in UTF-8, UTF-16 or cp1252")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: PathLike) -> str:
    """The text of a file, as `decode` gives it."""
    return decode(Path(path).read_bytes(), os.fspath(path))
