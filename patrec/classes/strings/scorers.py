"""Scoring strings under one class's grammar without a chart, where the grammar's form allows that.

A grammar with `%edits` scores a string by its best repair, and any other by the sum over its derivations.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from patrec.classes.matcher import best_score
from patrec.classes.strings.vocabulary import Vocabulary
from patrec_base import Array
from patrec_syntax import Edits, Grammar, Parse
from patrec_syntax.inference.algorithms.correcting.listing import listed
from patrec_syntax.inference.algorithms.correcting.prototypes import Prototypes
from patrec_syntax.inference.task import String
from patrec_syntax.regular.automaton import Automaton
from patrec_syntax.regular.layout import JUMP
from patrec_syntax.regular.reading import automaton_of


class Costs:
    """Edit costs as arrays over an alphabet. The classes that share them share the work on each string."""

    def __init__(self, edits: Edits, index: Mapping[str, int]) -> None:
        self.edits, self._index = edits, index
        self._insert = np.array([edits.insertion(name) for name in index], np.float64)

    @lru_cache(1)  # noqa: B019
    def of(self, string: String) -> tuple[Array, Array, Array]:
        """What `Prototypes.distances` takes."""
        distinct = {name: row for row, name in enumerate(dict.fromkeys(string))}
        rows = np.array([distinct[name] for name in string], np.int64)
        delete = np.array([self.edits.deletion(name) for name in distinct], np.float64)
        return self.edits.substitutions(list(distinct), self._index)[rows], delete[rows], self._insert


@dataclass(frozen=True, eq=False)
class Nearest:
    """A grammar that lists its strings, and has costs."""

    prototypes: Prototypes
    costs: Costs

    def score(self, string: String) -> float:
        distances = self.prototypes.distances(*self.costs.of(string))
        return float((np.log(self.prototypes.corpus.weights) - distances).max())


Scorer = Automaton | Nearest | None
"""None stands for the parser. The others number their symbols by the vocabulary."""


def scorer_for(grammar: Grammar, vocabulary: Vocabulary, shared: list[Costs]) -> Scorer:
    """`shared` has the costs met so far, and gets any new ones."""
    if not vocabulary.covers(grammar.primitives):
        return None
    if grammar.edits is None:
        if (automaton := automaton_of(grammar)) is None:
            return None
        numbers = np.array([*(vocabulary.index[name] for name in automaton.alphabet), JUMP])
        return replace(automaton, alphabet=vocabulary.alphabet, symbol=numbers[automaton.symbol])
    if not is_finite(grammar.edits) or (corpus := listed(grammar)) is None:
        return None
    if all(costs.edits != grammar.edits for costs in shared):
        shared.append(Costs(grammar.edits, vocabulary.index))
    costs = next(costs for costs in shared if costs.edits == grammar.edits)
    return Nearest(Prototypes.of(corpus.over(vocabulary.alphabet)), costs)


def score_of(parse: Parse) -> float:
    """A sum that diverges gives way to the best derivation, as one over repairs does."""
    total = parse.rough_total() if parse and parse.grammar.edits is None else math.inf
    return total if total < math.inf else best_score(parse)


def is_finite(edits: Edits) -> bool:
    """Whether every insertion and deletion is allowed."""
    tables = (
        costs.values() if isinstance(costs, Mapping) else [costs] for costs in (edits.insert, edits.delete)
    )
    return all(max(table) < math.inf for table in tables)
