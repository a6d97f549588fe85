"""A tree grammar as the string grammar of its brackets, for generating trees and finding ambiguity."""

from contextlib import suppress
from itertools import islice

from patrec_base import PatrecError
from patrec_syntax.grammar import Grammar
from patrec_syntax.rules.expressions import AnyLabel, Group, Item, Primitive, Symbol, atoms, matches
from patrec_syntax.rules.rule import Rule
from patrec_syntax.trees.parsing.automaton import bracketed

_STAND_INS = 10
_MOST_MATCHED = 100


def stand_ins(grammar: Grammar) -> dict[str, list[str]]:
    """Some labels that each regex of the grammar matches, a shortest one first."""
    used = atoms(item for rule in grammar.rules for item in rule.right)
    regexes = dict.fromkeys(atom.name for atom in used if isinstance(atom, AnyLabel))
    return {regex: list(dict.fromkeys(_matching(regex))) for regex in regexes}


def bracket_grammar(grammar: Grammar) -> Grammar:
    """It has the same rules in the same order, and `from_brackets` makes a tree of each of its strings.

    A regex becomes a choice among some of the labels that it matches.
    """
    made_up = stand_ins(grammar)
    known = [*grammar.primitives, *(label for labels in made_up.values() for label in labels)]
    choices = {}
    for regex, labels in made_up.items():
        matched = islice((label for label in known if matches(regex, label)), _MOST_MATCHED)
        choices[regex] = Group(tuple((Primitive(label),) for label in dict.fromkeys([*labels, *matched])))

    def spell(label: Symbol) -> Item:
        return choices[label.name] if isinstance(label, AnyLabel) else label

    rules = [Rule(rule.left, bracketed(rule.right, spell), rule.weight, rule.place) for rule in grammar.rules]
    return Grammar(rules, grammar.start, allow_undefined=True)


def _matching(regex: str) -> list[str]:
    if not regex:
        return ["_"]
    with suppress(PatrecError):
        strings = Grammar.from_regex(regex)
        found = filter(None, map("".join, [*strings.shortest(2), *strings.sample(_STAND_INS)]))
        return sorted(found, key=len)
    return []
