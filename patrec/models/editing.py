"""A model's grammars in a folder, one file a class, while people edit them."""

import os
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from unicodedata import is_normalized, normalize
from urllib.parse import unquote

from patrec.models.grammars import StoredGrammars, digest
from patrec_base import InputError, read_text, replacing
from patrec_syntax import Grammar

_SUFFIX = ".grammar"
_UNSAFE = set('%<>:"/\\|?*')
_HIDDEN_OR_DEVICE = re.compile(r"(?i)\.|(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]|conin\$|conout\$) *(\.|$)")
_LONGEST_STEM = 160
"""In bytes. Systems allow 255, and a scratch file's name is longer."""


def export_grammars(grammars: Mapping[str, Grammar], folder: str | os.PathLike[str]) -> list[Path]:
    """Write one file a class. Raises InputError, and writes nothing, rather than overwrite an edited file."""
    texts = StoredGrammars(grammars).texts()
    paths = {name: Path(folder) / f"{stem}{_SUFFIX}" for name, stem in _stems(list(texts)).items()}
    for name, path in paths.items():
        if path.exists() and read_text(path) != texts[name]:
            raise InputError(f"{path} exists and differs from the model's grammar; export to another folder")
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, path in paths.items():
        with replacing(path) as scratch:
            scratch.write_bytes(texts[name].encode(errors="backslashreplace"))
    return list(paths.values())


def edited_grammars(grammars: Mapping[str, Grammar], folder: str | os.PathLike[str]) -> dict[str, Grammar]:
    """The grammars in a folder that are new, or are not as `export_grammars` wrote them."""
    texts = StoredGrammars(grammars).texts()
    names = {stem: name for name, stem in _stems(list(texts)).items()}
    found: dict[str, Path] = {}
    for path in sorted(Path(folder).iterdir()):
        if path.suffix.lower() == _SUFFIX and not path.name.startswith("."):
            stem = normalize("NFC", path.stem)  # macOS stores names decomposed.
            if (first := found.setdefault(names.get(stem, unquote(stem)), path)) != path:
                raise InputError(f"{first} and {path} are grammars of one class; remove one")
    if not found:
        raise InputError(f"{os.fspath(folder)} holds no {_SUFFIX} file")
    return {name: Grammar.load(path) for name, path in found.items() if read_text(path) != texts.get(name)}


def _stems(classes: list[str]) -> dict[str, str]:
    """Names for files that every system takes and tells apart.

    >>> list(_stems(["a", "A", "B", "1/2", ".", "CON"]).values())
    ['a', '%41', 'B', '1%2F2', '%2E', '%43ON']
    """
    alike = Counter(name.casefold() for name in classes)
    return {name: _stem(name, clashes=alike[name.casefold()] > 1) for name in classes}


def _stem(name: str, clashes: bool) -> str:
    """Percent-encode what a name cannot hold, or a system may respell. A long name ends in its digest."""
    is_composed = is_normalized("NFC", name)

    def spelled(place: int, character: str) -> str:
        is_safe = (
            character.isprintable() and character not in _UNSAFE and (is_composed or character.isascii())
        )
        is_marked = (clashes and character != character.casefold()) or (
            not place and _HIDDEN_OR_DEVICE.match(name)
        )
        if is_safe and not is_marked:
            return character
        return "".join(f"%{byte:02X}" for byte in character.encode(errors="surrogatepass"))

    stem = "".join(spelled(*one) for one in enumerate(name))
    if 0 < len(stem.encode()) <= _LONGEST_STEM and is_normalized("NFC", stem):
        return stem
    return f"{normalize('NFC', stem)[:30]}%-{digest(name)[:16]}"
