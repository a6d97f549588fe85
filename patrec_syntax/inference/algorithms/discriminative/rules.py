"""A grammar's rule weights for discriminative training: on its automaton, or else on the parser."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from patrec_base import Array, InputError
from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.discriminative.weights import ArcWeights, Weights
from patrec_syntax.inference.algorithms.weighting.reweighting import (
    LEAST_WEIGHT,
    heads_of,
    reweighted,
    weights_of,
)
from patrec_syntax.inputs.text import Cutter
from patrec_syntax.parsing.result import Parse
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.reading import automaton_of
from patrec_syntax.strings.parser import as_lattice


def rule_weights(grammar: Grammar, samples: Sequence[Any]) -> "RuleWeights":
    """The quickest way to train this grammar on these texts, lists of symbols or lattices."""
    if grammar.edits is None and (corpus := _corpus(grammar, samples)) is not None:
        # Each rule weighs its rank, so that the automaton's weights tell which rule they came from.
        ranks = weights_of(grammar)[::-1].argsort(kind="stable").argsort()[::-1]
        marked = automaton_of(reweighted(grammar, ((ranks + 1) / (len(ranks) + 1)).tolist(), ""))
        if marked is not None:
            return _RegularWeights(grammar, samples, ArcWeights(marked, corpus), ranks)
    return RuleWeights(grammar, samples)


class RuleWeights(Weights):
    """Each sample is parsed, with the grammar's own `%edits` if it has any."""

    def __init__(self, grammar: Grammar, samples: Sequence[Any]) -> None:
        self._grammar, self._samples = grammar, samples
        self.heads = heads_of(grammar)
        # Under sums of 1 or less, no shift can make a cycle gain weight.
        weights = weights_of(grammar)
        self.initial = weights / np.bincount(self.heads, weights).clip(min=1)[self.heads]

    def grammar(self, weights: Array) -> Grammar:
        least = np.minimum(self.initial, LEAST_WEIGHT)
        return reweighted(self._grammar, np.maximum(weights, least).tolist(), self._grammar.comment)

    def totals(self, weights: Array, rows: Array) -> Array:
        grammar = self.grammar(weights)
        totals = np.array([self._parse(grammar, row).total() for row in rows], np.float64)
        if np.isposinf(totals).any():
            raise InputError(f"under {grammar!r}, the sum over a sample's derivations is infinite")
        return totals

    def counts(self, weights: Array, rows: Array, factors: Array) -> Array:
        grammar, counts = self.grammar(weights), np.zeros(len(weights))
        for row, factor in zip(rows, factors, strict=True):
            counts += factor * self._parse(grammar, row).expected_counts()
        return counts

    def _parse(self, grammar: Grammar, row: int) -> Parse:
        return grammar.parse(self._samples[row], edits=grammar.edits)


class _RegularWeights(RuleWeights):
    def __init__(self, grammar: Grammar, samples: Sequence[Any], arcs: ArcWeights, ranks: Array) -> None:
        super().__init__(grammar, samples)
        self._arcs, count = arcs, len(ranks)
        # After the rules come two places for the weights that are no rule's: 0 and 1.
        by_mark = np.concatenate([[count], ranks.argsort(), [count + 1]])
        self._rules = by_mark[np.rint(arcs.initial * (count + 1)).astype(np.int64)]

    def totals(self, weights: Array, rows: Array) -> Array:
        return self._arcs.totals(np.append(weights, [0, 1])[self._rules], rows)

    def counts(self, weights: Array, rows: Array, factors: Array) -> Array:
        counts = self._arcs.counts(np.append(weights, [0, 1])[self._rules], rows, factors)
        return np.bincount(self._rules, counts, len(weights) + 2)[:-2]


def _corpus(grammar: Grammar, samples: Sequence[Any]) -> Corpus | None:
    """None unless each sample is one certain row of symbols."""
    cutter, strings = Cutter(grammar.primitives, not grammar.whole_words), []
    for sample in samples:
        lattice = cutter.lattice(sample) if isinstance(sample, str) else as_lattice(sample)
        if lattice.logps.any() or not np.array_equal(lattice.starts, np.arange(lattice.last)):
            return None
        strings.append([name for name in lattice.symbols_of(lattice.starts) if not cutter.skips(name)])
    return Corpus.of(strings, grammar.primitives)
