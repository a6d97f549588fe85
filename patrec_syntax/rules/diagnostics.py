"""Located messages about a grammar, in the manner of rustc."""

import unicodedata
from bisect import bisect
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from patrec_base import InputError, LimitError, past_limit

MOST_SHOWN = 20
"""Findings in the message of one error."""

_EXCERPT_WIDTH = 100
_NEIGHBOURS = 1_000


@dataclass(frozen=True, slots=True)
class Place:
    """A stretch of one line of a file. Lines and columns count from 1."""

    file: str
    line: int
    column: int
    length: int = 1
    source: str = field(default="", repr=False, compare=False)
    """The whole line."""

    @classmethod
    def in_text(cls, file: str, text: str, offset: int, length: int = 1) -> "Place":
        """The place that starts at a character offset into `text`."""
        start = text.rfind("\n", 0, offset) + 1
        source = text[start:].partition("\n")[0]
        return cls(file, text.count("\n", 0, offset) + 1, offset - start + 1, length, source)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"

    def excerpt(self) -> tuple[str, str]:
        """The line, cut down if it is long, and carets to print under it."""
        line, at = self.source[: self.column + _EXCERPT_WIDTH], self.column - 1
        if at > _EXCERPT_WIDTH:
            line, at = "…" + line[at - _EXCERPT_WIDTH // 2 :], _EXCERPT_WIDTH // 2 + 1
        if len(line) > at + _EXCERPT_WIDTH:
            line = line[: at + _EXCERPT_WIDTH] + "…"
        line = "".join(character if character.isprintable() else " " for character in line)
        return line, " " * display_width(line[:at]) + "^" * max(1, display_width(line[at : at + self.length]))


def display_width(text: str) -> int:
    """How many columns of a terminal the text takes."""
    return sum(
        0 if unicodedata.combining(character) else 1 + (unicodedata.east_asian_width(character) in "WF")
        for character in text
    )


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One finding. Its `code` is stable, so programs can rely on it."""

    code: str
    message: str
    place: Place | None = None
    hint: str | None = None
    severity: Literal["error", "warning", "note"] = "error"

    def __str__(self) -> str:
        lines = [f"{self.severity}[{self.code}]: {self.message}"]
        margin = " " * len(str(self.place.line)) if self.place else ""
        if self.place:
            source, carets = self.place.excerpt()
            lines += [f"{margin}--> {self.place}", f"{self.place.line} | {source}", f"{margin} | {carets}"]
        if self.hint:
            lines.append(f"{margin} = help: {self.hint}".replace("\n", f"\n{margin}   "))
        return "\n".join(lines)


class GrammarError(InputError):
    """A grammar cannot be loaded, or cannot do what was asked of it. `diagnostics` has every finding."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics
        place = diagnostics[0].place
        self.file = place.file if place else None
        self.line = place.line if place else None
        self.column = place.column if place else None

    def __str__(self) -> str:
        rest = len(self.diagnostics) - MOST_SHOWN
        return "\n\n".join([*map(str, self.diagnostics[:MOST_SHOWN]), *[f"and {rest:,} more"] * (rest > 0)])


class GrammarTooLarge(GrammarError, LimitError):
    """A grammar passes one of the limits."""


def error(code: str, message: str, place: Place | None = None, hint: str | None = None) -> GrammarError:
    """The error for one finding."""
    return GrammarError(Diagnostic(code, message, place, hint))


def too_large(what: str, limit: str, place: Place | None, hint: str | None = None) -> GrammarError:
    """The error for a grammar that passes the limit with this name."""
    return GrammarTooLarge(Diagnostic("too-large", str(past_limit(what, limit)), place, hint))


def did_you_mean(word: str, known: Iterable[str]) -> str | None:
    """A hint that names the known word most like `word`, if any is close."""
    from difflib import get_close_matches

    folded, word = {name.casefold(): name for name in known}, word.casefold()[:_EXCERPT_WIDTH]
    # Comparing is slow, so among very many words only the neighbours in alphabetical order are tried.
    names = sorted(folded)
    at = bisect(names, word)
    close = get_close_matches(word, names[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS], n=1)
    return f"did you mean `{folded[close[0]]}`?" if close else None
