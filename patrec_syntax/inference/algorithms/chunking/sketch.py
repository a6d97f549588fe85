"""Small grammars in a form that is quick to rewrite.

Each symbol is one character, and a rule is one string: its head, then its right side, which is never empty.
So a merge is `str.replace`. `TOP` is the start, and stands on no right side.
"""

from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from itertools import count
from typing import TypeAlias

Sketch: TypeAlias = frozenset[str]

TOP = "@"
FIRST_TERMINAL = 0x1000


def terminal(index: int) -> str:
    return chr(FIRST_TERMINAL + index)


def is_terminal(symbol: str) -> bool:
    return ord(symbol) >= FIRST_TERMINAL


def is_lexical(rule: str) -> bool:
    return len(rule) == 2 and is_terminal(rule[1])


def heads(sketch: Iterable[str]) -> list[str]:
    """The nonterminals but `TOP`."""
    return sorted({rule[0] for rule in sketch} - {TOP})


def unused(sketch: Sketch) -> str:
    """A name for a new nonterminal."""
    taken = set("".join(sketch))
    return next(name for name in map(chr, count(ord(TOP) + 1)) if name not in taken)


def replaced(sketch: Iterable[str], old: str, new: str) -> Sketch:
    """With `new` for `old` in every right side."""
    return frozenset(rule[0] + rule[1:].replace(old, new) for rule in sketch)


def unit_order(sketch: Sketch) -> list[str] | None:
    """The nonterminals, with B before A wherever `A -> B` is a rule. None if such rules form a cycle."""
    below: dict[str, list[str]] = {head: [] for head in heads(sketch)}
    for rule in sorted(sketch):
        if len(rule) == 2 and rule[0] in below and rule[1] in below:
            below[rule[0]].append(rule[1])
    try:
        return list(TopologicalSorter(below).static_order())
    except CycleError:
        return None


def well_defined(sketch: Sketch) -> Sketch:
    """Without the rules that need a nonterminal which has none."""
    while True:
        defined = {rule[0] for rule in sketch}
        kept = frozenset(rule for rule in sketch if all(one in defined or is_terminal(one) for one in rule))
        if kept == sketch:
            return kept
        sketch = kept


def inlined(sketch: Sketch, head: str) -> Sketch:
    """Without a nonterminal that has one rule."""
    (only,) = (rule for rule in sketch if rule[0] == head)
    return replaced(sketch - {only}, head, only[1:])
