"""Telling primitives from nonterminals as a textbook does, and finding names that no rule defines."""

from collections.abc import Collection, Iterator, Sequence

from patrec_syntax.rules.diagnostics import MOST_SHOWN, Diagnostic, did_you_mean, error
from patrec_syntax.rules.expressions import (
    Branch,
    Group,
    Hyperedge,
    Item,
    Nonterminal,
    Primitive,
    Repeat,
    Symbol,
    atoms,
)
from patrec_syntax.rules.rule import Rule


def resolve_names(rules: Sequence[Rule]) -> tuple[Rule, ...]:
    """A bare name is a nonterminal if it starts with a capital or stands alone on a left side."""
    alone = {rule.head for rule in rules if len(rule.left) == 1 and not isinstance(rule.left[0], Primitive)}

    def resolve_symbol(symbol: Symbol) -> Symbol:
        if type(symbol) is not Symbol:
            return symbol
        kind = Nonterminal if symbol.name in alone or symbol.name[:1].isupper() else Primitive
        return kind(symbol.name, symbol.place)

    def resolve(item: Item) -> Item:
        if isinstance(item, Group):
            return Group(tuple(tuple(map(resolve, option)) for option in item.options))
        if isinstance(item, Repeat):
            return Repeat(resolve(item.item), item.low, item.high)
        if isinstance(item, Branch):
            return Branch(resolve_symbol(item.label), tuple(map(resolve, item.children)))
        if isinstance(item, Hyperedge):
            return Hyperedge(resolve_symbol(item.label), item.nodes)
        return resolve_symbol(item) if isinstance(item, Symbol) else item

    return tuple(
        Rule(map(resolve_symbol, rule.left), map(resolve, rule.right), rule.weight, rule.place, rule.nodes)
        if Symbol in map(type, atoms(rule.left + rule.right))
        else rule
        for rule in rules
    )


def defined_names(rules: Sequence[Rule]) -> dict[str, None]:
    """The nonterminals that occur in a left side, in order."""
    for rule in rules:
        if Nonterminal not in map(type, rule.left):
            hint = "a nonterminal starts with a capital, or stands alone on a left side"
            raise error("no-nonterminal", "the left side has no nonterminal", rule.place, hint)
    return {symbol.name: None for rule in rules for symbol in rule.left if isinstance(symbol, Nonterminal)}


def undefined_names(rules: Sequence[Rule], defined: Collection[str]) -> Iterator[Diagnostic]:
    """One finding for each nonterminal that occurs in no left side, at its first use."""
    reported: set[str] = set()
    for rule in rules:
        for atom in atoms(rule.right):
            if isinstance(atom, Nonterminal) and atom.name not in defined and atom.name not in reported:
                reported.add(atom.name)
                hint = _hint(atom.name, defined) if len(reported) <= MOST_SHOWN else None
                message = f"no rule defines `{atom.name}`"
                yield Diagnostic("undefined-name", message, atom.place or rule.place, hint)


def _hint(name: str, defined: Collection[str]) -> str:
    return did_you_mean(name, defined) or f'write a rule for it, or quote it if it is a primitive: "{name}"'
