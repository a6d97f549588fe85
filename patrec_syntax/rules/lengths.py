"""The length of each nonterminal's shortest string (Knuth's generalisation of Dijkstra's algorithm)."""

import heapq
import math
from collections.abc import Callable, Iterable, Sequence

from patrec_syntax.rules.expressions import Item, Nonterminal, Symbol, atoms, least_length
from patrec_syntax.rules.rule import Rule

_LONGEST = 1e100
"""Lengths can double with each rule. They stop here, since infinity means that there is no string."""


class Lengths(dict[str, float]):
    """By name. A nonterminal that derives no string is left out.

    A rule with several symbols on its left counts for each of them.

    >>> from patrec_syntax import Grammar
    >>> Lengths(Grammar.from_text("S -> A A | B\\nA -> a b\\nB -> b B").rules)
    {'A': 2.0, 'S': 4.0}
    """

    def __init__(
        self, rules: Sequence[Rule], of_primitive: Callable[[Symbol], float] = lambda _: 1, of_rule: float = 0
    ) -> None:
        """`of_rule` is added for each rule that is applied."""
        self._of_primitive = of_primitive
        using: dict[str, list[int]] = {}
        for index, rule in enumerate(rules):
            for name in names_in(rule.right):
                using.setdefault(name, []).append(index)
        # Measuring a long rule afresh for each of its names would take quadratic time.
        needed = [{item.name for item in rule.right if isinstance(item, Nonterminal)} for rule in rules]
        heap: list[tuple[float, str]] = []

        def offer(index: int) -> None:
            names = (
                [] if needed[index] else [name for name in names_in(rules[index].left) if name not in self]
            )
            if names and (length := self.of(rules[index].right)) < math.inf:
                for name in names:
                    heapq.heappush(heap, (min(length + of_rule, _LONGEST), name))

        for index in range(len(rules)):
            offer(index)
        while heap:
            length, name = heapq.heappop(heap)
            if name not in self:
                self[name] = length
                for index in using.get(name, ()):
                    needed[index].discard(name)
                    offer(index)

    def of(self, items: Iterable[Item]) -> float:
        """The length of the shortest string that a sequence derives, or infinity."""
        return least_length(items, self._of_symbol)

    def _of_symbol(self, symbol: Symbol) -> float:
        return (
            self.get(symbol.name, math.inf) if isinstance(symbol, Nonterminal) else self._of_primitive(symbol)
        )


def names_in(items: Iterable[Item]) -> list[str]:
    """The nonterminals in a sequence, each once."""
    return list(dict.fromkeys(atom.name for atom in atoms(items) if isinstance(atom, Nonterminal)))
