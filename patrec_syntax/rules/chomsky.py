"""The Chomsky type of a grammar, by the form of its rules."""

from collections.abc import Sequence
from dataclasses import dataclass

from patrec_syntax.rules.expressions import Group, Item, Nonterminal, Repeat, atoms, least_length
from patrec_syntax.rules.rule import Rule

TYPE_NAMES = ("unrestricted", "context-sensitive", "context-free", "regular")


@dataclass(frozen=True)
class Classification:
    """The most restricted type, and the first rule that keeps the grammar out of the next one."""

    type: int
    rule: Rule | None = None
    reason: str = ""


def classify(rules: Sequence[Rule], start: str) -> Classification:
    if wide := next((rule for rule in rules if len(rule.left) > 1), None):
        if shrinking := _shrinking(rules, start):
            return Classification(0, shrinking, "its right side can be shorter than its left")
        return Classification(1, wide, "its left side has more than one symbol")
    not_right = next((rule for rule in rules if not _linear(rule.right, -1)), None)
    not_left = next((rule for rule in rules if not _linear(rule.right, 0)), None)
    if not_right is None or not_left is None:
        return Classification(3)
    for rule in rules:
        if not _linear(rule.right, -1) and not _linear(rule.right, 0):
            return Classification(2, rule, "it is neither right-linear nor left-linear")
    if rules.index(not_right) > rules.index(not_left):
        return Classification(2, not_right, f"it is left-linear, but `{not_left}` is right-linear")
    return Classification(2, not_left, f"it is right-linear, but `{not_right}` is left-linear")


def _shrinking(rules: Sequence[Rule], start: str) -> Rule | None:
    symbol = Nonterminal(start)
    may_vanish = () if any(symbol in atoms(rule.right) for rule in rules) else (symbol,)
    shrinking = (rule for rule in rules if least_length(rule.right) < len(rule.left))
    return next((rule for rule in shrinking if rule.left != may_vanish), None)


def _linear(items: Sequence[Item], end: int) -> bool:
    """Whether a nonterminal can stand only at index `end`, which is 0 or -1."""
    if not items:
        return True
    if len(items) > 1 and _has_nonterminal(items[:-1] if end else items[1:]):
        return False
    item = items[end]
    if isinstance(item, Group):
        return all(_linear(option, end) for option in item.options)
    if isinstance(item, Repeat):
        return _linear([item.item], end) if item.high == 1 else not _has_nonterminal([item])
    return True


def _has_nonterminal(items: Sequence[Item]) -> bool:
    return Nonterminal in map(type, atoms(items))
