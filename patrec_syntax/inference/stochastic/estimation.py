"""The Baum-Welch algorithm over a fixed set of arcs, and dropping the arcs that it leaves unused."""

import numpy as np

from patrec_base import Array
from patrec_syntax.regular.automaton import Automaton
from patrec_syntax.regular.corpus import Corpus

_CONVERGED = 1e-4
"""Nats a symbol."""


def reestimated(
    automaton: Automaton, corpus: Corpus, rounds: int = 1, prior: Array | float = 0.0
) -> Automaton:
    """After at most so many rounds of Baum-Welch. One round is exact for a deterministic automaton.

    `prior` is added to each arc's count. Strings that the automaton rejects are left out.
    """
    before, symbols = -np.inf, corpus.weights @ (corpus.lengths + 1)
    for _ in range(rounds):
        counts = automaton.counts(corpus)
        automaton = automaton.weighted(counts.arcs + prior, counts.final).normalized()
        logp = corpus.weights @ np.where(counts.logps > -np.inf, counts.logps, 0.0)
        if abs(logp - before) < _CONVERGED * symbols:
            break
        before = logp
    return automaton


def pruned(automaton: Automaton, corpus: Corpus, least: float) -> Automaton:
    """With weight 0 for what the corpus uses less than `least` times, unless one of its strings needs it."""
    counts = automaton.counts(corpus)
    arcs, final = counts.arcs >= least, counts.final >= least
    while True:
        kept = automaton.weighted(counts.arcs * arcs, counts.final * final).normalized()
        lost = (kept.select(arcs).totals(corpus) == -np.inf) & (counts.logps > -np.inf)
        if not lost.any() or not least:
            return kept
        needed = automaton.counts(corpus.select(lost).weighted(np.ones(lost.sum())))
        arcs, final = arcs | (needed.arcs >= least), final | (needed.final >= least)
        least /= 2
