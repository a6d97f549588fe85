"""Several lines of text, of which a grammar picks the one that it describes."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

from patrec.patterns import Unreadable
from patrec.recognition.rejection import GAP, gap_of
from patrec_syntax import Grammar, Lattice
from patrec_syntax.inputs.lattice import LazyLattice

Line = TypeVar("Line")
Rounds = Callable[[], Iterable[Iterable[Lattice]]]

_MOST_JOINED = 3
_BUDGET = 200_000


class Page(LazyLattice):
    """As a lattice, it is all the text as one string. `recognize` asks it for its best line instead.

    `rounds` gives the candidates in groups. A later group is looked at only if nothing has fitted so far.
    """

    _rounds: Rounds
    _whole: Callable[[], Lattice]

    def __init__(self, rounds: Rounds, whole: Callable[[], Lattice]) -> None:
        vars(self).update(_rounds=rounds, _whole=whole)

    def __repr__(self) -> str:
        return "<Page of text>"

    def best_line(self, grammars: Iterable[Grammar]) -> tuple[Lattice, float]:
        """The candidate that fits best, and its share among those that read otherwise.

        Raises Unreadable if there is no text.
        """
        grammars, fits = list(grammars), list[_Fit]()
        best: tuple[_Fit, Lattice] | None = None
        for candidates in self._rounds():
            for lattice in candidates:
                if fit := _fit(lattice, grammars):
                    fits.append(fit)
                    best = best if best and best[0].rank >= fit.rank else (fit, lattice)
            if close := [fit for fit in fits if fit.gap <= GAP]:
                fits = close
                break
        if not best:
            raise Unreadable("no ink was found that reads as text")
        winner, lattice = best
        rivals = {fit.text: fit.merit for fit in sorted(fits, reverse=True, key=lambda fit: fit.gap)}
        others = (merit for text, merit in rivals.items() if text not in winner.text)
        return lattice, 1 / (1 + sum(math.exp(merit - winner.merit) for merit in others))

    @cached_property
    def _written_out(self) -> Lattice:
        return self._whole()


def joined(lines: Sequence[Line], read: Callable[[Sequence[Line]], Lattice]) -> Iterator[Iterator[Lattice]]:
    """Rounds for a pattern that takes several lines: neighbours by twos and by threes, then all of them."""
    for size in sorted({*range(2, min(_MOST_JOINED, len(lines)) + 1), len(lines)} - {0, 1}):
        yield map(read, [lines[first : first + size] for first in range(len(lines) - size + 1)])


class _Fit(NamedTuple):
    text: str
    gap: float

    @property
    def merit(self) -> float:
        """A scrap fits a grammar by chance more easily than a long line does: a nat for each character."""
        return len(self.text) - self.gap

    @property
    def rank(self) -> tuple[bool, float]:
        return self.gap <= GAP, self.merit


def _fit(lattice: Lattice, grammars: Sequence[Grammar]) -> _Fit | None:
    """None if the engine saw no text there."""
    parses = [grammar.parse(lattice, budget=_BUDGET) for grammar in grammars]
    free = parses[0].lattice
    if not "".join(free.symbols_of(free.best_path())).strip():
        return None
    if not any(parses):
        return _Fit("", 1e9)
    fits = [_Fit("".join(one.symbols), gap_of(one, one.lattice.best_path())) for one in parses if one]
    return min(fits, key=lambda fit: fit.gap)
