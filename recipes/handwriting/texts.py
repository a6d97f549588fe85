"""What the lines say. They only look like sums, so that the detector learns shapes and not syntax."""

from collections.abc import Sequence
from string import ascii_lowercase, ascii_uppercase, digits
from typing import SupportsIndex, TypeVar

from numpy.random import Generator

Item = TypeVar("Item")

ALPHABET = digits + "+-×÷/=().,:"
SCRIBBLE = "§"
# Among digits, letters such as l, O and S are digits to any reader, so only these count as foreign there.
_FOREIGN = "adefhkmnpruvwyAEFHKLMNPRUVWY%&?#$<>@√€²²³" + 6 * SCRIBBLE


def pick(items: Sequence[Item], rng: Generator) -> Item:
    return items[int(rng.integers(len(items)))]


def random_text(rng: Generator) -> str:
    """Mostly arithmetic, then numbers, dates and times, any symbols at all, and words."""
    makers = 11 * [_sum] + 3 * [_number] + [_round_number] + 2 * [_fields] + 2 * [_jumble] + [_word]
    text = pick(makers, rng)(rng)
    if rng.random() < 0.12:
        place = rng.integers(len(text) + 1)
        return text[:place] + pick(_FOREIGN, rng) + text[place:]
    return text


def _digits(count: SupportsIndex, rng: Generator) -> str:
    return "".join(pick(digits + "11", rng) for _ in range(count))


def _round_number(rng: Generator) -> str:
    return (
        _digits(rng.integers(1, 3), rng) + pick(["", "", "", ".", ","], rng) + "0" * int(rng.integers(2, 5))
    )


def _number(rng: Generator) -> str:
    whole = _digits(pick([1, 1, 1, 2, 2, 3, 4], rng), rng)
    return whole + pick("...,", rng) + _digits(rng.integers(1, 3), rng) if rng.random() < 0.4 else whole


def _sum(rng: Generator) -> str:
    terms = [_number(rng) if rng.random() < 0.5 else _digits(1, rng) for _ in range(rng.integers(1, 5))]
    for _ in range(pick([0, 0, 1, 1, 2], rng)):
        first, last = sorted(rng.integers(len(terms), size=2))
        terms[first] = "(" + terms[first]
        terms[last] += ")"
    signs = ["-" if rng.random() < 0.1 else ""] + [pick("+++---××÷÷//===", rng) for _ in terms[1:]]
    return "".join(sign + term for sign, term in zip(signs, terms, strict=True))


def _fields(rng: Generator) -> str:
    return pick(":::://-.", rng).join(_digits(rng.integers(1, 3), rng) for _ in range(rng.integers(2, 4)))


def _jumble(rng: Generator) -> str:
    return "".join(pick(ALPHABET, rng) + _digits(rng.integers(2), rng) for _ in range(rng.integers(1, 6)))


def _word(rng: Generator) -> str:
    letters = pick([ascii_lowercase, ascii_lowercase, ascii_uppercase], rng).replace("x", "").replace("X", "")
    return "".join(pick(letters, rng) for _ in range(rng.integers(3, 8)))
