"""Names of files as systems spell them. macOS stores `é` decomposed, and people type it composed."""

import os
from pathlib import Path
from unicodedata import normalize

from patrec_base import decode


def as_text(name: str) -> str:
    """The text that a file's name stands for, also where an old archive left it in cp1252."""
    return name if name.isprintable() else decode(os.fsencode(name), f"the name {name!r}")


def as_on_disk(path: Path) -> Path:
    """A path that a table gives, with each part composed or decomposed as the file's own name is."""
    if str(path).isascii() or os.path.exists(path):  # noqa: PTH110, since this one never raises
        return path
    found = Path()
    for part in path.parts:
        spellings = (found / name for name in (part, normalize("NFC", part), normalize("NFD", part)))
        found = next(filter(os.path.exists, spellings), found / part)
    return found
