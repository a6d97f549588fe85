"""Which learned prototypes a class's grammar holds, so that they can be matched in batches.

A grammar that lists graphs scores the sum over its rules. So each rule that is still as it was learned can
be scored from the model's arrays, whatever became of the others, and only the rest needs the parser.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from patrec.classes.graphs.prototypes import Prototypes
from patrec.classes.graphs.symbols import Symbols, edits_of
from patrec_base import Array
from patrec_syntax import Edits, Grammar, Primitive, Rule
from patrec_syntax.rules.expressions import Hyperedge

_EXPLAINED, _MOST_SYMBOLS = 5, 500
"""A result is explained by so many prototypes, or by fewer where they have more than so many symbols."""


@dataclass(frozen=True, eq=False)
class Holding:
    """One class's grammar, as some of the prototypes with their weights, and other rules."""

    symbols: Symbols
    members: Array
    weights: Array
    edited: Grammar | None = None
    """The whole grammar, unless it is as it was learned."""
    rest: Grammar | None = None

    @classmethod
    def learned(cls, prototypes: Prototypes, index: int, text: str) -> Self:
        """Of the class at `index`, without reading its text as a grammar, which would be slow."""
        members = prototypes.members(index)
        return cls(
            Symbols.in_text(prototypes, text), members, prototypes.rule_weights[[index] * len(members)]
        )

    @classmethod
    def of(cls, prototypes: Prototypes, grammar: Grammar) -> Self | None:
        """None if it holds no prototype as that was learned, or is more than a list of graphs."""
        if not grammar.edits or not all(_is_graph(rule, grammar) for rule in grammar.rules):
            return None
        symbols = Symbols.among(prototypes, grammar.primitives)
        # Rules that share a symbol may be one derivation, which must not count twice.
        uses = Counter(name for rule in grammar.rules for name in _names(rule))
        weights, others = {}, []
        for rule in grammar.rules:
            own = symbols.prototype_of(rule)
            if (
                own is not None
                and uses[_names(rule)[0]] == 1
                and _costs_as_learned(symbols, own, grammar.edits)
            ):
                weights[own] = rule.weight
            else:
                others.append(rule)
        if not weights:
            return None
        rest = _with_rules(grammar, others) if others else None
        return cls(symbols, np.array(list(weights)), np.array(list(weights.values())), grammar, rest)

    def logps(self, costs: Array) -> Array:
        """Of each member, from the costs of matching all the prototypes."""
        logps: Array = np.log(self.weights) - costs[self.members]
        return logps

    def nearest(self, costs: Array) -> Grammar:
        """The grammar with only its best few prototypes. It has the same best parse, found far sooner."""
        best = (-self.logps(costs)).argsort(kind="stable")[:_EXPLAINED]
        sizes = np.diff(self.symbols.prototypes.starts).sum(axis=0)[self.members[best]]
        best = np.sort(best[: max(1, sizes.cumsum().searchsorted(_MOST_SYMBOLS, "right"))])
        members, weights = self.members[best].tolist(), self.weights[best].tolist()
        if self.edited is None:
            return self.symbols.grammar(members, weights[0])
        left = self.edited.rules[0].left
        rules = [
            Rule(left, self.symbols.right(own), weight) for own, weight in zip(members, weights, strict=True)
        ]
        return _with_rules(self.edited, [*rules, *(self.rest.rules if self.rest else ())])


def _is_graph(rule: Rule, grammar: Grammar) -> bool:
    is_plain = (isinstance(item, Hyperedge) and isinstance(item.label, Primitive) for item in rule.right)
    return rule.left == grammar.rules[0].left and not rule.nodes and all(is_plain)


def _names(rule: Rule) -> list[str]:
    return [item.label.name for item in rule.right if isinstance(item, Hyperedge)]


def _costs_as_learned(symbols: Symbols, own: int, edits: Edits) -> bool:
    insertions = symbols.insertions(own)
    return edits_of(symbols.prototypes, insertions) == Edits(
        {name: edits.insertion(name) for name in insertions}, edits.delete, edits.substitute
    )


def _with_rules(grammar: Grammar, rules: Iterable[Rule]) -> Grammar:
    return Grammar(rules, kind="graph", edits=grammar.edits)
