"""Which symbols a derivation can reach, and which rules it can apply: the textbook's fixed point.

It is taken over whole left sides, and for types 2 and 3 it is exact. For types 0 and 1 it allows too much,
even with the outline of the sentential forms, so whatever it rules out is ruled out by proof.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from patrec_syntax.grammar import Grammar
from patrec_syntax.rewriting.outline import outline_of
from patrec_syntax.rewriting.system import build_system
from patrec_syntax.rules.expressions import AnyOf, Nonterminal, Primitive, Symbol, atoms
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
    in_context = {symbol.name for symbol in needing if isinstance(symbol, Primitive)}
    reached: set[Symbol] = set()
    pending: list[Symbol] = [Nonterminal(start)]
    while pending:
        if (symbol := pending.pop()) not in reached:
            reached.add(symbol)
            for rule in needing[symbol]:
                if reached.issuperset(rule.left):
                    pending += _produced(rule, in_context)
    return reached


def _produced(rule: Rule, in_context: set[str]) -> Iterator[Symbol]:
    """Of a set, which may be large, only the members that stand on some left side."""
    for atom in atoms(rule.right):
        if not isinstance(atom, AnyOf):
            yield atom
        elif in_context:
            yield from map(Primitive, in_context.intersection(atom.names))
