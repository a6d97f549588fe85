"""FIRST and FOLLOW sets of plain context-free rules, as bits."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from patrec_syntax.digraphs import close

Production = tuple[str, Sequence[str]]


class Lookahead(NamedTuple):
    first: dict[str, int]
    follow: dict[str, int]
    nullable: set[str]


def lookahead(productions: Sequence[Production], terminals: Mapping[str, int]) -> Lookahead:
    """`terminals` gives the FIRST set of each terminal."""
    names = dict.fromkeys([*terminals, *(name for left, right in productions for name in (left, *right))])
    number = {name: index for index, name in enumerate(names)}
    size, nullable = len(names), _nullable(productions)
    heirs: list[list[int]] = [[] for _ in range(2 * size)]  # FIRST of each symbol, then FOLLOW of each.
    for left, right in productions:
        waiting = [number[left]]
        for name in right:
            heirs[number[name]] += waiting
            waiting = [*(waiting if name in nullable else ()), size + number[name]]
        heirs[size + number[left]] += [node for node in waiting if node >= size]
    bits = close([terminals.get(name, 0) for name in names] + [0] * size, heirs)
    first, follow = (dict(zip(names, half, strict=True)) for half in (bits[:size], bits[size:]))
    return Lookahead(first, follow, nullable)


def _nullable(productions: Sequence[Production]) -> set[str]:
    nullable: set[str] = set()
    while (found := {left for left, right in productions if nullable.issuperset(right)}) != nullable:
        nullable = found
    return nullable
