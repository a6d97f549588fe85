"""What an engine did not list: any symbol is possible, and look-alikes are likelier than the rest."""

import string
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np

from patrec_base import Array

ALIKE = 0.01
"""How likely a look-alike is, against the symbol that the engine named."""
SAME_SHAPE = 0.1

_USUAL = tuple(string.digits + string.ascii_letters + string.punctuation + " ")
# In common print, the symbols of one group differ only in size or place, or in a detail.
_SAME_SHAPES = "0Oo°Ø 1Il|! Cc¢€ Ss$§5 Uu Vv Ww Xx× Yy¥ Zz Pp Kk Jj Ii -–—_~− .,· :; '`‘’ \"“”".split()  # noqa: SIM905
_LOOK_ALIKES = (  # noqa: SIM905
    "0ODQ@ 0UC 1Ii]l[Jj 1ITtL/\\ 17 2Zz 7Z? 7T/ 3B8& 38 35S 8S 4A 6Gb 6G&é 5Ss6 9gq 9Q 9S CG( CO EF£ EB FP PR RK "
    "HMN HK MW NW UV UJ VY VW XK ({[ )}] J) ce eo ao nh nm uv rn ft vy"
).split()


def alphabet_for(listed: Iterable[str]) -> tuple[str, ...]:
    """Printable ASCII, the other symbols listed, and last "" for no symbol."""
    return (*_USUAL, *sorted(set(listed).difference(_USUAL, [""])), "")


def spread(choices: Sequence[Mapping[str, float]], alphabet: tuple[str, ...]) -> Array:
    """One row for each set of choices, with a part of each one's probability given to its look-alikes too."""
    columns = {symbol: column for column, symbol in enumerate(alphabet)}
    rows = np.zeros((len(choices), len(alphabet)))
    for row, listed in zip(rows, choices, strict=True):
        for symbol, probability in listed.items():
            row[columns[symbol]] += probability
            for other, likeness in _likeness(symbol).items():
                if other in columns:
                    row[columns[other]] += probability * likeness
    return rows


@lru_cache(maxsize=4096)
def _likeness(symbol: str) -> dict[str, float]:
    if len(symbol) != 1:
        return {}
    likeness = {symbol.swapcase(): ALIKE}
    for groups, share in ((_LOOK_ALIKES, ALIKE), (_SAME_SHAPES, SAME_SHAPE)):
        likeness |= {other: share for group in groups if symbol in group for other in group}
    likeness[unicodedata.normalize("NFKD", symbol)[0]] = SAME_SHAPE  # Without its accent, or in plain width.
    likeness.pop(symbol, None)
    return likeness
