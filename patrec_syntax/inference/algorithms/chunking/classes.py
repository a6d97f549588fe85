"""Word classes: symbols that have like neighbours, found by agglomerative Bayesian clustering."""

import math
from collections.abc import Sequence

import numpy as np

from patrec_base import Array
from patrec_syntax.inference.algorithms.chunking.sketch import FIRST_TERMINAL, Sketch, terminal, unused

_PSEUDO_COUNT = 0.5
_PASSES = 3


def word_classes(strings: Sequence[str], terminals: int, most_evidence: float) -> tuple[int, ...]:
    """A class for each terminal, numbered as they first appear.

    No terminal counts as more than `most_evidence` occurrences. If that is small, terminals that may stand in
    the same places fall together although they prefer different ones.
    """
    boundary = chr(FIRST_TERMINAL + terminals)
    text = np.array([ord(symbol) for symbol in boundary.join(["", *strings, ""])]) - FIRST_TERMINAL
    classes = np.arange(terminals)
    for _ in range(_PASSES):
        # Neighbours count by their classes of the last pass, so that rare words show their likeness.
        around = np.append(classes, classes.max() + 1)[text]
        counts = np.zeros((terminals + 1, 2, around.max() + 1))
        np.add.at(counts, (text[1:], 0, around[:-1]), 1)
        np.add.at(counts, (text[:-1], 1, around[1:]), 1)
        counts *= (most_evidence / counts.sum(2, keepdims=True).clip(min=1)).clip(max=1)
        classes = _clustered(counts[:-1])
    return tuple(classes.tolist())


def over_classes(strings: Sequence[str], classes: Sequence[int]) -> list[str]:
    table = {FIRST_TERMINAL + index: terminal(number) for index, number in enumerate(classes)}
    return [string.translate(table) for string in strings]


def over_symbols(sketch: Sketch, classes: Sequence[int]) -> Sketch:
    """Rules over classes as rules over their members."""
    lexicon, names = set[str](), {}
    for number in range(max(classes) + 1):
        members = [terminal(index) for index, own in enumerate(classes) if own == number]
        name = names[FIRST_TERMINAL + number] = members[0] if len(members) == 1 else unused(sketch | lexicon)
        lexicon |= {name + member for member in members if member != name}
    return frozenset(rule.translate(names) for rule in sketch) | lexicon


def _clustered(counts: Array) -> Array:
    """Joins the two rows that gain most by it, while any do. Shape (rows, sides, neighbours)."""
    classes, own = np.arange(len(counts)), log_evidence(counts)
    gains = np.array([log_evidence(counts + row) for row in counts]) - own - own[:, None]
    np.fill_diagonal(gains, -math.inf)
    while gains.max() > 0:
        kept, gone = sorted(divmod(int(gains.round(6).argmax()), len(counts)))
        classes[classes == gone] = kept
        counts[kept] += counts[gone]
        own[kept] = log_evidence(counts[kept])
        gains[gone] = gains[:, gone] = -math.inf
        rest = np.isfinite(gains[kept])
        gains[kept, rest] = gains[rest, kept] = (
            log_evidence(counts[rest] + counts[kept]) - own[rest] - own[kept]
        )
    return np.unique(classes, return_inverse=True)[1]


def log_evidence(counts: Array) -> Array:
    """The log marginal likelihood of counts of shape (..., sides, values), under a Dirichlet prior."""
    from scipy.special import gammaln

    prior = _PSEUDO_COUNT * counts.shape[-1]
    each = (gammaln(counts + _PSEUDO_COUNT) - gammaln(_PSEUDO_COUNT)).sum(-1)
    evidence: Array = (each + gammaln(prior) - gammaln(counts.sum(-1) + prior)).sum(-1)
    return evidence
