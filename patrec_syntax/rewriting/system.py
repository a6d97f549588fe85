"""A grammar as a string-rewriting system over numbered symbols."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from patrec_syntax.rules.automata import Automaton, Determinizer
from patrec_syntax.rules.expressions import AnyOf, Group, Item, Nonterminal, Primitive, Repeat, Symbol
from patrec_syntax.rules.rule import Rule

EDGE = 0
"""The symbol that stands beyond both ends of a form."""


@dataclass(frozen=True)
class System:
    """The primitives are numbered from 1, and the nonterminals after them."""

    names: list[str]
    start: int
    sides: dict[tuple[int, ...], Automaton]
    """For each left side, the automaton of its right sides."""


def build_system(
    rules: Sequence[Rule], start: str, primitives: Iterable[str], nonterminals: Iterable[str]
) -> System:
    symbols = [Symbol(""), *map(Primitive, primitives), *map(Nonterminal, nonterminals)]
    numbers = {symbol: number for number, symbol in enumerate(symbols)}

    def encode(atom: Symbol | AnyOf) -> list[int]:
        members = map(Primitive, atom.names) if isinstance(atom, AnyOf) else [atom]
        return [numbers[member] for member in members if member in numbers]

    indices: dict[tuple[int, ...], list[int]] = {}
    for index, rule in enumerate(rules):
        indices.setdefault(tuple(numbers[symbol] for symbol in rule.left), []).append(index)
    determinizer = Determinizer(rules, encode)
    sides = {left: determinizer.automaton(own) for left, own in indices.items()}
    return System([symbol.name for symbol in symbols], numbers[Nonterminal(start)], sides)


def mirrored(rule: Rule) -> Rule:
    """The rule that does to reversed strings what this one does to strings."""
    return Rule(rule.left[::-1], _reversed(rule.right), rule.weight, rule.place)


def _reversed(items: Sequence[Item]) -> tuple[Item, ...]:
    def turned(item: Item) -> Item:
        if isinstance(item, Group):
            return Group(tuple(map(_reversed, item.options)))
        return Repeat(turned(item.item), item.low, item.high) if isinstance(item, Repeat) else item

    return tuple(map(turned, reversed(items)))
