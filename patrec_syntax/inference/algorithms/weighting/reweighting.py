"""The inside-outside algorithm: expectation-maximisation of a grammar's weights, on the parser's forests."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from patrec_base import Array
from patrec_syntax.grammar import Grammar
from patrec_syntax.regular.writing import rounded
from patrec_syntax.rules.rule import Rule

LEAST_WEIGHT = 1e-9
"""What a rule that no sample uses keeps, since a weight is positive."""
_CONVERGED = 1e-5
"""Nats a sample."""


@dataclass(frozen=True, eq=False)
class Fit:
    """How a grammar fares on some samples."""

    grammar: Grammar
    logp: float
    """The log likelihood of the samples that it derives."""
    counts: Array
    """Each rule's expected uses."""
    rejected: list[Any]

    @classmethod
    def of(cls, grammar: Grammar, samples: Mapping[Any, int]) -> "Fit":
        """`samples` says how often each occurs."""
        logp, counts, rejected = 0.0, np.zeros(len(grammar.rules)), []
        for sample, repeats in samples.items():
            if parse := grammar.parse(sample):
                counts += repeats * parse.expected_counts()
                logp += repeats * parse.total()
            else:
                rejected.append(sample)
        return cls(grammar, logp, counts, rejected)

    def improved(self, prior: float = 0.0) -> Grammar:
        """With the counts' shares as weights. A nonterminal that is never used keeps its own."""
        counts = self.counts + prior
        is_used = _sums_by_head(self.grammar, counts) > 0
        return normalised(self.grammar, np.where(is_used, counts, weights_of(self.grammar)))


def fits(grammar: Grammar, samples: Mapping[Any, int], rounds: int) -> Iterator[Fit]:
    """The grammar with its weights scaled to probabilities, then each round's, while the likelihood rises."""
    fit = Fit.of(normalised(grammar, weights_of(grammar)), samples)
    yield fit
    for _ in range(rounds):
        improved = fit.improved()
        if np.allclose(weights_of(improved), weights_of(fit.grammar), rtol=1e-9, atol=0):
            return
        before, fit = fit, Fit.of(improved, samples)
        if fit.logp >= before.logp:
            yield fit
        if fit.logp - before.logp < _CONVERGED * sum(samples.values()):
            return


def weights_of(grammar: Grammar) -> Array:
    return np.array([rule.weight for rule in grammar.rules])


def heads_of(grammar: Grammar) -> Array:
    """For each rule, a number that those of one left side share."""
    return np.unique([rule.head for rule in grammar.rules], return_inverse=True)[1]


def normalised(grammar: Grammar, weights: Array) -> Grammar:
    """With weights in these proportions, which sum to 1 for each nonterminal."""
    shares = (weights / _sums_by_head(grammar, weights)).clip(min=LEAST_WEIGHT)
    return reweighted(grammar, shares.tolist(), grammar.comment)


def presentable(grammar: Grammar, comment: str) -> Grammar:
    """With a comment, and weights of a few digits."""
    return reweighted(grammar, (rounded(rule.weight) for rule in grammar.rules), comment)


def _sums_by_head(grammar: Grammar, values: Array) -> Array:
    heads = heads_of(grammar)
    return np.bincount(heads, values).take(heads)


def reweighted(grammar: Grammar, weights: Iterable[float], comment: str) -> Grammar:
    pairs = zip(grammar.rules, weights, strict=True)
    rules = [Rule(rule.left, rule.right, weight, rule.place) for rule, weight in pairs]
    return rebuilt(grammar, rules=rules, comment=comment)


def rebuilt(grammar: Grammar, **changes: Any) -> Grammar:
    """A string grammar like this one, but for some of the arguments that made it."""
    kept = "rules", "start", "closed", "edits", "checks", "examples", "whole_words", "name", "comment"
    arguments: dict[str, Any] = {name: getattr(grammar, name) for name in kept}
    arguments["primitives"] = grammar.declared
    return Grammar(**arguments | changes, allow_undefined=True)
