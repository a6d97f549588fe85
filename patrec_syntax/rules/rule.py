"""A weighted rewriting rule."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from patrec_base import InputError
from patrec_syntax.rules.diagnostics import Place, error
from patrec_syntax.rules.expressions import Branch, Hyperedge, Item, Nonterminal, Primitive, Symbol

_READY = {Primitive, Nonterminal, Branch, Hyperedge}
"""A tuple of these, as most sides are, is taken as it is."""


@dataclass(frozen=True, init=False, slots=True)
class Rule:
    """`left -> right [weight]`. A side given as one string is split at whitespace.

    >>> print(Rule("S", ["a", "S", "b"], 0.5))
    S -> a S b [0.5]
    """

    left: tuple[Symbol, ...]
    right: tuple[Item, ...]
    weight: float
    place: Place | None = field(compare=False, repr=False)
    nodes: tuple[str, ...]
    """In a graph rule, the nodes of the left side."""

    def __init__(
        self,
        left: str | Symbol | Iterable[str | Symbol],
        right: str | Iterable[str | Item],
        weight: float = 1.0,
        place: Place | None = None,
        nodes: Iterable[str] = (),
    ) -> None:
        if not 0 < weight < math.inf:
            raise error("bad-weight", f"a weight must be a positive number, not {weight:g}", place)
        object.__setattr__(self, "left", _side([left] if isinstance(left, Symbol) else left))
        object.__setattr__(self, "right", _side(right))
        object.__setattr__(self, "weight", float(weight))
        object.__setattr__(self, "place", place)
        object.__setattr__(self, "nodes", tuple(nodes))

    @property
    def head(self) -> str:
        """The name of the first symbol on the left, which in a context-free rule is the only one."""
        return self.left[0].name

    def __str__(self) -> str:
        from patrec_syntax.notation.writer import rule_text

        return rule_text(self)


def _side(items: str | Iterable[str | Item]) -> tuple[Item, ...]:
    if type(items) is tuple and _READY.issuperset(map(type, items)):
        return items
    return tuple([_item(item) for item in (items.split() if isinstance(items, str) else items)])


def _item(item: object) -> Item:
    if isinstance(item, Item):
        return item
    if not isinstance(item, str) or not item:
        raise InputError(f"a symbol of a rule is a name, and not {item!r}; an empty side is []")
    return Symbol(item)
