"""Baum-Welch for a fully connected automaton, by stepwise EM: the weights move after each small batch.

A model is held as its expected counts over the whole corpus. It is `tied` if the choice of the next state
does not depend on the symbol read. That makes it a hidden Markov model, which has far fewer weights.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from patrec_base import Array
from patrec_syntax.inference.algorithms.choosing.folds import dealt
from patrec_syntax.regular.automaton import Automaton
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.dense import Dense, forward_backward
from patrec_syntax.regular.layout import JUMP

_SYMBOLS_PER_BATCH = 4000
_BEAM = 1e-4
_PRIOR = 0.01
_DISCOUNT = 0.3
"""Taken from each count at the end, as a sparse prior would."""
_LEAST_COUNT = 1e-6
_LEAST_WEIGHT = np.float32(1e-12)


class _Schedule(NamedTuple):
    steps: int
    """For a large corpus."""
    rate: float
    """How far the counts move towards those of one batch. It falls over the last steps."""
    warmth: float
    """The share of the counts that is spread evenly at first. It fades, and meanwhile keeps arcs alive."""
    discount: float


# By whether the model is tied, and whether it is settled.
_SCHEDULES = {
    (False, False): _Schedule(400, 0.5, 0.03, 0.0),
    (True, False): _Schedule(400, 0.5, 0.003, 0.0),
    (False, True): _Schedule(133, 0.12, 0.003, 0.0),
    (True, True): _Schedule(133, 0.2, 0.0, 0.5),
}


@dataclass(frozen=True, eq=False)
class Model:
    counts: Dense
    tied: bool

    @property
    def states(self) -> int:
        return len(self.counts.final)

    @property
    def visits(self) -> Array:
        visits: Array = self.counts.moves.sum((0, 2)) + self.counts.final
        return visits

    @property
    def rules(self) -> int:
        """About how many its grammar will have."""
        initial, moves, final = self.counts
        tables = (initial, final, moves.sum(0), moves.sum(2)) if self.tied else self.counts
        return sum(int((table > 2 * _DISCOUNT).sum()) for table in tables)

    def weights(self, prior: float = _PRIOR, discount: float = _DISCOUNT) -> Dense:
        """The maximisation step. `prior` is added for each state and symbol."""

        def adjusted(counts: Array, added: float = prior) -> Array:
            return (np.maximum(counts - discount, 0) if discount else counts) + np.float32(added)

        initial, moves, final = adjusted(self.counts.initial), self.counts.moves, adjusted(self.counts.final)
        if self.tied:
            onward = adjusted(moves.sum(0))
            moves = adjusted(moves.sum(2))[:, :, None] * (onward / onward.sum(1, keepdims=True))
        else:
            moves = adjusted(moves, prior / self.states)
        leaving = moves.sum(0).sum(1) + final
        moves /= leaving[:, None]
        return Dense(initial / initial.sum(), np.maximum(moves, _LEAST_WEIGHT, out=moves), final / leaving)

    def automaton(self, alphabet: tuple[str, ...]) -> Automaton:
        """With the counts as weights, none of them 0. The start jumps to the initial states."""
        (initial, moves, final), states = self.counts, np.arange(1, self.states + 1)
        symbols = np.arange(len(alphabet))[:, None]
        blocks: list[tuple[Array | int, ...]] = [(0, JUMP, states, initial)]
        if self.tied:
            moving = states + self.states
            blocks += [(states, symbols, moving, moves.sum(2)), (moving[:, None], JUMP, states, moves.sum(0))]
        else:
            blocks.append((states[:, None], symbols[:, None], states, moves))
        columns = zip(*(np.broadcast_arrays(*block) for block in blocks), strict=True)
        source, symbol, target, weight = (np.concatenate(column, axis=None) for column in columns)
        ends = np.concatenate([[0], final + _LEAST_COUNT, np.zeros(self.states * self.tied)])
        return Automaton(alphabet, source, symbol, target, weight.astype(np.float64) + _LEAST_COUNT, ends)


class Trainer:
    """Trains models on one corpus, and counts the work that it has done, in steps of about a nanosecond."""

    def __init__(self, corpus: Corpus, random: np.random.Generator) -> None:
        self.corpus = corpus
        self.random = random
        self.work = 0.0
        self.symbols = float(corpus.weights @ (corpus.lengths + 1))
        parts = min(max(self.symbols // _SYMBOLS_PER_BATCH, 1), corpus.weights.sum())
        self._batches = dealt(corpus, int(parts), random)
        self._turn = 0

    def trained(self, model: Model, is_settled: bool = False) -> Model:
        """A model that `is_settled` was trained before and has changed little, so it needs a short run."""
        schedule, batches = _SCHEDULES[model.tied, is_settled], len(self._batches)
        steps = int(schedule.steps * min(0.2 + batches / 20, 1))
        warmth = schedule.warmth * self.symbols / (model.states * (len(self.corpus.alphabet) + 1))
        model = Model(Dense(*(table.copy() for table in model.counts)), model.tied)
        for progress in np.linspace(0, 1, steps, endpoint=False).tolist():
            self._turn += 1
            weights = model.weights(_PRIOR + warmth * max(1 - 2 * progress, 0), schedule.discount)
            found = self._expected(weights, self._batches[self._turn % batches])
            rate = max(1 / (1 / schedule.rate + 80 * max(progress - 0.6, 0)), 1 / batches)
            for table, new in zip(model.counts, found, strict=True):
                table *= 1 - rate
                new *= rate * batches
                table += new
        return Model(self._expected(model.weights(), self.corpus), model.tied)

    def _expected(self, weights: Dense, corpus: Corpus) -> Dense:
        counts, _, visited = forward_backward(weights, corpus, _BEAM)
        states = len(weights.final)
        steps = visited * (6 + states / 10) + len(corpus.symbols) * (30 + states)
        self.work += steps + 4 * weights.moves.size + 60_000
        return counts
