"""What the rules conserve: a test on letter counts alone.

Each rewriting adds a fixed vector to the counts of the symbols (the Parikh vector). So the counts of a
derivable string differ from those of the start symbol by an integer combination of these vectors. That
catches unequal numbers of a, b and c, or an odd length, before any search.
"""

import math
from collections import Counter
from collections.abc import Iterable

from patrec_syntax.rewriting.system import System

Vector = dict[int, int]
"""The entries that are not zero."""


class Counts:
    """The integer lattice that the rules span, as a basis in echelon form."""

    def __init__(self, system: System) -> None:
        self._start = system.start
        self._basis: dict[int, Vector] = {}
        for left, automaton in system.sides.items():
            # One way to each state stands for all; the others differ from it by a vector of the lattice.
            reached = {0: _plus({}, Counter(left), -1)}
            for state, moves in enumerate(automaton.moves):
                if automaton.accepts[state] >= 0:
                    self._add(reached[state])
                for symbol, target in moves.items():
                    counts = _plus(reached[state], {symbol: 1}, 1)
                    self._add(_plus(counts, reached.setdefault(target, counts), -1))

    def allow(self, symbols: Iterable[int]) -> bool:
        return not self._reduced(_plus(Counter(symbols), {self._start: 1}, -1))

    def lengths(self, primitives: int) -> tuple[int, int]:
        """A modulus, and the remainder of every string's length, given how many primitives there are."""
        # A row's pivot is its highest symbol, so these rows hold nothing but primitives.
        modulus = math.gcd(*(sum(row.values()) for pivot, row in self._basis.items() if pivot <= primitives))
        return (modulus, sum(self._reduced({self._start: 1}).values()) % modulus) if modulus else (1, 0)

    def _reduced(self, rest: Vector) -> Vector:
        """Take rows off, highest symbol first, until one symbol cannot be cleared."""
        while rest and (row := self._basis.get(pivot := max(rest))) and rest[pivot] % row[pivot] == 0:
            rest = _plus(rest, row, -rest[pivot] // row[pivot])
        return rest

    def _add(self, vector: Vector) -> None:
        """Euclid's algorithm, on whole rows."""
        while vector:
            pivot = max(vector)
            row = self._basis.get(pivot, {})
            while pivot in vector:
                row, vector = vector, _plus(row, vector, -(row.get(pivot, 0) // vector[pivot]))
            self._basis[pivot] = row


def _plus(first: Vector, second: Vector, times: int) -> Vector:
    total = dict(first)
    for symbol, count in second.items():
        total[symbol] = total.get(symbol, 0) + times * count
    return {symbol: count for symbol, count in total.items() if count}
