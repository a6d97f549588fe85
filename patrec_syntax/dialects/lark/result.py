"""The result of parsing under a Lark grammar: each path through the input, times the trees of its text."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import cast

import numpy as np

from patrec_base import Array, InputError
from patrec_syntax.bounds import Budget
from patrec_syntax.dialects.lark.readings import Reading, SpelledParser
from patrec_syntax.forest.ranking import ranked
from patrec_syntax.grammar import Grammar
from patrec_syntax.parsing.arcs import Arcs
from patrec_syntax.parsing.derivation import Derivation
from patrec_syntax.parsing.events import KIND_MASK, READ
from patrec_syntax.parsing.result import Parse


class LarkParse(Parse):
    """Where the rules over characters are exact, their forest gives counts and sums. Otherwise the paths
    are tried one by one, and a method raises `OutOfBudget` rather than give part of an answer.
    """

    def __init__(
        self,
        grammar: Grammar,
        parser: SpelledParser,
        arcs: Arcs,
        where: Callable[[list[str]], object] | None,
        budget: int | None,
    ) -> None:
        self._grammar = grammar
        super().__init__(parser, arcs, where, budget)

    @property
    def grammar(self) -> Grammar:
        return self._grammar

    def count(self) -> int | float:
        if self._forest_will_do:
            return self._forest.count()
        counts = [path.parse.count() for path in self._paths()]
        return math.inf if math.inf in counts else sum(counts)

    def expected_counts(self) -> Array:
        raise InputError("a Lark grammar has no weights to estimate; export it to patrec's notation first")

    @property
    def _forest_will_do(self) -> bool:
        return bool(self.best) and not self._is_screened and not self._arcs.has_one_reading

    def _listed(self) -> list[Derivation] | None:
        """One entry for each path, weighing as much as all its trees."""
        if self._forest_will_do:
            return None
        paths = self._paths()
        return [replace(path, logp=path.logp + math.log(path.parse.count())) for path in paths]

    def _passing(self, distinct: bool) -> Iterator[Derivation]:
        if distinct:
            return super()._passing(distinct)
        paths = self._paths()
        return (replace(path, chosen=tree) for path in paths for tree in path.parse._passing(distinct=False))

    def _paths(self) -> Iterator[Reading]:
        """Each path whose text passes, best first."""
        if self.verdict == "rejected" or (self.best and self._arcs.has_one_reading):
            yield from [cast(Reading, self.best)] if self.best else []
            return
        budget = Budget(self._steps if self._is_screened else math.inf)
        tags = self._forest.tags
        for logp, events in ranked(self._forest, budget, np.where(tags & KIND_MASK >= READ, tags, 0)):
            path = cast(Reading, self._parser.derivation(self._arcs, logp, events[events != 0]))
            if not self._fault(self._parser.confirm(path, budget)):
                budget.spend(path.effort)
                yield path
