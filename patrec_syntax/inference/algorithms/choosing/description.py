"""Two-part description length: what it takes to write a grammar down, and then some strings under it."""

import math
from collections import Counter

from patrec_syntax.grammar import Grammar
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.reading import automaton_of
from patrec_syntax.rules.expressions import AnyOf, Group, Item, Repeat

_NATS_PER_WEIGHT = 2.0


def grammar_nats(grammar: Grammar) -> float:
    """Each item of a rule names one of the distinct items, and each of those is spelled out once."""
    distinct = {item for rule in grammar.rules for item in rule.right}
    items = sum(len(rule.right) + 1 for rule in grammar.rules)
    spelled = sum(map(_parts, distinct)) * math.log(len(grammar.primitives) + 1)
    weights = len(grammar.rules) - len(grammar.nonterminals)
    return items * math.log(len(distinct) + 2) + spelled + weights * _NATS_PER_WEIGHT


def arcs_nats(arcs: int, states: int, symbols: int) -> float:
    """About what `grammar_nats` comes to for an automaton, without writing its grammar."""
    return arcs * (3 * math.log(states + symbols + 2) + _NATS_PER_WEIGHT)


def strings_nats(grammar: Grammar, corpus: Corpus) -> float:
    """Minus the log probability of the whole corpus."""
    automaton = automaton_of(grammar)
    logps = automaton.totals(corpus) if automaton else [grammar.parse(string).total() for string in corpus]
    return -float(corpus.weights @ logps)


def _parts(item: Item) -> int:
    if isinstance(item, AnyOf):
        runs = Counter(ord(name) - index for index, name in enumerate(item.names))
        return sum(min(size, 2) for size in runs.values())
    if isinstance(item, Group):
        return sum(map(len, item.options))
    return 2 + _parts(item.item) if isinstance(item, Repeat) else 0
