"""A graph grammar as plain productions: numbered nodes and nonterminals, and no groups or repetition.

Each group and each repetition becomes a helper nonterminal. A node that is named only inside one is that
helper's own, so `("e"(a b) Tree(b))*` has a new `b` each time round.
"""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from patrec_base import limits, past_limit
from patrec_syntax.digraphs import close
from patrec_syntax.rules.expressions import Group, Hyperedge, Item, Nonterminal, Repeat, parts
from patrec_syntax.rules.rule import Rule

ROOT = 0
"""The helper without nodes that derives the start symbol on any nodes."""


class Part(NamedTuple):
    """A primitive, by its name, or a nonterminal, by its number, on some nodes of a production."""

    symbol: str | int
    nodes: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Production:
    """The first `rank` nodes are those of the left side, and the others are new."""

    head: int
    rank: int
    parts: tuple[Part, ...]
    names: tuple[str, ...]
    """Of the nodes."""
    rule: int | None = None
    """Its index in the grammar. A helper's production has none."""
    logp: float = 0.0

    @property
    def children(self) -> list[int]:
        return [part.symbol for part in self.parts if isinstance(part.symbol, int)]

    @property
    def size(self) -> int:
        """The nodes and primitives that it adds to a graph."""
        return len(self.names) - self.rank + len(self.parts) - len(self.children)


def productions_of(rules: Sequence[Rule], start: str) -> list[Production]:
    """Those that take part in some derivation. Of rules that differ only in names, the heaviest stands."""
    builder = _Builder()
    first = next(rule for rule in rules if rule.head == start)
    builder.add(ROOT, (), [Hyperedge(Nonterminal(start), first.nodes)])
    for index, rule in enumerate(rules):
        builder.add(builder.number(rule.head), rule.nodes, rule.right, index, math.log(rule.weight))
    return _useful(list(builder.found.values()))


def by_head(productions: Iterable[Production]) -> dict[int, list[Production]]:
    grouped: dict[int, list[Production]] = {}
    for production in productions:
        grouped.setdefault(production.head, []).append(production)
    return grouped


def children_of(productions: Sequence[Production]) -> list[list[int]]:
    """For each nonterminal, those on the right of its productions."""
    children: list[list[int]] = [[] for _ in range(1 + max((one.head for one in productions), default=ROOT))]
    for production in productions:
        children[production.head] += production.children
    return children


def smallest(productions: Sequence[Production]) -> dict[int, tuple[int, Production]]:
    """For each nonterminal that derives a graph: the least size of one, and a production that ends in it."""

    users: dict[int, list[int]] = {}
    for index, production in enumerate(productions):
        for child in production.children:
            users.setdefault(child, []).append(index)
    lacking = [len(production.children) for production in productions]
    sizes = [production.size for production in productions]
    heap = sorted((sizes[index], index) for index, count in enumerate(lacking) if not count)
    found: dict[int, tuple[int, Production]] = {}
    while heap:
        size, index = heapq.heappop(heap)
        if (head := productions[index].head) not in found:
            found[head] = size, productions[index]
            for user in users.get(head, ()):
                sizes[user] += size
                lacking[user] -= 1
                if not lacking[user]:
                    heapq.heappush(heap, (sizes[user], user))
    return found


def _useful(productions: list[Production]) -> list[Production]:
    productive = smallest(productions)
    productions = [one for one in productions if all(child in productive for child in one.children)]
    children = children_of(productions)
    reached = close([int(head == ROOT) for head in range(len(children))], children)
    return [production for production in productions if reached[production.head]]


class _Builder:
    def __init__(self) -> None:
        self.numbers: dict[object, int] = {None: ROOT}
        self.found: dict[tuple[int, tuple[Part, ...]], Production] = {}

    def number(self, key: object) -> int:
        return self.numbers.setdefault(key, len(self.numbers))

    def add(
        self,
        head: int,
        outer: tuple[str, ...],
        items: Sequence[Item],
        rule: int | None = None,
        logp: float = 0.0,
    ) -> None:
        named = [tuple(dict.fromkeys(_node_names([item]))) for item in items]
        mentions = Counter([*outer, *(name for names in named for name in names)])
        right: list[tuple[str | int, tuple[str, ...]]] = []
        for item, names in zip(items, named, strict=True):
            if isinstance(item, Hyperedge):
                label = item.label
                right.append(
                    (self.number(label.name) if isinstance(label, Nonterminal) else label.name, item.nodes)
                )
            elif isinstance(item, Group | Repeat):
                shared = tuple(name for name in names if mentions[name] > 1)
                right.append((self._helper(item, shared), shared))
        self._store(head, outer, right, rule, logp)

    def _helper(self, item: Group | Repeat, shared: tuple[str, ...]) -> int:
        if (item, shared) in self.numbers:
            return self.numbers[item, shared]
        head = self.number((item, shared))
        if isinstance(item, Group):
            for option in item.options:
                self.add(head, shared, option)
            return head
        if max(item.low, item.high or 0) > limits.states // 100:
            raise past_limit("a repetition in a graph rule may go to a hundredth of this many", "states")
        once, rest = (self.number((head, "once")), shared), (self.number((head, 0)), shared)
        self.add(once[0], shared, [item.item])
        self._store(rest[0], shared, [])
        if item.high is None:
            self._store(rest[0], shared, [once, rest])
        for more in range(1, (item.high or 0) - item.low + 1):
            fewer, rest = rest, (self.number((head, more)), shared)
            self._store(rest[0], shared, [])
            self._store(rest[0], shared, [once, fewer])
        self._store(head, shared, [*[once] * item.low, rest])
        return head

    def _store(
        self,
        head: int,
        outer: tuple[str, ...],
        right: Sequence[tuple[str | int, tuple[str, ...]]],
        rule: int | None = None,
        logp: float = 0.0,
    ) -> None:
        number = {name: index for index, name in enumerate(outer)}
        numbered = tuple(
            Part(symbol, tuple([number.setdefault(name, len(number)) for name in names]))
            for symbol, names in right
        )
        known = self.found.get((head, numbered))
        if known is None or logp > known.logp:
            self.found[head, numbered] = Production(head, len(outer), numbered, tuple(number), rule, logp)


def _node_names(items: Iterable[Item]) -> Iterator[str]:
    for item in items:
        if isinstance(item, Hyperedge):
            yield from item.nodes
        elif isinstance(item, Group | Repeat):
            yield from _node_names(parts(item))
