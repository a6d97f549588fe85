"""Rules that add nothing to the language: unreachable, unproductive and repeated ones."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence

from patrec_syntax.grammar import Grammar
from patrec_syntax.lint.reachability import applicable_rules, reachable_symbols
from patrec_syntax.rules.diagnostics import Diagnostic
from patrec_syntax.rules.expressions import Nonterminal, Symbol, least_length
from patrec_syntax.rules.lengths import Lengths, names_in
from patrec_syntax.rules.rule import Rule

_MOST_NAMED = 4
_EMPTY_SET = "a set of characters is empty; `.`, `\\d` and `[^x]` range over the declared alphabet"


def unreachable(grammar: Grammar, is_own: Callable[[Rule], bool]) -> Iterator[Diagnostic]:
    """One warning for each left side that no derivation reaches. An import may have more than is needed."""
    applicable = applicable_rules(grammar)
    reached = reachable_symbols(applicable, grammar.start)
    passed = {rule.left for rule in applicable}
    for rule in filter(is_own, grammar.rules):
        if rule.left not in passed:
            passed.add(rule.left)
            yield _never_applied(rule, reached, grammar.start)


def unproductive(grammar: Grammar) -> Iterator[Diagnostic]:
    """A warning for each nonterminal that derives no string, and an error if the language is empty."""
    rules, suspects = list(grammar.rules), set(grammar.nonterminals)
    if grammar.chomsky_type < 2:
        # What a symbol derives depends on its neighbours, so only what the start symbol leads to has meaning.
        rules = applicable_rules(grammar)
        suspects = {grammar.start, *names_in(item for rule in rules for item in rule.right)}
    productive, rules_of = Lengths(rules), _by_left_name(rules)
    for name, symbol in _definitions(grammar.rules).items():
        stuck = name in suspects and name not in productive
        hint = _why_stuck(rules_of.get(name, []), productive) if stuck else None
        if name == grammar.start and (stuck or _has_empty_cover(grammar)):
            message = f"the language is empty: the start symbol `{name}` derives no {grammar.kind}"
            hint = hint or "every derivation is left with a nonterminal that no rule removes there"
            yield Diagnostic("empty-language", message, symbol.place, hint)
        elif stuck:
            yield Diagnostic(
                "unproductive", f"`{name}` derives no {grammar.kind}", symbol.place, hint, "warning"
            )


def empty_sets(grammar: Grammar) -> Iterator[Diagnostic]:
    for rule in filter(_matches_nothing, grammar.rules):
        yield Diagnostic("unproductive", "this rule matches no string", rule.place, _EMPTY_SET, "warning")


def duplicates(grammar: Grammar) -> Iterator[Diagnostic]:
    seen: dict[object, Rule] = {}
    for rule in grammar.rules:
        if (sides := (rule.left, rule.nodes, rule.right)) not in seen:
            seen[sides] = rule
            continue
        first = seen[sides]
        message = f"this rule repeats {f'the one at {first.place}' if first.place else f'`{first}`'}"
        weighted = first.weight != 1 or rule.weight != 1
        hint = "weights do not add up: only the greater one counts" if weighted else "remove one of them"
        yield Diagnostic("duplicate-rule", message, rule.place, hint, "warning")


def _never_applied(rule: Rule, reached: Collection[Symbol], start: str) -> Diagnostic:
    missing = next((symbol for symbol in rule.left if symbol not in reached), None)
    if missing is None:
        together = " ".join(symbol.name for symbol in rule.left)
        message = f"this rule never applies: no derivation puts `{together}` side by side"
        return Diagnostic(
            "unreachable", message, rule.left[0].place, "check the order of the symbols", "warning"
        )
    message = f"`{missing.name}` cannot be reached from the start symbol `{start}`"
    hint = "use it in another rule, remove its rules, or choose the start symbol with %start"
    if len(rule.left) > 1:
        message, hint = f"this rule never applies: {message}", "produce it in another rule"
    return Diagnostic("unreachable", message, missing.place, hint, "warning")


def _has_empty_cover(grammar: Grammar) -> bool:
    """Above type 2, the parser has a regular grammar that derives at least the same strings."""
    if grammar.chomsky_type >= 2:
        return False
    cover = grammar.parser.cover
    return cover.start not in Lengths(cover.rules)


def _definitions(rules: Sequence[Rule]) -> dict[str, Symbol]:
    """Each nonterminal where it first stands on a left side."""
    lefts = [symbol for rule in rules for symbol in rule.left if isinstance(symbol, Nonterminal)]
    return {symbol.name: symbol for symbol in reversed(lefts)}


def _by_left_name(rules: Sequence[Rule]) -> dict[str, list[Rule]]:
    rules_of: dict[str, list[Rule]] = {}
    for rule in rules:
        for name in names_in(rule.left):
            rules_of.setdefault(name, []).append(rule)
    return rules_of


def _matches_nothing(rule: Rule) -> bool:
    return least_length(rule.right) == math.inf


def _why_stuck(rules: Sequence[Rule], productive: Collection[str]) -> str:
    if not rules:
        return "none of its rules ever applies"
    if any(map(_matches_nothing, rules)):
        return _EMPTY_SET
    needed = [
        name for name in names_in(item for rule in rules for item in rule.right) if name not in productive
    ]
    listed = " or ".join(f"`{name}`" for name in needed[:_MOST_NAMED]) + " or …" * (len(needed) > _MOST_NAMED)
    return f"each of its rules needs {listed}, so a derivation never ends; add a rule that does not"
