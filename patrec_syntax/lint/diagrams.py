"""Sets of strings of one length, as reduced decision diagrams (Bryant's, with many branches a node).

A diagram is a number. Each of its branches has a set of terminals, as bits, and the diagram of what may
follow them. Equal sets of strings share one diagram, so `/[A-Z]{30}/` takes thirty nodes.
"""

from collections.abc import Iterable

from patrec_syntax.budget import Budget

Pattern = tuple[int, ...]
"""A set of terminals, as bits, for each position."""
Branch = tuple[int, int]

EMPTY_STRING = 0
"""The diagram that holds only the empty string. Every path ends in it."""


class Overlap(Exception):
    """Two sets that were to be joined both hold the strings of `pattern`."""

    def __init__(self, pattern: Pattern) -> None:
        self.pattern = pattern


class Diagrams:
    """A store of diagrams. Its operations recurse once for each position."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._branches: list[tuple[Branch, ...]] = [()]
        self._numbers: dict[tuple[Branch, ...], int] = {}
        self._concatenations: dict[tuple[int, int], int] = {}
        self._unions: dict[tuple[int, int], int] = {}

    def terminal(self, terminal: int) -> int:
        return self._node([(1 << terminal, EMPTY_STRING)])

    def concatenate(self, first: int, second: int) -> int:
        if EMPTY_STRING in (first, second):
            return first or second
        if (first, second) not in self._concatenations:
            branches = [(bits, self.concatenate(rest, second)) for bits, rest in self._branches[first]]
            self._concatenations[first, second] = self._node(branches)
        return self._concatenations[first, second]

    def disjoint_union(self, first: int, second: int) -> int:
        """Join two sets of strings of the same length. Raises `Overlap` if they share a string."""
        if first == EMPTY_STRING:
            raise Overlap(())
        if (first, second) not in self._unions:
            self._unions[first, second] = self._node(self._merged(first, second))
        return self._unions[first, second]

    def _merged(self, first: int, second: int) -> list[Branch]:
        ours, theirs = self._branches[first], self._branches[second]
        shared = sum(bits for bits, _ in ours) & sum(bits for bits, _ in theirs)
        branches = [(bits & ~shared, rest) for bits, rest in ours + theirs if bits & ~shared]
        for bits, rest in (branch for branch in ours if branch[0] & shared):
            for other_bits, other_rest in theirs:
                if common := bits & other_bits:
                    try:
                        branches.append((common, self.disjoint_union(rest, other_rest)))
                    except Overlap as overlap:
                        raise Overlap((common, *overlap.pattern)) from None
        return branches

    def _node(self, branches: Iterable[Branch]) -> int:
        leading_to: dict[int, int] = {}
        for bits, rest in branches:
            leading_to[rest] = leading_to.get(rest, 0) | bits
        self._budget.spend(len(leading_to))
        key = tuple([(leading_to[rest], rest) for rest in sorted(leading_to)])
        number = self._numbers.setdefault(key, len(self._branches))
        if number == len(self._branches):
            self._branches.append(key)
        return number
