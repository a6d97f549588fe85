"""Cross-validation of stochastic automata: the likelihood of held-out strings, less a charge for size."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from patrec_base import LimitError
from patrec_base.progress import track
from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.choosing.description import arcs_nats, grammar_nats
from patrec_syntax.inference.algorithms.choosing.folds import folds_of
from patrec_syntax.inference.algorithms.choosing.neighbours import FEW_STRINGS, adds_neighbours
from patrec_syntax.inference.algorithms.weighting.smoothing import background, background_share
from patrec_syntax.inference.task import String, Task
from patrec_syntax.regular.automaton import Automaton
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.writing import grammar_of

_MOST_ARCS = 20_000
_PATIENCE = 2
_TIE_BREAK = 0.01
_FEW = 500
_PULL = 10.0
"""The counts with which a state holds on to its weights when they are tuned."""
_NATS_FOR_UNSEEN_EMPTY = 30.0
"""People who list strings that are not empty seldom mean the empty one as well."""


@dataclass(frozen=True)
class Candidate:
    """One method at one size."""

    name: str
    fit: Callable[[Corpus], Automaton]
    nonterminals: Callable[[Automaton], Sequence[str] | None] = lambda _: None
    class_of: Callable[[str], str] = lambda symbol: symbol


@dataclass(frozen=True)
class Trial:
    candidate: Candidate
    logp: float
    """Of a held-out string, on average."""
    score: float
    """`logp`, less the charge for size. It is `-inf` if the automaton accepts too much."""
    arcs: int


def _sizes_charged(distinct: int) -> float:
    """A few samples could not pay for any structure, and many would pay for every quirk of frequency."""
    return min(max(distinct / 100, 0.4), 2.0)


class Validation:
    """The folds of one task, on which any way of fitting an automaton can be tried.

    A smooth grammar is for scoring, so its size only breaks near ties. Any other is for reading and
    rejecting. Its size is set against the distinct samples only, since repeats say little about a language.
    If it `is_wary`, that of a few samples may have no neighbours that they lack.
    """

    def __init__(self, task: Task[String], is_wary: bool = False) -> None:
        self.task = task
        self.corpus = Corpus.counted(task.positives, task.alphabet)
        self.negatives = Corpus.of(task.negatives, task.alphabet)
        self.folds = folds_of(self.corpus, np.random.default_rng(task.seed))
        samples, distinct = len(task.positives), len(self.corpus)
        is_few = distinct < FEW_STRINGS and len(self.corpus.symbols) < _MOST_ARCS
        self._is_wary = is_wary and is_few and not task.smooth
        self.charge = _TIE_BREAK / max(samples, _FEW) if task.smooth else _sizes_charged(distinct) / distinct
        """Taken from the score for each nat of the grammar."""
        # A grammar that will have no background is scored with a tiny one, so that rejecting costs dearly.
        self._share = background_share(self.corpus) if task.smooth else min(samples + 1, 300) ** -4.0
        self._backgrounds = [background(fold.training).totals(fold.held_out) for fold in self.folds]

    def trial(self, candidate: Candidate) -> Trial:
        automata = [candidate.fit(fold.training) for fold in self.folds]
        logp, is_small = self._held_out_logp(automata), len(automata) > 1
        # What is charged for is the grammar that would be returned, unless that takes long to fit.
        final = candidate.fit(self.corpus) if is_small or self.negatives else automata[0]
        if is_small:
            # Fitted to everything, a method may come out much coarser than it did on the folds.
            own = self._tuned(final, self.corpus).totals(self.corpus)
            logp = min(logp, float(np.average(own, weights=self.corpus.weights)))
        is_rash = self._is_wary and adds_neighbours(final, self.corpus, candidate.class_of)
        is_out = is_rash or self._accepts_negative(final)
        score = -math.inf if is_out else logp - self.charge * self._nats(final)
        return Trial(candidate, logp, score, len(final.weight))

    def best(self, ladder: Iterable[Candidate]) -> Trial:
        """Try a method at growing sizes, until a few in a row have fallen short or one is huge."""
        trials: list[Trial] = []
        for candidate in ladder:
            try:
                trials.append(trial := self.trial(candidate))
            except LimitError:
                if not trials:
                    raise
                break
            record = max(trial.score for trial in trials)
            if all(trial.score < record for trial in trials[-_PATIENCE:]) or trial.arcs > _MOST_ARCS:
                break
        return max(trials, key=lambda trial: trial.score)

    def grammar(self, candidate: Candidate) -> Grammar:
        """The candidate fitted to all the samples."""
        automaton = candidate.fit(self.corpus)
        comment = f"Learned from {self.task} by {candidate.name}."
        return grammar_of(automaton, comment, candidate.nonterminals(automaton))

    def learned(self, ladder: Sequence[Candidate]) -> Grammar:
        """The grammar of the only candidate, or else of the best."""
        if len(ladder) == 1:
            return self.grammar(ladder[0])
        grammar = self.grammar(self.best(track(ladder, "Validating")).candidate)
        grammar.comment += f"\nThe size was chosen {self}."
        return grammar

    def __str__(self) -> str:
        if len(self.task.positives) == 1:
            return "on the sample itself"
        held = sum(round(fold.held_out.weights.sum()) for fold in self.folds)
        return f"on {len(self.folds)} folds" if len(self.folds) > 1 else f"on {held:,} held-out samples"

    def _held_out_logp(self, automata: list[Automaton]) -> float:
        logps = [
            np.logaddexp(self._tuned(automaton, training).totals(held_out), math.log(self._share) + fallback)
            for automaton, (training, held_out), fallback in zip(
                automata, self.folds, self._backgrounds, strict=True
            )
        ]
        weights = np.concatenate([fold.held_out.weights for fold in self.folds])
        return float(np.average(np.concatenate(logps), weights=weights))

    def _tuned(self, automaton: Automaton, corpus: Corpus) -> Automaton:
        """Where a language is being chosen, weights that were kept even for the reader lose nothing."""
        if self.task.smooth or len(self.folds) == 1:
            return automaton
        counts = automaton.counts(corpus)
        return automaton.weighted(
            counts.arcs + _PULL * automaton.weight, counts.final + _PULL * automaton.final
        ).normalized()

    def _nats(self, automaton: Automaton) -> float:
        if len(automaton.weight) > _MOST_ARCS:
            return arcs_nats(len(automaton.weight), automaton.states, len(automaton.alphabet))
        adds_empty = self.corpus.lengths.all() and automaton.totals(Corpus.of([()]))[0] > -np.inf
        return grammar_nats(grammar_of(automaton)) + (_NATS_FOR_UNSEEN_EMPTY if adds_empty else 0.0)

    def _accepts_negative(self, automaton: Automaton) -> bool:
        return bool(self.negatives) and automaton.bests(self.negatives).max() > -np.inf
