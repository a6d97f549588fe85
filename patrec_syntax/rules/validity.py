"""What the rules of any grammar must satisfy, however they were made."""

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from patrec_base import InputError, limits
from patrec_syntax.rules.diagnostics import GrammarError, Place, did_you_mean, error, too_large
from patrec_syntax.rules.expressions import AnyOf, Item, Repeat, Symbol, atoms, parts
from patrec_syntax.rules.kinds import require_form
from patrec_syntax.rules.names import undefined_names
from patrec_syntax.rules.rule import Rule

if TYPE_CHECKING:
    from patrec_syntax.grammar import Grammar


def rules_of(given: Iterable[Rule]) -> tuple[Rule, ...]:
    rules = tuple(given) if isinstance(given, Iterable) else (given,)
    if not all(issubclass(kind, Rule) for kind in set(map(type, rules))):
        raise InputError(
            "Grammar takes a list of Rules; for text, use Grammar.from_text, and for a file, Grammar.load"
        )
    if not rules:
        raise no_rules()
    return rules


def no_rules(file: object = None, example: str = 'S -> "a" S | "b"') -> GrammarError:
    return error(
        "no-rules", f"{file or 'the grammar'} has no rules", hint=f"a rule looks like this: {example}"
    )


def start_of(rules: Sequence[Rule], start: str | Symbol | None, defined: Collection[str]) -> str:
    """The start symbol: the one given, or else the left side of the first rule."""
    if start is None and len(rules[0].left) > 1:
        message = "the first rule has several symbols on its left, so it cannot give the start symbol"
        raise error("no-start", message, rules[0].place, "name one with %start")
    symbol = Symbol(start) if isinstance(start, str) else start or rules[0].left[0]
    _require_defined(symbol.name, symbol.place, defined)
    return symbol.name


def validate(grammar: "Grammar", items: Sequence[Item], allow_undefined: bool) -> None:
    """Raises `GrammarError` at the first fault. `items` are all that the rules hold."""
    require_form(grammar.rules, items, grammar.kind)
    _require_modest_counts(grammar.rules, items)
    if grammar.kind != "string" and (grammar.closed or grammar.checks or grammar.whole_words):
        raise error("wrong-kind", f"%closed, %check and %words are for strings, and not for {grammar.kind}s")
    if not allow_undefined and grammar.is_partial:
        raise GrammarError(*undefined_names(grammar.rules, grammar.nonterminals))
    for check in grammar.checks:
        if check.nonterminal is not None:
            _require_defined(check.nonterminal, check.place, grammar.nonterminals)
            if grammar.chomsky_type < 2:
                raise error("no-tree", "a check of one part needs a grammar of type 2 or 3", check.place)
    if any(rule.weight > 1 for rule in grammar.rules) and grammar.chomsky_type >= 2:
        grammar.engine.refuse_gaining_cycles()


def _require_defined(name: str, place: Place | None, defined: Collection[str]) -> None:
    if name not in defined:
        raise error("undefined-name", f"no rule defines `{name}`", place, did_you_mean(name, defined))


def _require_modest_counts(rules: Sequence[Rule], items: Iterable[Item]) -> None:
    """Writing out the repetitions must not add too many symbols."""
    if not any(isinstance(item, Repeat) and item.copies > 1 for item in items):
        return
    added = 0
    for rule in rules:
        added += _written_out(rule.right) - sum(1 for _ in atoms(rule.right))
        if added > limits.states:
            message = f"the repetitions up to this rule for `{rule.head}` need too many states"
            raise too_large(message, "states", rule.place, "use smaller repetition counts")


def _written_out(items: Iterable[Item]) -> int:
    size = 0
    for item in items:
        inner = 1 if isinstance(item, Symbol | AnyOf) else _written_out(parts(item))
        size += item.copies * max(inner, 1) if isinstance(item, Repeat) else inner
    return size
