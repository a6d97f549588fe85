"""Loading a grammar file in whichever notation its extension names, within the limit on its size."""

import os
import sys
from pathlib import Path

from patrec_base import InputError, decode, limits
from patrec_syntax.grammar import Grammar
from patrec_syntax.notation.tidying import Notation
from patrec_syntax.rules.diagnostics import Place, error, too_large

_NOTATIONS: dict[str, Notation] = {".cfg": "nltk", ".pcfg": "nltk", ".lark": "lark"}
_MOST_BYTES_A_CHARACTER = 4
_PIECE = 1 << 20
_CALLS_A_LEVEL = 10
_MOST_CALLS = 10_000
"""Deeper calls could overflow the stack of the process."""


def notation_of(path: Path) -> Notation:
    return _NOTATIONS.get(path.suffix.lower(), "patrec")


class Loader:
    """Reads the files of one grammar, and counts their characters together."""

    def __init__(self, may_import: bool = True) -> None:
        self.may_import = may_import
        self.being_read: list[str] = []
        """The real paths of the file at hand and of those that wait for it, the outermost first."""
        self._grammars: dict[str, Grammar] = {}
        self._size = 0
        # Groups and imports are walked recursively. At the default `nesting`, Python's own limit suffices.
        if (calls := min(_CALLS_A_LEVEL * limits.nesting, _MOST_CALLS)) > sys.getrecursionlimit():
            sys.setrecursionlimit(calls)

    def load(self, path: Path, imported_at: Place | None = None) -> Grammar:
        key = os.path.realpath(path)
        if key not in self._grammars:
            self.being_read.append(key)
            self._grammars[key] = self._read(self.text(path, imported_at), path)
            self.being_read.pop()
        return self._grammars[key]

    def from_text(self, text: str) -> Grammar:
        if not isinstance(text, str):
            raise InputError(
                f"a grammar's text is a str, not {type(text).__name__}; for a file, use Grammar.load"
            )
        self.count(len(text))
        self.being_read.append("")
        return self._read(text, None)

    def text(self, path: Path, imported_at: Place | None = None) -> str:
        data = bytearray()
        with path.open("rb") as stream:  # Piece by piece, since a pipe or a device may have no end.
            while piece := stream.read(_PIECE):
                data += piece
                if len(data) > _MOST_BYTES_A_CHARACTER * limits.grammar:
                    raise too_large(f"{path} is too long", "grammar", imported_at)
        try:
            text = decode(bytes(data), str(path))
        except InputError as fault:
            raise error("not-text", str(fault), imported_at) from None
        if "\0" in text:
            raise error("not-text", f"{path} is not a text file", imported_at, "a grammar is plain text")
        self.count(len(text), imported_at)
        return text

    def count(self, characters: int, place: Place | None = None) -> None:
        """Raises `GrammarError` once the sum passes the limit."""
        self._size += characters
        if self._size > limits.grammar:
            raise too_large("the grammar is too long, with its imports and ranges", "grammar", place)

    def _read(self, text: str, path: Path | None) -> Grammar:
        """Each reader is imported only when its notation is met."""
        if path and notation_of(path) == "nltk":
            from patrec_syntax.dialects.nltk_reader import read_nltk

            return read_nltk(text, path)
        if path and notation_of(path) == "lark":
            from patrec_syntax.dialects.lark.grammar import LarkGrammar

            return LarkGrammar(text, path, self)
        from patrec_syntax.notation.reader import read

        return read(text, path, self)
