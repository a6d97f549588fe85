"""Why an input was not accepted, and where."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from patrec_syntax.trees.text import shown

_MOST_LISTED = 12


@dataclass(frozen=True)
class Failure:
    """`position` and `end` are in the input's own terms: for text, character offsets.

    They are None where no one place is to blame, as when a check digit is wrong.
    """

    reason: str
    position: int | None = None
    end: int | None = None
    found: str | None = None
    """The symbol that does not fit. None at the end of the input."""
    expected: tuple[str, ...] = ()
    """The primitives that could have come there."""
    could_end: bool = False

    @classmethod
    def at(
        cls, position: int, end: int, found: str | None, expected: Sequence[str], could_end: bool
    ) -> "Failure":
        reason = "the input ends too early" if found is None else f"unexpected {shown(found)}"
        if expected or could_end:
            reason += "; expected " + either(expected, *["the end"] * could_end)
        if found is not None and found.isspace():
            reason += " (whitespace is not skipped where the grammar can match it)"
        return cls(reason, position, end, found, tuple(expected), could_end)

    def __str__(self) -> str:
        return self.reason if self.position is None else f"at {self.position}: {self.reason}"


def either(names: Sequence[str], *others: str) -> str:
    """
    >>> print(either(["+", *"0123456789"], "the end"))
    "+", "0" to "9" or the end
    """
    *options, last = *_listed(names), *others
    return f"{', '.join(options)} or {last}" if options else last


def _listed(names: Sequence[str]) -> list[str]:
    """The names in order, with a run of letters or digits as its two ends."""

    def run_key(pair: tuple[int, str]) -> object:
        index, name = pair
        return ord(name) - index if len(name) == 1 and name.isalnum() else name

    parts = []
    for _, run in groupby(enumerate(sorted(names)), key=run_key):
        members = [shown(name) for _, name in run]
        parts += members if len(members) < 4 else [f"{members[0]} to {members[-1]}"]
    return (
        parts
        if len(parts) <= _MOST_LISTED
        else [*parts[:_MOST_LISTED], f"one of {len(parts) - _MOST_LISTED} more"]
    )
