"""Parsing under a grammar of type 0 or 1.

The outline of the grammar's forms gives a regular cover, which the chart parser runs over the input, with
its lattice, edits and starting points. The cover's readings, best first, are then put to the test: their
letter counts, and if those pass, a reduction to the start symbol. Rule weights play no part.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from typing import NoReturn

import numpy as np

from patrec_base import collector_paused
from patrec_syntax.budget import Budget, OutOfBudget
from patrec_syntax.grammar import Grammar
from patrec_syntax.parsing.arcs import Arcs
from patrec_syntax.parsing.derivation import Derivation
from patrec_syntax.parsing.failure import Failure
from patrec_syntax.parsing.steps import Rewriting, Steps
from patrec_syntax.rewriting.outline import Outline
from patrec_syntax.rewriting.parikh import Counts
from patrec_syntax.rewriting.reduction import Applied, Reducer, Reduction
from patrec_syntax.rewriting.system import EDGE, build_system, mirrored
from patrec_syntax.rules.diagnostics import error
from patrec_syntax.rules.expressions import Group, Nonterminal, Primitive, Repeat
from patrec_syntax.rules.rule import Rule
from patrec_syntax.strings.parser import Parser

_MOST_COVER_RULES = 20_000
_TURN = 5_000
"""The work that one direction does before the other has its turn."""


@dataclass(frozen=True, eq=False, repr=False)
class Rewritten(Derivation):
    """A reading with the rewritings that derive it. They form no tree."""

    rewritings: Steps

    @property
    def steps(self) -> Steps:
        return self.rewritings

    @property
    def tree(self) -> NoReturn:
        raise error("no-tree", "a derivation above type 2 is not a tree", hint="use `steps` instead")


class RewritingParser(Parser):
    def __init__(self, grammar: Grammar) -> None:
        self.system = build_system(grammar.rules, grammar.start, grammar.primitives, grammar.nonterminals)
        self.reducer = Reducer(self.system)
        self._counts = Counts(self.system)
        super().__init__(grammar, _cover(self.reducer.outline, self._counts, list(grammar.primitives)))

    def confirm(self, derivation: Derivation, budget: Budget) -> Derivation | None:
        symbols = [self._indices[name] + 1 for name in derivation.symbols]
        # The error is raised anew once the search's tables are freed, or the collector would go through them.
        with collector_paused(), suppress(OutOfBudget):
            rewritings = self._derive(symbols, budget) if self._counts.allow(symbols) else None
        budget.spend(0)
        if rewritings is None:
            return None
        parts = derivation.logp, derivation.events, derivation.arcs, derivation.rules, derivation.primitives
        return Rewritten(*parts, Steps(self.grammar.start, rewritings))

    def failure(self, arcs: Arcs) -> Failure:
        """What the cover cannot read, the grammar cannot. But the cover may expect more than the grammar."""
        failure = super().failure(arcs)
        if failure.position is None or failure.end is None:
            return failure
        if failure.found is None:
            return Failure("it has no derivation")
        return Failure.at(failure.position, failure.end, failure.found, (), could_end=False)

    def _derive(self, symbols: list[int], budget: Budget) -> list[Rewriting] | None:
        """Reduce from the front and from the back by turns. Either decides, and one may be far quicker."""
        reduction = forward = Reduction(self.reducer, symbols)
        other = None
        while not _finishes(reduction, budget):
            reduction, other = other or Reduction(self._mirror, symbols[::-1]), reduction
        return self._named(reduction.derivation(), mirror=reduction is not forward)

    @cached_property
    def _mirror(self) -> Reducer:
        grammar = self.grammar
        rules = [mirrored(rule) for rule in grammar.rules]
        return Reducer(build_system(rules, grammar.start, grammar.primitives, grammar.nonterminals))

    def _named(self, derivation: list[Applied] | None, mirror: bool) -> list[Rewriting] | None:
        if derivation is None:
            return None
        rewritings, length = [], 1
        for index, position, produced in derivation:
            rule, names = self.grammar.rules[index], [self.system.names[symbol] for symbol in produced]
            if mirror:
                position, names = length - position - len(rule.left), names[::-1]
            rewritings.append(Rewriting(rule, position, names))
            length += len(names) - len(rule.left)
        return rewritings


def _finishes(reduction: Reduction, budget: Budget) -> bool:
    """Give a search its turn."""
    steps = sum(1 for _ in islice(reduction, int(min(_TURN, budget.steps - budget.spent + 1))))
    budget.spend(steps)
    return steps < _TURN


def _cover(outline: Outline, counts: Counts, primitives: Sequence[str]) -> Grammar:
    """The strings with the right trigrams and a possible length, as far as that takes few enough rules."""
    trigrams = np.argwhere(outline.trigrams[(slice(len(primitives) + 1),) * 3]).tolist()
    modulus, remainder = counts.lengths(len(primitives))
    if len(trigrams) * modulus > _MOST_COVER_RULES:
        modulus, remainder = 1, 0
    if len(trigrams) > _MOST_COVER_RULES:
        anything = Group(tuple((Primitive(name),) for name in primitives))
        return Grammar([Rule(Nonterminal("any"), [Repeat(anything, 0, None)])])

    def after(first: int, second: int, length: int) -> Nonterminal:
        return Nonterminal(f"after {first} {second} {length % modulus}")

    def rules() -> Iterator[Rule]:
        yield Rule(after(EDGE, EDGE, 0), [Group(())])  # Matches nothing, but defines the start symbol.
        for (x, y, z), length in product(trigrams, range(modulus)):
            if z != EDGE:
                yield Rule(after(x, y, length), [Primitive(primitives[z - 1]), after(y, z, length + 1)])
            elif length == remainder:
                yield Rule(after(x, y, length), [])

    return Grammar(rules(), allow_undefined=True)
