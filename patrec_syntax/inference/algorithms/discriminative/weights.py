"""One class's weights as a vector, with the samples' scores and expected counts under any such vector."""

import math
from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from patrec_base import Array
from patrec_syntax.inference.algorithms.stochastic.chains import blurred
from patrec_syntax.regular.automaton import Automaton
from patrec_syntax.regular.corpus import Corpus

_BLUR = 6.0
"""How far along a chain a shift spreads, in states."""
_OWN_SHARE = 0.2


class Weights(ABC):
    initial: Array
    heads: Array
    """A number for each weight. Those with the same number compete."""

    @abstractmethod
    def totals(self, weights: Array, rows: Array) -> Array:
        """The log totals of some of the samples."""

    @abstractmethod
    def counts(self, weights: Array, rows: Array, factors: Array) -> Array:
        """The expected uses of each weight in some of the samples, each multiplied by its factor."""

    def spread(self, unknowns: Array) -> Array:
        """The shift of each log weight, as a linear function of as many independent unknowns."""
        return unknowns

    def gathered(self, slopes: Array) -> Array:
        """The transpose of `spread`."""
        return slopes


class ArcWeights(Weights):
    """Those of an automaton's arcs, and then its final weights."""

    def __init__(self, automaton: Automaton, samples: Corpus) -> None:
        self._automaton, self._samples = automaton, samples.over(automaton.alphabet)
        self.initial = np.concatenate([automaton.weight, automaton.final])
        self.heads = np.concatenate([automaton.source, np.arange(automaton.states)])

    def automaton(self, weights: Array) -> Automaton:
        arcs = len(self._automaton.weight)
        return self._automaton.weighted(weights[:arcs], weights[arcs:])

    def totals(self, weights: Array, rows: Array) -> Array:
        return self.automaton(weights).totals(self._samples.select(rows))

    def counts(self, weights: Array, rows: Array, factors: Array) -> Array:
        counts = self.automaton(weights).counts(self._samples.select(rows).weighted(factors))
        return np.concatenate([counts.arcs, counts.final])


class ChainWeights(ArcWeights):
    """Those of a left-to-right automaton. Arcs that are alike, at places nearby, mostly shift together."""

    def spread(self, unknowns: Array) -> Array:
        shifts: Array = _OWN_SHARE * unknowns + (1 - _OWN_SHARE) * self._blurred(unknowns) / self._norms
        return shifts

    def gathered(self, slopes: Array) -> Array:
        summed: Array = _OWN_SHARE * slopes + (1 - _OWN_SHARE) * self._blurred(slopes / self._norms)
        return summed

    @cached_property
    def _kinds(self) -> Array:
        """Arcs are alike if they read the same symbol and go equally far."""
        chain = self._automaton
        keys = (chain.symbol + 2) * 2 * chain.states + chain.target - chain.source
        return np.unique(np.append(keys, np.zeros(chain.states)), return_inverse=True)[1]

    @cached_property
    def _norms(self) -> Array:
        """What gives each blurred unknown a variance of about 1."""
        return np.sqrt(self._blurred(np.ones(len(self.initial))) / (2 * math.sqrt(math.pi) * _BLUR))

    def _blurred(self, values: Array) -> Array:
        grid = np.zeros((self._automaton.states, self._kinds.max() + 1))
        grid[self.heads, self._kinds] = values
        return blurred(grid, _BLUR)[self.heads, self._kinds]
