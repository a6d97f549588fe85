"""Rules that add nothing to the language: unreachable, unproductive and repeated ones.

These are the textbook's two fixed points, taken over whole left sides. For types 2 and 3 they are exact. For
types 0 and 1 they ignore the order and number of symbols, so they miss some faults, but report no false one.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence

from patrec_syntax.grammar import Grammar
from patrec_syntax.rules.diagnostics import Diagnostic, Place
from patrec_syntax.rules.expressions import AnyOf, Item, Nonterminal, Primitive, Symbol, atoms, least_length
from patrec_syntax.rules.rule import Rule

_MOST_NAMED = 4


def unreachable(grammar: Grammar, is_own: Callable[[Rule], bool]) -> Iterator[Diagnostic]:
    """One warning for each left side that no derivation reaches. An import may have more than is needed."""
    reached = reachable_symbols(grammar.rules, grammar.start)
    for rule in _first_of_each_left([rule for rule in grammar.rules if is_own(rule)]):
        if missing := next((symbol for symbol in rule.left if symbol not in reached), None):
            message = f"`{missing.name}` cannot be reached from the start symbol `{grammar.start}`"
            hint = "use it in another rule, remove its rules, or choose the start symbol with %start"
            if len(rule.left) > 1:
                message, hint = f"this rule never applies: {message}", "produce it in another rule"
            yield Diagnostic("unreachable", message, missing.place or rule.place, hint, "warning")


def unproductive(grammar: Grammar) -> Iterator[Diagnostic]:
    """A warning for each nonterminal that derives no string, but an error for the start symbol."""
    productive = productive_names(grammar.rules)
    rules_of = _by_left_name(grammar.rules)
    for name, rules in rules_of.items():
        if name not in productive:
            place, hint = _place_of(name, rules[0]), _why_stuck(rules, productive)
            if name == grammar.start:
                yield empty_language(f"the start symbol `{name}` derives no string", place, hint)
            else:
                yield Diagnostic("unproductive", f"`{name}` derives no string", place, hint, "warning")
    for rule in grammar.rules:
        if least_length(rule.right) == math.inf:
            hint = (
                "a set of characters in it is empty; `.`, `\\d` and `[^x]` range over the declared alphabet"
            )
            yield Diagnostic("unproductive", "this rule matches no string", rule.place, hint, "warning")


def empty_language(reason: str, place: Place | None, hint: str | None) -> Diagnostic:
    return Diagnostic("empty-language", f"the language is empty: {reason}", place, hint)


def duplicates(grammar: Grammar) -> Iterator[Diagnostic]:
    seen: dict[object, Rule] = {}
    for rule in grammar.rules:
        if (sides := (rule.left, rule.right)) not in seen:
            seen[sides] = rule
            continue
        first = seen[sides]
        message = f"this rule repeats {f'the one at {first.place}' if first.place else f'`{first}`'}"
        weighted = first.weight != 1 or rule.weight != 1
        hint = "weights do not add up: only the greater one counts" if weighted else "remove one of them"
        yield Diagnostic("duplicate-rule", message, rule.place, hint, "warning")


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
        for name in _names(rule.right):
            using[name].append(rule)
    productive: set[str] = set()

    def length_of(symbol: Symbol) -> float:
        return 0 if isinstance(symbol, Primitive) or symbol.name in productive else math.inf

    pending = list(rules)
    while pending:
        rule = pending.pop()
        new = [name for name in _names(rule.left) if name not in productive]
        if new and least_length(rule.right, length_of) < math.inf:
            productive.update(new)
            pending += [user for name in new for user in using[name]]
    return productive


def _produced(rule: Rule) -> Iterator[Symbol]:
    for atom in atoms(rule.right):
        yield from map(Primitive, atom.names) if isinstance(atom, AnyOf) else [atom]


def _names(items: Sequence[Item]) -> list[str]:
    return list(dict.fromkeys(atom.name for atom in atoms(items) if isinstance(atom, Nonterminal)))


def _first_of_each_left(rules: Sequence[Rule]) -> Iterator[Rule]:
    return reversed({rule.left: rule for rule in reversed(rules)}.values())


def _by_left_name(rules: Sequence[Rule]) -> dict[str, list[Rule]]:
    rules_of: dict[str, list[Rule]] = defaultdict(list)
    for rule in rules:
        for name in _names(rule.left):
            rules_of[name].append(rule)
    return rules_of


def _place_of(name: str, rule: Rule) -> Place | None:
    return rule.left[rule.left.index(Nonterminal(name))].place or rule.place


def _why_stuck(rules: Sequence[Rule], productive: Collection[str]) -> str | None:
    if any(least_length(rule.right) == math.inf for rule in rules):
        return None
    needed = [
        name for name in _names([item for rule in rules for item in rule.right]) if name not in productive
    ]
    listed = " or ".join(f"`{name}`" for name in needed[:_MOST_NAMED]) + " or …" * (len(needed) > _MOST_NAMED)
    return f"each of its rules needs {listed}, so a derivation never ends; add a rule that does not"
