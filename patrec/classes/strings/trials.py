"""How a choice of methods did on held-out strings, and which of two choices is the better."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from patrec.classes.strings.candidates import FEW_CLASSES, Candidate
from patrec.classes.strings.labelled import Labelled
from patrec.classes.strings.methods import scores_under, work_to_score
from patrec_base import Array
from patrec_base.batches import spread
from patrec_syntax.regular.automaton import Automaton

_SCALES = (1.0, 0.7, 0.5, 0.35, 0.25, 0.15, 0.08, 0.03, 0.01)
_WORST_LOSS = 7.0
"""In nats, so that a few wrong labels do not decide."""
_SURE = 2.0
"""In standard errors."""
_NOTICEABLE_SHARE, _NOTICEABLE_FALL = 0.02, 0.001
"""Of the mean loss."""


@dataclass(frozen=True, eq=False)
class Trial:
    """All trials of one search have the same first rows, though some go on for longer."""

    candidates: tuple[Candidate, ...]
    """One for each class."""
    scores: Array
    rows: Array
    """Which strings of `data` were held out."""
    data: Labelled
    to_score: float
    """The work for one symbol under all the classes."""

    @cached_property
    def truth(self) -> Array:
        truth: Array = self.data.truth[self.rows]
        return truth

    @cached_property
    def scale(self) -> float:
        """The factor that makes the scores the best guide to each class's probability."""
        return min(_SCALES, key=lambda scale: self._losses_at(scale).sum())

    @cached_property
    def losses(self) -> Array:
        return self._losses_at(self.scale)

    @cached_property
    def is_wrong(self) -> Array:
        wrong: Array = (self.scale * self.scores + self.data.log_priors).argmax(axis=1) != self.truth
        return wrong

    def uses(self, method: str) -> bool:
        return any(candidate.name == method for candidate in self.candidates)

    def _first(self, rows: int) -> "Trial":
        if rows >= len(self.truth):
            return self
        return replace(self, scores=self.scores[:rows], rows=self.rows[:rows])

    def lead_over(self, other: "Trial") -> int:
        """1 if it surely makes fewer errors, -1 if surely more, and 0 if the difference may be chance."""
        ours, theirs = self._beside(other)
        lead = _lead(ours.is_wrong, theirs.is_wrong)
        return (lead >= _SURE) - (lead <= -_SURE)

    def beats(self, other: "Trial") -> bool:
        """By accuracy. Where the difference may be chance, by the probability of the true classes."""
        if lead := self.lead_over(other):
            return lead > 0
        ours, theirs = self._beside(other)
        return bool(ours.losses.mean() < (1 - _NOTICEABLE_SHARE) * theirs.losses.mean() - _NOTICEABLE_FALL)

    def trails(self, other: "Trial") -> bool:
        """Whether it is so far behind that more folds would not help."""
        ours, theirs = self._beside(other)
        return _lead(ours.losses, theirs.losses) < -_SURE and ours.is_wrong.sum() >= theirs.is_wrong.sum()

    def gain_over(self, other: "Trial", candidate: Candidate) -> float:
        """By how much more the classes that use a candidate usually score their own strings."""
        ours, theirs = self._beside(other)
        rows = np.array([one is candidate for one in self.candidates])[ours.truth].nonzero()[0]
        return float(np.median((ours.scores - theirs.scores)[rows, ours.truth[rows]])) if len(rows) else 0.0

    def is_above_chance(self) -> bool:
        return _lead(self.is_wrong, self.truth != self.data.log_priors.argmax()) >= 1.5 * _SURE

    def with_help_from(self, other: "Trial") -> "Trial":
        """Itself or, if better, the other with this one's method for the classes where it surely helps."""
        can_mix = all(one.can_mix for one in self.candidates + other.candidates)
        if self.data.classes > FEW_CLASSES or not can_mix:
            return self
        ours, mixed = self._beside(other)
        for label, candidate in enumerate(ours.candidates):
            candidates = (*mixed.candidates[:label], candidate, *mixed.candidates[label + 1 :])
            scores = np.where(np.arange(len(candidates)) == label, ours.scores, mixed.scores)
            tried = replace(mixed, candidates=candidates, scores=scores)
            if tried.lead_over(mixed) > 0:
                mixed = tried
        is_new = mixed.candidates not in (other.candidates, self.candidates)
        return mixed if is_new and mixed.beats(self) else self

    def _beside(self, other: "Trial") -> tuple["Trial", "Trial"]:
        return self._first(len(other.truth)), other._first(len(self.truth))

    def _losses_at(self, scale: float) -> Array:
        logs = scale * self.scores.clip(min=-1e12) + self.data.log_priors
        logs -= logs[np.arange(len(logs)), self.truth][:, None]
        losses: Array = np.logaddexp.reduce(logs, axis=1).clip(max=_WORST_LOSS)
        return losses


class Attempt:
    """A candidate's models, learned without one fold."""

    def __init__(self, candidate: Candidate, data: Labelled, fold: Array) -> None:
        training = data.without(fold)
        learn = partial(candidate.fitted, candidate.method(training), training)
        self._data, self._fold, self._held_out = data, fold, data.select(fold)
        self._fitted = list(spread(learn, range(data.classes), "Learning", threads=True))
        self.has_failed = all(used is not candidate for used, _ in self._fitted)
        self.arcs = sum(len(model.weight) for _, model in self._fitted if isinstance(model, Automaton))
        self._to_score = sum(work_to_score(model, data.corpus.mean_length) for _, model in self._fitted)
        self.work = self._to_score * self._held_out.symbols
        """What scoring the fold will take."""

    def added_to(self, earlier: Trial | None) -> Trial:
        """The trial with this fold's scores too."""
        score, models = partial(scores_under, strings=self._held_out), [model for _, model in self._fitted]
        scores = np.array(list(spread(score, models, "Scoring", threads=True))).T
        if earlier is None:
            used = tuple(candidate for candidate, _ in self._fitted)
            return Trial(used, scores, self._fold, self._data, self._to_score)
        return replace(
            earlier, scores=np.vstack([earlier.scores, scores]), rows=np.append(earlier.rows, self._fold)
        )


def _lead(ours: Array, theirs: Array) -> float:
    """By how many standard errors our paired losses are the smaller."""
    gains = theirs.astype(np.float64) - ours
    return float(gains.sum()) / (math.sqrt(gains @ gains) or 1.0)
