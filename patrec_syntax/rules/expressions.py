"""The right side of a rule: a regular expression over primitives and nonterminals."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from patrec_syntax.rules.diagnostics import Place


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


Item: TypeAlias = Symbol | AnyOf | Group | Repeat


def atoms(items: Iterable[Item]) -> Iterator[Symbol | AnyOf]:
    """The symbols and sets in a sequence, in the order written."""
    for item in items:
        if isinstance(item, Group):
            for option in item.options:
                yield from atoms(option)
        elif isinstance(item, Repeat):
            yield from atoms([item.item])
        else:
            yield item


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
        elif item.low:
            total += item.low * least_length([item.item], length_of)
    return total
