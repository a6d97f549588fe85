"""From an automaton's expected counts on a corpus to one that has only the arcs that the corpus needs."""

import numpy as np

from patrec_syntax.regular.automaton import Automaton
from patrec_syntax.regular.corpus import Corpus

_NEGLIGIBLE = 0.3
_FLOOR = 1e-9


def counted(automaton: Automaton, corpus: Corpus) -> Automaton:
    """With expected counts for weights. Normalising it completes a round of Baum-Welch."""
    counts = automaton.counts(corpus)
    return automaton.weighted(counts.arcs, counts.final)


def pruned(counts: Automaton, corpus: Corpus) -> Automaton:
    """Normalised, without the negligible counts that no string needs. The states keep their numbers."""
    arcs, final, least = counts.weight >= _NEGLIGIBLE, counts.final >= _NEGLIGIBLE, _NEGLIGIBLE
    whole, lost = counts.normalized(), corpus.weighted(np.ones(len(corpus)))
    while True:
        kept = counts.weighted(counts.weight, counts.final * final).select(arcs).normalized()
        lost = lost.select(kept.totals(lost) == -np.inf)
        if not lost or least < _FLOOR:
            return kept
        needed = whole.counts(lost)
        arcs, final, least = arcs | (needed.arcs >= least), final | (needed.final >= least), least / 2
