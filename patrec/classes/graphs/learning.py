"""Learning a grammar of prototypes for each class, within a counted budget.

Work is counted as the product of two graphs' sizes, summed over the pairs that are matched.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from patrec.classes.graphs.consensus import Consensus
from patrec.classes.graphs.costs import PASSES, HeldOut, learned_weights, with_classmates
from patrec.classes.graphs.labelling import Labellers
from patrec.classes.graphs.matcher import GraphMatcher
from patrec.classes.graphs.prototypes import Prototypes
from patrec.classes.graphs.symbols import Symbols
from patrec.classes.graphs.views import Encoded, Encoder, Structure
from patrec.classes.matcher import Course, Lesson
from patrec.models.grammars import StoredGrammars
from patrec_base import Array
from patrec_base.batches import spread

_FOR_COSTS, _FOR_CONSENSUS, _FOR_HOLDING_OUT = 1.8e9, 5e8, 5e8
"""Together about a minute."""
_FOR_ONE_INPUT = 2.5e7
_MOST_IN_CLASS = 2000
_MOST_HELD_OUT = 1000


def learn_prototypes(course: Course, graphs: Sequence[Any], labellers: Labellers) -> Lesson:
    rng = np.random.default_rng(course.seed)
    names, classes = course.numbered()
    structures = [Structure.of(graph) for graph in graphs]
    encoder = Encoder.of(structures, rng)
    encoded = [encoder.encode(structure) for structure in structures]
    sizes = np.array([graph.size for graph in encoded])
    # Long vectors make the detector the greater part of the work.
    effort = course.effort / (1 + max(vectors.shape[1] for vectors in encoded[0].vectors) / 50)
    ranks = _ranks(classes, sizes, rng)

    def untrained(chosen: Array) -> tuple[Prototypes, list[Encoded]]:
        own = [encoded[index] for index in chosen]
        return Prototypes.untrained(encoder, own, classes[chosen]), own

    sample = _sample(ranks, classes, sizes, 8, np.sqrt(effort * _FOR_COSTS / PASSES))
    weights = learned_weights(*untrained(sample), rng)
    room = max(effort * _FOR_ONE_INPUT / sizes.mean(), sizes[ranks < 3].sum())
    kept = _sample(ranks, classes, sizes, 1, room)
    prototypes, own = untrained(kept)
    prototypes = prototypes.weighted(weights)
    consensus = Consensus.among(prototypes, own, effort * _FOR_CONSENSUS)
    prototypes = consensus.applied(prototypes)
    symbols = Symbols.of(prototypes, [structures[index] for index in kept])
    texts = {
        name: symbols.grammar(prototypes.members(index).tolist(), prototypes.rule_weights[index]).to_text()
        for index, name in enumerate(names)
    }
    grammars = StoredGrammars(texts)
    matcher = GraphMatcher(grammars, labellers, prototypes, grammars.digests())
    count = int(min(_MOST_HELD_OUT, effort * _FOR_HOLDING_OUT / (sizes[kept].sum() * sizes.mean())))
    trials = _trials(prototypes, consensus, own, rng.permutation(with_classmates(prototypes))[:count])
    return Lesson(matcher, _summary(prototypes, len(graphs)), *trials)


def _ranks(classes: Array, sizes: Array, rng: np.random.Generator) -> Array:
    """Each graph's place in a shuffle of its class. Empty graphs would repeat a rule, so one is enough."""
    ranks = np.zeros(len(classes), int)
    for index in np.unique(classes):
        members = rng.permutation((classes == index).nonzero()[0])
        ranks[members] = np.arange(len(members))
        ranks[members[sizes[members] == 2][1:]] = _MOST_IN_CLASS
    return ranks


def _sample(ranks: Array, classes: Array, sizes: Array, each: int, room: float) -> Array:
    """The classes take turns to give `each` graphs, until their sizes fill the room. In order of class."""
    order = np.lexsort((ranks, classes, ranks // each))
    order = order[ranks[order] < _MOST_IN_CLASS]
    order = order[: max(1, sizes[order].cumsum().searchsorted(room, "right"))]
    return order[classes[order].argsort(kind="stable")]


def _trials(
    prototypes: Prototypes, consensus: Consensus, graphs: Sequence[Encoded], chosen: Array
) -> tuple[Array, Array, Array]:
    """The scores, classes and fits of held-out graphs."""
    held_out = HeldOut(prototypes, consensus, graphs, chosen)
    rows = list(spread(held_out.scores, chosen.tolist(), "Holding out"))
    scores = np.reshape(rows, (len(chosen), len(prototypes.rule_weights)))
    fits = [prototypes.fit(graphs[own], row.max()) for own, row in zip(chosen, scores, strict=True)]
    return scores, prototypes.classes[chosen], np.array(fits)


def _summary(prototypes: Prototypes, count: int) -> str:
    parts = [f"{len(prototypes)} prototypes" + f" of the {count} graphs" * (len(prototypes) < count)]
    for side, detector in zip(("nodes", "edges"), prototypes.detectors, strict=True):
        importance = detector.importance()
        least = max(importance.values(), default=0.0) / 4
        ranked = sorted(importance, key=importance.__getitem__, reverse=True)[:3]
        if chief := [name for name in ranked if importance[name] > least]:
            parts.append(f"{side} compared chiefly by {', '.join(chief)}")
    return "; ".join(parts)
