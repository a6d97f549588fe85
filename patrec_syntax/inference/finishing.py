"""What every grammar that is learned from strings goes through: the test on the negatives, and smoothing."""

from collections.abc import Iterator
from itertools import compress
from typing import Any

import numpy as np

from patrec_base import InputError
from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.weighting.reweighting import rebuilt
from patrec_syntax.inference.algorithms.weighting.smoothing import smoothed
from patrec_syntax.inference.samples import shown
from patrec_syntax.inference.task import Task
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.reading import automaton_of


def finished(grammar: Grammar, task: Task[Any], method: str) -> Grammar:
    """Raises InputError if the grammar accepts a negative sample."""
    # Samples stay texts or lattices where the user gave a grammar to read them with.
    is_cut = all(isinstance(one, tuple) for one in task.positives + task.negatives)
    if (negative := next(_accepted(grammar, task.negatives, is_cut), None)) is not None:
        raise InputError(
            f"the grammar that `{method}` learns accepts the negative sample "
            f"{shown(negative, task.negatives)}; auto, edsm and chunk-merge learn from negatives"
        )
    if not task.smooth:
        return _kept_whole(grammar, task) if is_cut else grammar
    if is_cut:
        return smoothed(grammar, task.positives, task.alphabet)
    return smoothed(grammar, [grammar.parse(one).symbols for one in task.positives])


def _accepted(grammar: Grammar, samples: tuple[Any, ...], is_cut: bool) -> Iterator[Any]:
    if samples and is_cut and (automaton := automaton_of(grammar)):
        return compress(samples, automaton.bests(Corpus.of(samples, automaton.alphabet)) > -np.inf)
    return filter(grammar.parse, dict.fromkeys(samples))


def _kept_whole(grammar: Grammar, task: Task[Any]) -> Grammar:
    """With the words declared that would let a negative in as text, by being cut: `ab` into `a` and `b`."""
    known = grammar.primitives
    unknown = {symbol for symbol in task.alphabet if len(symbol) > 1 and symbol not in known}
    doubtful = (one for one in task.negatives if unknown and not unknown.isdisjoint(one))
    words = unknown.intersection(word for one in doubtful if grammar.parse(" ".join(one)) for word in one)
    return rebuilt(grammar, primitives=[*known, *sorted(words)]) if words else grammar
