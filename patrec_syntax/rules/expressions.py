"""The right side of a rule: a regular expression over symbols, tree patterns or hyperedges."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TypeAlias

from patrec_syntax.rules.diagnostics import Place, error


@dataclass(frozen=True, slots=True)
class Symbol:
    """A bare name. A `Grammar` turns each into a `Primitive` or a `Nonterminal`, as a textbook would."""

    name: str
    place: Place | None = field(default=None, compare=False, repr=False)


class Primitive(Symbol):
    """A symbol of the input."""

    __slots__ = ()


class Nonterminal(Symbol):
    """A symbol that rules rewrite."""

    __slots__ = ()


class AnyLabel(Symbol):
    """In a tree rule, any label that the regex `name` matches whole. With no regex, any label at all."""

    __slots__ = ()


ANY_LABEL = AnyLabel("")
_compiled = lru_cache(1 << 16)(re.compile)
"""A learned grammar may have more regexes than `re` itself remembers."""


def matches(regex: str, label: str) -> bool:
    """Whether an `AnyLabel` with this regex matches a label."""
    try:
        return not regex or _compiled(regex).fullmatch(label) is not None
    except re.error as fault:
        raise error("bad-regex", f"bad regex /{regex}/: {fault.msg}") from None


@dataclass(frozen=True, slots=True)
class AnyOf:
    """Any one of several one-character primitives, as `/[0-9]/` is. `names` is sorted."""

    names: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Group:
    """Any one of several sequences."""

    options: tuple[tuple["Item", ...], ...]


@dataclass(frozen=True, slots=True)
class Repeat:
    """An item, from `low` to `high` times. `high` is None where there is no bound."""

    item: "Item"
    low: int
    high: int | None

    @property
    def copies(self) -> int:
        """How often the item stands when this is written out. If there is no bound, the last copy loops."""
        return max(self.low, 1) if self.high is None else self.high


OPERATORS: dict[tuple[int, int | None], str] = {(0, 1): "?", (0, None): "*", (1, None): "+"}
"""The signs for repetitions, by their bounds."""


@dataclass(frozen=True, slots=True)
class Branch:
    """In a tree rule, a node with children, as `"+"(Sum Sum)` is. A leaf is its label alone."""

    label: Symbol
    children: tuple["Item", ...]


@dataclass(frozen=True, slots=True)
class Hyperedge:
    """In a graph rule, a symbol on nodes. A primitive is a label on one node, and an edge on two."""

    label: Symbol
    nodes: tuple[str, ...] = ()


Item: TypeAlias = Symbol | AnyOf | Group | Repeat | Branch | Hyperedge


def atoms(items: Iterable[Item]) -> Iterator[Symbol | AnyOf]:
    """The symbols and sets in a sequence, in the order written."""
    for item in items:
        if isinstance(item, Symbol | AnyOf):
            yield item
        else:
            yield from atoms(parts(item))


def distinct_items(items: Iterable[Item]) -> list[Item]:
    """The items and all that they are made of, in the order written, each object once."""
    found: dict[int, Item] = {}
    pending = list({id(item): item for item in items}.values())[::-1]
    while pending:
        if id(item := pending.pop()) not in found:
            found[id(item)] = item
            if not isinstance(item, Symbol):
                pending += parts(item)[::-1]
    return list(found.values())


def primitives_in(items: Iterable[Item]) -> Iterator[str]:
    """The names of those items that are primitives, and the members of those that are sets."""
    for item in items:
        if isinstance(item, Primitive):
            yield item.name
        elif isinstance(item, AnyOf):
            yield from item.names


def parts(item: Item) -> tuple[Item, ...]:
    """What an item is directly made of."""
    if isinstance(item, Symbol | AnyOf):
        return ()
    if isinstance(item, Branch):
        return item.label, *item.children
    if isinstance(item, Group):
        return tuple(part for option in item.options for part in option)
    return (item.item if isinstance(item, Repeat) else item.label,)


def least_length(items: Iterable[Item], length_of: Callable[[Symbol], float] = lambda _: 1) -> float:
    """The length of the shortest string that a sequence matches, or infinity if it matches none."""
    total = 0.0
    for item in items:
        if isinstance(item, Symbol):
            total += length_of(item)
        elif isinstance(item, AnyOf):
            total += 1 if item.names else math.inf
        elif isinstance(item, Group):
            total += min((least_length(option, length_of) for option in item.options), default=math.inf)
        elif not isinstance(item, Repeat):
            total += least_length(parts(item), length_of)
        elif item.low:
            total += item.low * least_length([item.item], length_of)
    return total
