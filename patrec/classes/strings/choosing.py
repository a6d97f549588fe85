"""Choosing a method by cross-validation, within a budget of work.

Candidates challenge the leader one at a time, cheapest first, and drop out after the first fold that leaves
them clearly behind.
"""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from patrec.classes.strings import candidates
from patrec.classes.strings.candidates import MOST_ARCS, Candidate
from patrec.classes.strings.labelled import Labelled
from patrec.classes.strings.methods import BONUS
from patrec.classes.strings.trials import Attempt, Trial
from patrec_base import LimitError
from patrec_base.progress import track
from patrec_syntax.inference.algorithms.discriminative.training import Regimen

_BUDGET = 9e10
_LARGEST_SHARE = 0.25
"""Of the budget, for any one candidate but the discriminative."""
_KEPT_BACK = 0.45
"""Of the budget, for discriminative training."""
_ENOUGH = 1200
"""Held-out strings."""
_MANY_ERRORS = 0.1
_TIGHTER = 0.3
"""Nats a string."""
_FOLDS_FOR_PHRASES = 2
_FLATTER = 0.6
"""Discriminative training scales the scores by this much less than would make them honest probabilities."""


class Contest:
    """The search of `auto`. With `stochastic_only`, among methods whose weights can be trained on."""

    def __init__(self, data: Labelled, stochastic_only: bool = False) -> None:
        self._data, self._folds = data, data.folds(_ENOUGH)
        self._budget = self._left = _BUDGET * data.effort
        self._leader: Trial | None = None
        self._stochastic: Trial | None = None
        for candidate in track(self._entrants() if self._folds else (), "Choosing a method"):
            if candidate.is_stochastic or not stochastic_only:
                self._challenge(candidate, self._allowance)

    def best(self) -> tuple[tuple[Candidate, ...], Trial | None]:
        """A candidate for each class, and how they did if that is known."""
        data = self._data
        if self._leader is None:
            return (candidates.unproven(data),) * data.classes, None
        if self._leader.uses("edsm") or self._errors > _MANY_ERRORS:
            self._try_phrases(self._leader)
        if self._errors and self._leader.is_above_chance():
            self._challenge(self.discriminative({}), self._left)
        elif self._errors and self._is_sizeable and (last := candidates.last_resort(data)):
            # Only state merging goes from chance to perfect with a few more samples and a longer search.
            return (last,) * data.classes, None
        return self._leader.candidates, self._leader

    def discriminative(self, options: Mapping[str, Any]) -> Candidate:
        """The best of the stochastic candidates, trained further."""
        if (trial := self._stochastic) is None:
            return candidates.discriminative(
                candidates.n_gram(self._data, 2), self._data, Regimen(**options), 0
            )
        # N-grams learn the training strings by heart, and a wide margin only makes that worse.
        margin = Regimen.margin if trial.candidates[0].is_chain else 1.0
        regimen = Regimen(**{"scale": _FLATTER * max(trial.scale, 0.1), "margin": margin, **options})
        return candidates.discriminative(trial.candidates[0], self._data, regimen, trial.to_score)

    @property
    def _errors(self) -> float:
        return float(self._leader.is_wrong.mean()) if self._leader else 0.0

    @property
    def _is_sizeable(self) -> bool:
        return sum(map(len, self._folds)) >= _ENOUGH / 4

    @property
    def _allowance(self) -> float:
        return min(self._left - _KEPT_BACK * self._budget, _LARGEST_SHARE * self._budget)

    def _entrants(self) -> Iterator[Candidate]:
        """Each is drawn only once those before it have been tried."""
        failures = 0
        for candidate in candidates.n_grams(self._data):
            yield candidate
            failures = 0 if self._stochastic and candidate in self._stochastic.candidates else failures + 1
            if failures == 2:
                break
        yield from candidates.alignments(self._data)
        yield from (candidate for candidate in candidates.languages(self._data) if self._errors)

    def _challenge(self, candidate: Candidate, allowance: float) -> None:
        if (trial := self._tried(candidate, allowance, len(self._folds))) is None:
            return
        if candidate.is_stochastic and (self._stochastic is None or trial.beats(self._stochastic)):
            self._stochastic = trial
        if self._leader is None or (trial := trial.with_help_from(self._leader)).beats(self._leader):
            self._leader = trial

    def _try_phrases(self, leader: Trial) -> None:
        """An automaton may fit the labels of a context-free language, but makes its members less likely."""
        candidate = candidates.chunk_merge(self._data)
        if not candidate or not (trial := self._tried(candidate, self._allowance, _FOLDS_FOR_PHRASES)):
            return
        trial = trial.with_help_from(leader)
        is_tighter = trial.gain_over(leader, candidate) > math.log(BONUS) + _TIGHTER
        if trial.beats(leader) or (is_tighter and trial.lead_over(leader) == 0):
            # The search may yet fail on all the strings. What it finds there is kept for later.
            labels = [label for label, used in enumerate(trial.candidates) if used is candidate]
            self._leader = trial if all(map(candidate.method(self._data), labels)) else leader

    def _tried(self, candidate: Candidate, allowance: float, folds: int) -> Trial | None:
        """On as many folds as leave enough to learn from all the data. None if it drops out."""
        trial, floor = None, self._left - allowance + candidate.to_learn
        rival = self._stochastic if candidate.is_stochastic else self._leader
        for fold in self._folds[:folds]:
            if rival and self._left - candidate.to_learn < floor:
                break
            self._left -= candidate.to_learn
            try:
                attempt = Attempt(candidate, self._data, fold)
            except LimitError:
                return None
            is_too_large = attempt.arcs > MOST_ARCS * max(self._data.effort, 1)
            if rival and (attempt.has_failed or is_too_large or self._left - attempt.work < floor):
                break
            self._left -= attempt.work
            trial = attempt.added_to(trial)
            if rival and trial.trails(rival) and trial.with_help_from(rival) is trial:
                return None
        return trial
