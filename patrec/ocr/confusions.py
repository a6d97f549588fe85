"""What an engine did not list: any symbol is possible, and look-alikes are likelier than the rest."""

import json
import string
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from patrec_base import Array

TABLE = Path(__file__).with_name("confusions.json")
"""For each symbol that Tesseract names, the weight that it lends to each symbol. "" is no symbol at all."""
ALIKE = 0.003
"""The weight lent to the other case, to the letter without its accent, and within a group of `_SHAPES`."""

_USUAL = tuple(string.digits + string.ascii_letters + string.punctuation + " ")
_SHAPES = (
    "0OoDQ",
    "1IlJ|!",
    "2Z",
    "5S$",
    "6G",
    "8B",
    "9gq",
    "-–—_−",
    ".,·",
    ":;",
    "'`‘’",
    '"“”',
    "([{",
    ")]}",
    "xX×",
)


def alphabet_for(listed: Iterable[str]) -> tuple[str, ...]:
    """Printable ASCII, the other symbols listed, and last "" for no symbol."""
    return (*_USUAL, *sorted(set(listed).difference(_USUAL, [""])), "")


def spread(choices: Sequence[Mapping[str, float]], alphabet: tuple[str, ...]) -> Array:
    """One row for each set of choices, with a part of each one's probability given to its look-alikes too."""
    columns = {symbol: column for column, symbol in enumerate(alphabet)}
    rows = np.zeros((len(choices), len(alphabet)))
    for row, listed in zip(rows, choices, strict=True):
        for symbol, probability in listed.items():
            for other, likeness in _likeness(symbol).items():
                if other in columns:
                    row[columns[other]] += probability * likeness
    return rows


@lru_cache(maxsize=4096)
def _likeness(symbol: str) -> dict[str, float]:
    plain = unicodedata.normalize("NFKD", symbol)[:1]
    shaped = [other for group in _SHAPES if symbol in tuple(group) for other in group]
    alike = dict.fromkeys([symbol.swapcase(), plain, *shaped], ALIKE)
    return alike | {symbol: 1.0} | _learned().get(symbol, {})


@cache
def _learned() -> dict[str, dict[str, float]]:
    table: dict[str, dict[str, float]] = json.loads(TABLE.read_text("utf-8"))
    return table
