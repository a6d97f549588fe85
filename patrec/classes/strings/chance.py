"""Rejecting a string whose symbols are the usual ones, but in no class's order: a likelihood-ratio test.

The rival is chance, which draws symbols one by one with their frequencies in training. If a class's grammar
is right, chance makes one of its strings `e**n` times likelier with a probability of at most `e**-n`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from patrec.models.contents import checked_number, require
from patrec_base import Array
from patrec_syntax.inference.algorithms.weighting.smoothing import background
from patrec_syntax.regular.corpus import Corpus

_FEWEST_HELD_OUT = 50
_LEAST_LEAD = 8.0


@dataclass(frozen=True, eq=False)
class Chance:
    costs: Array
    """In nats: of each symbol of the alphabet, and last of ending."""
    lead: float
    """By how much chance may beat the best class."""
    longest: float
    """A string that is longer than this is allowed more, in proportion."""

    @classmethod
    def learned(cls, corpus: Corpus, held_out: Array, scores: Array) -> Self | None:
        """Grammars are never quite right, so it may lead by well over what it did on the held-out rows."""
        if len(held_out) < _FEWEST_HELD_OUT:
            return None
        unigram, held = background(corpus), corpus.select(held_out)
        lead = max(1.5 * float((unigram.totals(held) - scores).max()) + 2, _LEAST_LEAD)
        costs = -np.log(np.append(unigram.weight, unigram.final))
        return cls(costs.round(4), round(lead, 2), float(held.lengths.max() + 1)) if lead < np.inf else None

    def beats(self, score: float, symbols: Array) -> bool:
        allowed = self.lead * max(len(symbols) / self.longest, 1)
        return bool(-self.costs[symbols].sum() - self.costs[-1] > score + allowed)

    def stored(self) -> dict[str, Any]:
        return vars(self) | {"costs": self.costs.tolist()}

    @classmethod
    def restored(cls, stored: Mapping[str, Any], symbols: int) -> Self:
        costs = np.array([checked_number(cost) for cost in stored["costs"]])
        require(len(costs) == symbols + 1, "its frequencies do not fit its alphabet")
        return cls(costs, checked_number(stored["lead"]), checked_number(stored["longest"], 1))
