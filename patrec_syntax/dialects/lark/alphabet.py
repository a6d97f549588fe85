"""A finite alphabet for regexes that range over all of Unicode, in classes that no regex tells apart."""

import sys
from collections.abc import Iterable
from functools import cache

import numpy as np

from patrec_syntax.dialects.lark.program import Characters
from patrec_syntax.notation.regex import PRINTABLE_ASCII

USUAL = frozenset([*PRINTABLE_ASCII, "\t", "\n"])


class Alphabet:
    """The usual characters, what the regexes write out, and `extra`.

    A range of more than `widest` characters gives only its two ends. A set of classes is an integer's bits.
    """

    def __init__(self, sets: Iterable[Characters], extra: Iterable[str], widest: int) -> None:
        distinct = dict.fromkeys(sets)
        characters = {*USUAL, *extra}
        for low, high in {span for allowed in distinct for span in allowed.named}:
            characters.update(map(chr, range(low, high + 1) if high - low < widest else (low, high)))
        text = "".join(characters)
        for allowed in distinct:
            if not allowed.pattern.search(text) and (example := allowed.pattern.search(_all_of_unicode())):
                text += example[0]
        classes = [set(text)]
        for allowed in distinct:
            members = set(allowed.pattern.findall(text))
            classes = [part for whole in classes for part in (whole & members, whole - members) if part]
        self.classes = sorted(map(sorted, classes))
        self._bits = {
            allowed: sum(
                1 << index for index, part in enumerate(self.classes) if allowed.pattern.match(part[0])
            )
            for allowed in distinct
        }

    def bits(self, allowed: Characters) -> int:
        return self._bits[allowed]

    def characters(self, bits: int) -> tuple[str, ...]:
        return tuple(sorted(character for index in indices(bits) for character in self.classes[index]))


def indices(bits: int) -> list[int]:
    return [index for index in range(bits.bit_length()) if bits >> index & 1]


@cache
def _all_of_unicode() -> str:
    """Without surrogates, which no file can hold."""
    points = np.r_[:0xD800, 0xE000 : sys.maxunicode + 1]
    return str(points.astype("<u4").tobytes(), "utf-32-le")
