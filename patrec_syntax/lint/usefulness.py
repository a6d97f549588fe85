"""Which symbols can be reached, and which derive a string: the textbook's two fixed points.

They are taken over whole left sides, and for types 2 and 3 they are exact. For types 0 and 1 they allow too
much, even with the outline of the sentential forms, so whatever they rule out is ruled out by proof.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from patrec_syntax.grammar import Grammar
from patrec_syntax.rewriting.outline import outline_of
from patrec_syntax.rewriting.system import build_system
from patrec_syntax.rules.expressions import AnyOf, Item, Nonterminal, Primitive, Symbol, atoms, least_length
from patrec_syntax.rules.rule import Rule


def applicable_rules(grammar: Grammar) -> list[Rule]:
    """The rules whose left side may occur in a sentential form."""
    if grammar.chomsky_type >= 2:
        reached = reachable_symbols(grammar.rules, grammar.start)
        return [rule for rule in grammar.rules if rule.left[0] in reached]
    system = build_system(grammar.rules, grammar.start, grammar.primitives, grammar.nonterminals)
    lefts = dict.fromkeys(rule.left for rule in grammar.rules)
    allowed = dict(zip(lefts, map(outline_of(system).allows, system.sides), strict=True))
    return [rule for rule in grammar.rules if allowed[rule.left]]


def reachable_symbols(rules: Sequence[Rule], start: str) -> set[Symbol]:
    """The start symbol, and all that a rule produces once every symbol on its left has been reached."""
    needing: dict[Symbol, list[Rule]] = defaultdict(list)
    for rule in rules:
        for symbol in rule.left:
            needing[symbol].append(rule)
    reached: set[Symbol] = set()
    pending: list[Symbol] = [Nonterminal(start)]
    while pending:
        if (symbol := pending.pop()) not in reached:
            reached.add(symbol)
            for rule in needing[symbol]:
                if reached.issuperset(rule.left):
                    pending += _produced(rule)
    return reached


def productive_names(rules: Sequence[Rule]) -> set[str]:
    """The nonterminals on the left of a rule whose right side can do with productive ones alone."""
    using: dict[str, list[Rule]] = defaultdict(list)
    for rule in rules:
        for name in names_in(rule.right):
            using[name].append(rule)
    productive: set[str] = set()

    def length_of(symbol: Symbol) -> float:
        return 0 if not isinstance(symbol, Nonterminal) or symbol.name in productive else math.inf

    pending = list(rules)
    while pending:
        rule = pending.pop()
        new = [name for name in names_in(rule.left) if name not in productive]
        if new and least_length(rule.right, length_of) < math.inf:
            productive.update(new)
            pending += [user for name in new for user in using[name]]
    return productive


def _produced(rule: Rule) -> Iterator[Symbol]:
    for atom in atoms(rule.right):
        yield from map(Primitive, atom.names) if isinstance(atom, AnyOf) else [atom]


def names_in(items: Iterable[Item]) -> list[str]:
    return list(dict.fromkeys(atom.name for atom in atoms(items) if isinstance(atom, Nonterminal)))
