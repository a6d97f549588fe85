"""Reading text as people save it, in folders as systems leave them."""

import math
import os
from pathlib import Path

from charset_normalizer import from_bytes

from patrec_base.errors import InputError

PathLike = str | os.PathLike[str]

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_OF_WINDOWS = "thumbs.db", "desktop.ini", "$recycle.bin", "system volume information"
_OF_THE_SYSTEM = {*_OF_WINDOWS, "__macosx", "icon\r", "@eadir"}


def decode(data: bytes, name: str) -> str:
    """The text in UTF-8, UTF-16 or cp1252 bytes, with `\\n` ending each line. `name` is for the error."""
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    # The library ranks by likeness to prose, which takes UTF-8 "1×2" for cp1252. Our order decides.
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    # Odd characters alone do not make a file binary, so the library's threshold applies only beside a NUL.
    if match is None or (match.chaos >= 1 and "\0" in str(match)):
        raise InputError(f"{name} is not text in UTF-8, UTF-16 or cp1252")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: PathLike) -> str:
    """The text of a file, as `decode` gives it."""
    return decode(Path(path).read_bytes(), os.fspath(path))


def listing(folder: Path) -> list[Path]:
    """What the user put in a folder, in order: nothing that is hidden, or that a system keeps there."""
    names = sorted(child.name for child in folder.iterdir())
    return [folder / name for name in names if name[0] != "." and name.lower() not in _OF_THE_SYSTEM]
