"""A label that takes any number of children: some fixed, then a unit that repeats, then some fixed."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import product

from patrec_syntax.inference.algorithms.tree_rules.clustering import evidence, tables_of

_FEWEST_ARITIES = 3
_FEWEST_FOR_A_PERIOD = 8  # Among fewer nodes, all may have an even number of children by chance.
_MOST_FIXED = 2


@dataclass(frozen=True)
class Repetition:
    """The number of children in each part, and the fewest turns of the unit."""

    head: int
    unit: int
    tail: int
    least: int

    def places(self, arity: int) -> list[int]:
        """For each child, its place in the pattern with one turn.

        >>> Repetition(head=1, unit=2, tail=1, least=1).places(6)
        [0, 1, 2, 1, 2, 3]
        """
        middle = self.head + self.unit
        return [
            *range(self.head),
            *[*range(self.head, middle)] * self.turns(arity),
            *range(middle, middle + self.tail),
        ]

    def turns(self, arity: int) -> int:
        return (arity - self.head - self.tail) // self.unit


def repetition_in(children: Sequence[Sequence[Hashable]]) -> Repetition | None:
    """The pattern that best explains some lists of children, none empty, if their lengths vary enough."""
    arities = {len(one) for one in children}
    if len(arities) < _FEWEST_ARITIES:
        return None
    fewest = min(arities)
    unit = math.gcd(*(arity - fewest for arity in arities)) if len(children) >= _FEWEST_FOR_A_PERIOD else 1
    candidates = [
        Repetition(head, unit, tail, (fewest - head - tail) // unit)
        for tail, head in product(range(_MOST_FIXED + 1), range(_MOST_FIXED + unit))
        if head + tail <= fewest and (fewest - head - tail) % unit == 0
    ]

    def fit(pattern: Repetition) -> float:
        pairs = (pair for one in children for pair in zip(pattern.places(len(one)), one, strict=True))
        return evidence(tables_of(pairs)) - pattern.head - pattern.tail

    return max(candidates, key=fit)
