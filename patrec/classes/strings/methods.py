"""The ways of learning a smooth model of each class. A model becomes a grammar only once it is chosen."""

import math
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from functools import cache
from threading import Lock
from typing import Any

import numpy as np

from patrec.classes.strings.labelled import Labelled
from patrec.classes.strings.scorers import Costs, Nearest, score_of
from patrec_base import Array
from patrec_base.batches import spread
from patrec_syntax import Grammar
from patrec_syntax.inference import registry
from patrec_syntax.inference.algorithms.correcting.costs import learned_edits
from patrec_syntax.inference.algorithms.correcting.prototypes import Prototypes
from patrec_syntax.inference.algorithms.discriminative.training import Regimen, trained
from patrec_syntax.inference.algorithms.discriminative.weights import ArcWeights, ChainWeights
from patrec_syntax.inference.algorithms.merging.dfa import Dfa
from patrec_syntax.inference.algorithms.merging.quotient import sample_tree
from patrec_syntax.inference.algorithms.merging.search import Search
from patrec_syntax.inference.algorithms.stochastic.chains import fit_chain
from patrec_syntax.inference.algorithms.stochastic.contexts import k_testable
from patrec_syntax.inference.algorithms.weighting.reweighting import reweighted, weights_of
from patrec_syntax.inference.algorithms.weighting.smoothing import background, background_share, smoothed
from patrec_syntax.inference.strings import chunk_merge
from patrec_syntax.regular.automaton import Automaton, mixture
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.reading import automaton_of

Model = Automaton | Nearest | Grammar
Models = Callable[[int], Model | None]
"""Learns the model of one class, if it finds one."""
Method = Callable[[Labelled], Models]

BONUS = 1e9
"""Multiplies a context-free grammar's weights. It derives no string of another class, so to be derived by it
is far better evidence than to be likely."""
_FAINT = 1e-9
"""The background's share where a model's own verdict is to prevail."""


def scores_under(model: Model, strings: Labelled) -> Array:
    if isinstance(model, Grammar) and model.edits is None:
        model = automaton_of(model) or model
    if isinstance(model, Automaton):
        return model.totals(strings.corpus)
    if isinstance(model, Nearest):
        return np.array([model.score(string) for string in strings.strings])
    return np.array([score_of(model.parse(string, edits=model.edits)) for string in strings.strings])


def work_to_score(model: Model, length: float) -> float:
    """For each symbol of a string of this length, in steps of a nanosecond or so."""
    if isinstance(model, Automaton):
        return model.layout.work_per_symbol / 3
    if isinstance(model, Nearest):
        return len(model.prototypes.corpus.symbols) / 2 + 1000
    return 3e4 + 20 * length**2


def inferring(method: registry.Method, options: Mapping[str, Any]) -> Method:
    """By a method of `infer`."""
    return lambda data: lambda label: method(data.task(label, method.needs_negatives, smooth=True), **options)


def each_alone(fit: Callable[[Corpus, int], Automaton], is_smooth: bool = False) -> Method:
    """`fit` gets a class's strings and the seed."""

    def model(data: Labelled, label: int) -> Automaton:
        automaton = fit(own := data.own(label), data.seed)
        return automaton if is_smooth else _backed(automaton, data, background_share(own))

    return lambda data: lambda label: model(data, label)


def n_grams(k: int) -> Method:
    return each_alone(lambda corpus, _: k_testable(corpus, k, backs_off=True), is_smooth=True)


def chains(data: Labelled) -> Models:
    """Strings of under half the usual length are left to the background, or all steps would be long."""

    def model(label: int) -> Automaton:
        own = data.own(label)
        is_usual = own.lengths >= own.mean_length / 2
        share = _FAINT + float(np.average(~is_usual, weights=own.weights))
        return _backed(fit_chain(own.select(is_usual)), data, share)

    return model


def prototypes(data: Labelled) -> Models:
    """The canonical grammars, with one table of costs for all, so that their scores can be compared."""
    edits = learned_edits(data.corpus, data.truth, data.seed, data.effort)
    costs = Costs(edits, {name: index for index, name in enumerate(data.corpus.alphabet)})

    def model(label: int) -> Nearest:
        own = data.own(label)
        return Nearest(Prototypes.of(own.weighted(own.weights / own.weights.sum())), costs)

    return model


def acceptors(effort: float, most_steps: float = math.inf, must_compress: bool = False) -> Method:
    """EDSM, for each class against the rest. Of two classes, the second takes what the first rejects.

    With `must_compress`, an automaton that takes longer to describe than the labels is no model of them.
    """
    shared = Lock()

    @cache
    def merged(data: Labelled, label: int) -> Dfa | None:
        task = data.task(label, with_negatives=True, smooth=False, effort=effort)
        search = Search(sample_tree(task), task.seed, task.effort, most_steps)
        list(search.rounds())
        return None if must_compress and search.share(search.best) >= 1 else search.best

    def model(data: Labelled, label: int) -> Automaton | None:
        is_second = data.classes == 2 and label == 1
        with shared if data.classes == 2 else nullcontext():  # Or two threads would run the same search.
            dfa = merged(data, label - is_second)
        if dfa is None:
            return None
        accepting = np.append(dfa.accepting, False) != is_second
        bare = Automaton.deterministic(data.corpus.alphabet, dfa.completed, accepting).trimmed()
        counts = bare.normalized().counts(data.own(label))
        return _backed(bare.weighted(counts.arcs + 1, counts.final + bare.final).normalized(), data, _FAINT)

    return lambda data: lambda label: model(data, label)


def phrases(effort: float) -> Method:
    """Chunking and merging, against the other classes."""

    @cache
    def model(data: Labelled, label: int) -> Grammar | None:
        task = data.task(label, with_negatives=True, smooth=False, effort=effort)
        if (grammar := chunk_merge.find(task)) is None:
            return None
        smooth = smoothed(grammar, task.positives, task.alphabet, _FAINT)
        return reweighted(smooth, [BONUS, *weights_of(smooth)[1:]], smooth.comment)

    return lambda data: lambda label: model(data, label)


def discriminative(base: Method, is_chain: bool, regimen: Regimen) -> Method:
    """`base` must give automata."""

    def models(data: Labelled) -> Models:
        learned = spread(base(data), range(data.classes), "Learning", threads=True)
        automata = [one for one in learned if isinstance(one, Automaton)]
        classes = [(ChainWeights if is_chain else ArcWeights)(one, data.corpus) for one in automata]
        weights = trained(classes, data.truth, regimen)
        return lambda label: classes[label].automaton(weights[label])

    return models


def _backed(automaton: Automaton, data: Labelled, share: float) -> Automaton:
    return mixture([background(data.corpus), automaton], [share, 1 - share])
