"""The derivations under a Lark grammar: each path through the input, times the trees of its text."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import numpy as np

from patrec_base import Array, InputError
from patrec_syntax.dialects.lark.readings import Reading
from patrec_syntax.forest.ranking import ranked
from patrec_syntax.parsing.derivation import Derivation
from patrec_syntax.parsing.events import KIND_MASK, READ
from patrec_syntax.parsing.search import Search


class LarkSearch(Search):
    """Where the rules over characters are exact, their forest gives counts and sums. Otherwise the paths
    are tried one by one, and a method raises `OutOfBudget` rather than give part of an answer.
    """

    def derivations(self) -> Iterator[Derivation]:
        return (
            replace(path, chosen=tree) for path in self._paths() for tree in path.parse.iter_derivations()
        )

    def count(self) -> int | float:
        if self._forest_will_do:
            return self._forest.count()
        counts = [path.parse.count() for path in self._paths()]
        return math.inf if math.inf in counts else sum(counts)

    def rule_counts(self) -> Array:
        raise InputError("a Lark grammar has no weights to estimate; export it to patrec's notation first")

    @property
    def _forest_will_do(self) -> bool:
        return bool(self.best) and not self._is_screened and not self.arcs.has_one_reading

    def _listed(self) -> list[Derivation] | None:
        """One entry for each path, weighing as much as all its trees."""
        if self._forest_will_do:
            return None
        paths = self._paths()
        return [replace(path, logp=path.logp + math.log(path.parse.count())) for path in paths]

    def _paths(self) -> Iterator[Reading]:
        """Each path whose text passes, best first."""
        if self.is_decided and (not self.best or self.arcs.has_one_reading):
            yield from [cast(Reading, self.best)] if self.best else []
            return
        budget, tags = self._budget(), self._forest.tags
        for found in ranked(self._forest, budget, np.where(tags & KIND_MASK >= READ, tags, 0)):
            path = cast(Reading, self.parser.derivation(self.arcs, *found))
            if not self._fault(self.parser.confirm(path, budget)):
                budget.spend(path.effort)
                yield path
