"""Text that Unicode calls the same, such as an é of one code point or two, is the same to a grammar."""

from collections.abc import Iterator
from typing import Literal, NamedTuple
from unicodedata import combining, is_normalized, normalize

import numpy as np

from patrec_base import Array

FORMS: tuple[Literal["NFC", "NFD"], ...] = "NFC", "NFD"


class Respelled(NamedTuple):
    text: str
    spans: Array
    """For each of its characters, where that lay in the original."""

    def in_original(self, spans: Array) -> Array:
        return np.array([self.spans[spans[:, 0], 0], self.spans[spans[:, 1] - 1, 1]]).T


def as_typed(text: str) -> str:
    """Decomposed text is composed. Normalising any other would merge distinct characters, such as kanji."""
    return normalize("NFC", text) if is_normalized("NFD", text) else text


def respelled(text: str, known: frozenset[str]) -> Respelled | None:
    """The text with each letter composed or decomposed, where only that makes it of `known` characters.

    None if that changes nothing.

    >>> respelled("e\\u0301a", frozenset("éa")).spans.tolist()
    [[0, 2], [2, 3]]
    """
    if text.isascii() or known.issuperset("".join(text.split())):
        return None
    if all(normalize(form, text) == text for form in FORMS):
        return None
    parts, spans = [], list[tuple[int, int]]()
    for start, end in _letters(text):
        forms = (letter := text[start:end]), *(normalize(form, letter) for form in FORMS)
        parts.append(spelled := next(filter(known.issuperset, forms), letter))
        spans += (
            [(at, at + 1) for at in range(start, end)] if spelled == letter else [(start, end)] * len(spelled)
        )
    changed = "".join(parts)
    return None if changed == text else Respelled(changed, np.array(spans))


def _letters(text: str) -> Iterator[tuple[int, int]]:
    """The stretches that normalise on their own: a character with its marks, or the jamo of a syllable."""
    start = 0
    for at, character in enumerate(text):
        if at and (character.isascii() or not (combining(character) or _joins(text[start:at], character))):
            yield start, at
            start = at
    yield start, len(text)


def _joins(letter: str, character: str) -> bool:
    return normalize("NFC", letter + character) != normalize("NFC", letter) + normalize("NFC", character)
