"""Writing a grammar for NLTK, whose right sides are plain sequences.

Rules with groups, repetition or sets are written as their deterministic automaton, one helper nonterminal
a state. So every input keeps its number of trees.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from patrec_syntax.dialects.exporting import Names, require_context_free, rules_by_name
from patrec_syntax.dialects.nltk_reader import NAME, TOLERANCE
from patrec_syntax.grammar import Grammar
from patrec_syntax.rules.automata import Automaton, Determinizer
from patrec_syntax.rules.diagnostics import error
from patrec_syntax.rules.expressions import AnyOf, Nonterminal, Primitive, Symbol
from patrec_syntax.rules.rule import Rule
from patrec_syntax.trees.text import shown

_Productions = dict[tuple[Symbol, ...], float]
"""The weight of each right side of one nonterminal."""


def nltk_text(grammar: Grammar, weights: bool | None) -> str:
    require_context_free(grammar, "NLTK")
    weighted = any(rule.weight != 1 for rule in grammar.rules)
    probabilities = weighted if weights is None else weights
    lines = ["# The grammar's weights are left out."] if weighted and not probabilities else []
    writer = _Writer(grammar)
    for name, indices in rules_by_name(grammar).items():
        first = grammar.rules[indices[0]]
        for left, productions in writer.productions(name, indices):
            if probabilities:
                _require_distribution(productions, first)
            for right, weight in productions.items():
                share = [f"[{np.format_float_positional(weight, trim='0')}]"] if probabilities else []
                lines.append(" ".join([left, "->", *(_symbol(one, first) for one in right), *share]))
    return "\n".join(lines) + "\n"


def _require_distribution(productions: _Productions, rule: Rule) -> None:
    weights = productions.values()
    if max(weights) > 1 or not 1 - TOLERANCE < sum(weights) < 1 + TOLERANCE:
        message = f"NLTK needs probabilities that sum to 1, and the weights of `{rule.head}` do not"
        hint = "to leave the weights out, write a .cfg file or pass weights=False"
        raise error("cannot-export", message, rule.place, hint)


class _Writer:
    def __init__(self, grammar: Grammar) -> None:
        self._names = Names(grammar.nonterminals, _legal)
        self._rules = grammar.rules
        self._numbers: dict[Symbol, int] = {}
        self._symbols: list[Symbol] = []
        self._determinizer = Determinizer(grammar.rules, self._encode)

    def productions(self, name: str, indices: list[int]) -> Iterator[tuple[str, _Productions]]:
        """Of a nonterminal, which has the rules at these indices, and of its helpers."""
        rules = [self._rules[index] for index in indices]
        if all(isinstance(item, Symbol) for rule in rules for item in rule.right):
            plain: _Productions = {}
            for rule in rules:
                right = tuple(self._renamed(item) for item in rule.right if isinstance(item, Symbol))
                plain[right] = max(rule.weight, plain.get(right, 0))
            yield self._names[name], plain
        else:
            yield from self._automaton(name, self._determinizer.automaton(indices))

    def _encode(self, atom: Symbol | AnyOf) -> Sequence[int]:
        members = list(map(Primitive, atom.names)) if isinstance(atom, AnyOf) else [self._renamed(atom)]
        for member in members:
            if self._numbers.setdefault(member, len(self._symbols)) == len(self._symbols):
                self._symbols.append(member)
        return [self._numbers[member] for member in members]

    def _automaton(self, name: str, automaton: Automaton) -> Iterator[tuple[str, _Productions]]:
        rules, symbols, moves, accepts = self._rules, self._symbols, automaton.moves, automaton.accepts
        helpers = {
            state: Nonterminal(self._names.fresh(name) if state else self._names[name])
            for state in range(len(moves))
            if moves[state] or state == 0
        }
        for state, helper in helpers.items():
            productions: _Productions = {(): rules[accepts[0]].weight} if state == 0 <= accepts[0] else {}
            for number, target in moves[state].items():
                if target in helpers:
                    productions[symbols[number], helpers[target]] = 1.0
                if accepts[target] >= 0:
                    productions[symbols[number],] = rules[accepts[target]].weight
            yield helper.name, productions or {(helper,): 1.0}  # The last derives nothing.

    def _renamed(self, symbol: Symbol) -> Symbol:
        return Nonterminal(self._names[symbol.name]) if isinstance(symbol, Nonterminal) else symbol


def _symbol(symbol: Symbol, rule: Rule) -> str:
    if isinstance(symbol, Nonterminal):
        return symbol.name
    quote = next((quote for quote in "'\"" if quote not in symbol.name), None)
    if quote is None or {"\n", "\r", "\0"} & set(symbol.name):
        raise error("cannot-export", f"NLTK has no way to write {shown(symbol.name)}", rule.place)
    return quote + symbol.name + quote


def _legal(name: str) -> str:
    return name if re.fullmatch(NAME, name) else re.sub(r"\W", "_", name)
