"""A model's grammars: each read from its text on first use."""

from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256

from patrec_base import InputError
from patrec_syntax import Grammar


class StoredGrammars(Mapping[str, Grammar]):
    """Grammars by the name of their class. One that is given as text is read when it is first asked for."""

    def __init__(self, grammars: Mapping[str, Grammar | str]) -> None:
        self._given: dict[str, Grammar | str] = dict(
            grammars._given if isinstance(grammars, StoredGrammars) else grammars
        )
        self._read: dict[str, Grammar] = {}
        self._written: dict[str, str] = {}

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
        if isinstance(given := self._given[name], str):
            return given
        if name not in self._written:
            self._written[name] = given.to_text()
        return self._written[name]

    def texts(self) -> dict[str, str]:
        return {name: self.text(name) for name in self._given}

    def digests(self) -> list[str]:
        return [digest(self.text(name)) for name in self._given]

    def unedited(self, learned: Sequence[str]) -> dict[str, int]:
        """The place of each class's digest among those that a model's arrays were derived from, if it is."""
        places = {one: place for place, one in enumerate(learned)}
        own = zip(self._given, self.digests(), strict=True) if learned else ()
        return {name: places[one] for name, one in own if one in places}

    def check_kind(self, kind: str) -> None:
        """Raises InputError if one that was not stored is of another kind."""
        for name, given in self._given.items():
            if not isinstance(given, str) and given.kind != kind:
                hint = f"has no `%kind {kind}`" if given.kind == "string" else f"is of {given.kind}s"
                raise InputError(f"the classes are of {kind}s, but the grammar for `{name}` {hint}")


def stored_grammar(text: str) -> Grammar:
    """A model file stands alone, so its grammars may import no others."""
    return Grammar.from_text(text, imports=False)


def digest(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()
