"""A model's grammars: read from their text on first use, and kept in a folder while people edit them."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from pathlib import Path
from unicodedata import normalize
from urllib.parse import unquote

from patrec_base import InputError, read_text, replacing
from patrec_syntax import Grammar

_SUFFIX = ".grammar"
_UNSAFE = set('%<>:"/\\|?*')


class StoredGrammars(Mapping[str, Grammar]):
    """Grammars by the name of their class. One that is given as text is read when it is first asked for."""

    def __init__(self, grammars: Mapping[str, Grammar | str]) -> None:
        self._given: dict[str, Grammar | str] = dict(
            grammars._given if isinstance(grammars, StoredGrammars) else grammars
        )
        self._read: dict[str, Grammar] = {}

    def __getitem__(self, name: str) -> Grammar:
        if not isinstance(given := self._given[name], str):
            return given
        if name not in self._read:
            self._read[name] = stored_grammar(given)
            self._read[name].name = name
        return self._read[name]

    def __contains__(self, name: object) -> bool:
        return name in self._given

    def __iter__(self) -> Iterator[str]:
        return iter(self._given)

    def __len__(self) -> int:
        return len(self._given)

    def __or__(self, others: Mapping[str, Grammar]) -> "StoredGrammars":
        return StoredGrammars(self._given | dict(others))

    def shares(self, name: str, other: "StoredGrammars") -> bool:
        """Whether both hold the very same grammar for a class, found out without reading it."""
        return name in other and self._given[name] is other._given[name]

    def text(self, name: str) -> str:
        return given if isinstance(given := self._given[name], str) else given.to_text()

    def texts(self) -> dict[str, str]:
        return {name: self.text(name) for name in self._given}


def stored_grammar(text: str) -> Grammar:
    """A model file stands alone, so its grammars may import no others."""
    return Grammar.from_text(text)


def digests(texts: Iterable[str]) -> list[str]:
    """They tell whether a grammar is still the one that a model's arrays were derived from."""
    return [sha256(text.encode(errors="surrogatepass")).hexdigest() for text in texts]


def export_grammars(grammars: Mapping[str, Grammar], folder: str | os.PathLike[str]) -> list[Path]:
    """Write one file a class. Raises InputError, and writes nothing, rather than overwrite an edited file."""
    texts = StoredGrammars(grammars).texts()
    paths = {name: Path(folder) / file for name, file in _file_names(list(texts)).items()}
    for name, path in paths.items():
        if path.exists() and read_text(path) != texts[name]:
            raise InputError(f"{path} exists and differs from the model's grammar; export to another folder")
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, path in paths.items():
        with replacing(path) as scratch:
            scratch.write_bytes(texts[name].encode())
    return list(paths.values())


def edited_grammars(grammars: Mapping[str, Grammar], folder: str | os.PathLike[str]) -> dict[str, Grammar]:
    """The grammars in a folder that are new, or are not as `export_grammars` wrote them."""
    texts = StoredGrammars(grammars).texts()
    # macOS stores names decomposed.
    names = {normalize("NFC", name): name for name in texts}
    files = [
        path
        for path in sorted(Path(folder).iterdir())
        if path.suffix.lower() == _SUFFIX and path.name[0] != "."
    ]
    if not files:
        raise InputError(f"{os.fspath(folder)} holds no {_SUFFIX} file")
    classes = [normalize("NFC", unquote(path.stem)) for path in files]
    found = {names.get(name, name): path for name, path in zip(classes, files, strict=True)}
    return {name: Grammar.load(path) for name, path in found.items() if read_text(path) != texts.get(name)}


def _file_names(classes: list[str]) -> dict[str, str]:
    """Percent-encode what a file's name cannot hold, and capitals where only case tells two classes apart.

    >>> list(_file_names(["a", "A", "B", "1/2", "."]).values())
    ['a.grammar', '%41.grammar', 'B.grammar', '1%2F2.grammar', '%2E.grammar']
    """
    alike = Counter(name.casefold() for name in classes)

    def spelled(character: str, name: str) -> str:
        clashes = character.isupper() and alike[name.casefold()] > 1
        hides = character == name[0] == "."
        if character in _UNSAFE or not character.isprintable() or clashes or hides:
            return "".join(f"%{byte:02X}" for byte in character.encode())
        return character

    return {name: "".join(spelled(character, name) for character in name) + _SUFFIX for name in classes}
