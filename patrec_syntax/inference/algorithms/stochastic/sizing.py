"""Searching for the best fully connected model, by the likelihood of held-out strings.

EM finds a poor optimum with just enough states, and a good one with too many. So the search doubles the
states until that gains nothing, then merges them back while that loses nothing, and then repeats the two.
"""

import math
from collections.abc import Iterator

import numpy as np

from patrec_base import limits, past_limit
from patrec_syntax.inference.algorithms.choosing.description import arcs_nats
from patrec_syntax.inference.algorithms.choosing.folds import Fold
from patrec_syntax.inference.algorithms.stochastic.estimation import pruned
from patrec_syntax.inference.algorithms.stochastic.reshaping import merged, random_model, split
from patrec_syntax.inference.algorithms.stochastic.stepwise import Model, Trainer
from patrec_syntax.regular.automaton import Automaton
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.dense import Dense, forward_backward

_LADDER = (1, 2, 4, 8, 16, 32, 64, 96, 128, 192)
_MOST_CELLS = 2_000_000
_SHRINK = 0.85
_NOTICEABLE = 0.003
"""Nats a string."""
_TOLERATED = 0.002
"""The share of the score that merging may lose before it stops, since a later merge may win it back."""
_PROMISING = 0.01
_RIVAL = 0.003
"""The shares by which a model may fall short of the best, and still be merged down, or grown again."""


class Sizing:
    """`charge` is taken from the mean log likelihood for each nat of the grammar."""

    def __init__(self, fold: Fold, charge: float, work: float, seed: int) -> None:
        self._held_out, self._charge, self._work = fold.held_out, charge, work
        self._trainer = Trainer(fold.training, np.random.default_rng(seed))
        self._ladder = [states for states in _LADDER if states <= most_states(len(fold.training.alphabet))]
        self._best: dict[bool, tuple[float, Model]] = {}

    @property
    def best(self) -> Model:
        return max(self._best.values(), key=lambda found: found[0])[1]

    def rounds(self) -> Iterator[None]:
        """Search, and pause now and then."""
        oversize = self._climb()
        yield
        self._shrink(oversize)
        yield
        self._shrink(self._fresh(self._larger(self.best.states), tied=True))
        failures = 0
        while failures < 2 and self._has_time:
            yield
            before = self._record
            for tied in sorted(self._best, key=lambda tied: -self._best[tied][0]):
                score, model = self._best[tied]
                if self._has_time and self._is_near(score, _RIVAL):
                    self._shrink(self._regrown(model, afresh=failures == 1))
            failures = 0 if self._record > before + _NOTICEABLE else failures + 1

    @property
    def _has_time(self) -> bool:
        return self._trainer.work < self._work

    @property
    def _record(self) -> float:
        return max(score for score, _ in self._best.values())

    def _is_near(self, score: float, share: float) -> bool:
        return score >= self._record * (1 + share)

    def _climb(self) -> Model:
        """A model one rung above the best."""
        models, scores = [], []
        for states in self._ladder:
            models.append(self._fresh(states, tied=False))
            scores.append(self._score(models[-1]))
            peak = int(np.argmax(scores))
            if len(scores) - peak > (1 if states > 16 else 2) or self._trainer.work > self._work / 2:
                break
        return models[min(peak + 1, len(models) - 1)]

    def _shrink(self, model: Model) -> None:
        record = score = self._score(model)
        while model.states > 1 and score >= record * (1 + _TOLERATED) and self._has_time:
            if model.tied and not self._is_near(record, _PROMISING):
                return
            model = _smaller(self._trainer, model)
            score = self._score(model)
            record = max(record, score)

    def _larger(self, states: int) -> int:
        return next((rung for rung in self._ladder if rung >= 1.5 * states), self._ladder[-1])

    def _regrown(self, model: Model, afresh: bool) -> Model:
        states = self._larger(model.states)
        if afresh:
            return self._fresh(states, model.tied)
        return self._trainer.trained(split(model, states, self._trainer.random))

    def _fresh(self, states: int, tied: bool) -> Model:
        return self._trainer.trained(random_model(self._trainer.corpus, states, tied, self._trainer.random))

    def _score(self, model: Model) -> float:
        logps = forward_backward(model.weights(), self._held_out, 1e-7, count=False).logps
        logp = float(np.average(logps, weights=self._held_out.weights))
        score = logp - self._charge * arcs_nats(model.rules, model.states, len(self._held_out.alphabet))
        if model.tied not in self._best or score > self._best[model.tied][0]:
            self._best[model.tied] = score, model
        return score


def most_states(symbols: int) -> int:
    """What memory and time allow, for an alphabet of this size."""
    return max(math.isqrt(_MOST_CELLS // max(symbols, 1)), 1)


def afresh(corpus: Corpus, states: int, tied: bool, seed: int) -> Automaton:
    """Train with twice the states, and merge down."""
    if (longest := int(corpus.lengths.max())) * states**2 > limits.work:
        raise past_limit(f"a string of {longest:,} symbols is too long for {states:,} states", "work")
    trainer = Trainer(corpus, np.random.default_rng(seed))
    model = trainer.trained(random_model(corpus, 2 * states, tied, trainer.random))
    while model.states > states:
        model = _smaller(trainer, model, states)
    return pruned(model.automaton(corpus.alphabet), corpus).trimmed()


def continued(model: Model, corpus: Corpus, seed: int) -> Automaton:
    """Train a model further, on a corpus that may be larger than the one that it has counted."""
    trainer = Trainer(corpus, np.random.default_rng(seed))
    growth = np.float32(trainer.symbols / model.visits.sum())
    model = Model(Dense(*(table * growth for table in model.counts)), model.tied)
    return pruned(trainer.trained(model, is_settled=True).automaton(corpus.alphabet), corpus).trimmed()


def _smaller(trainer: Trainer, model: Model, least: int = 1) -> Model:
    return trainer.trained(merged(model, max(int(model.states * _SHRINK), least)), is_settled=True)
