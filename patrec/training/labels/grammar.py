"""The grammar of a reader's training labels: a mixture of bigram models, with Kneser and Ney's smoothing.

Lines come in sorts, such as sums of figures and formulas in x, and what follows a symbol depends on the sort.
Symbols come in kinds, such as digits and relations, and a pair never seen is as likely as its kinds make it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from patrec_base import Array
from patrec_stat.arrays import softmax
from patrec_syntax import Grammar, Nonterminal, Primitive, Rule
from patrec_syntax.inference.task import String

_MOST_SORTS, _MOST_KINDS = 16, 10
_LABELS_A_SORT, _LABELS_A_KIND = 250, 100
_SYMBOLS_A_SORT, _SYMBOLS_A_KIND = 6, 10
_STEPS, _STARTS = 30, 8
_HINT = 0.25
_DISCOUNT = 0.75
# Imagined counts: in each context, of symbols never seen there; and in each sort, of the symbols
# and of the pairs of kinds in all sorts.
_UNSEEN, _BORROWED, _BORROWED_KINDS = 5, 60, 20
# The detector sees a symbol's neighbours too, so at full strength the same evidence would count twice.
_STRENGTH = 0.7


def label_grammar(
    labels: Iterable[String], shares: Mapping[str, float], hints: Iterable[String] = ()
) -> Grammar:
    """Any string of the symbols may be read under it. `hints` are less like lines, and count for less.

    `shares` says how common the detector takes each symbol to be. Its posteriors reflect that already,
    so a rule weighs how much likelier than that its symbol is after the one before.
    """
    names = list(shares)
    edge, index = len(names), {name: number for number, name in enumerate(names)}
    # A text that many people were asked to copy is no likelier for that.
    weights = dict.fromkeys(hints, _HINT) | dict.fromkeys(labels, 1.0)
    paths = [[edge, *(index[name] for name in label if name in index), edge] for label in weights]
    tables = _bigrams(paths, weights.values(), edge + 1)
    pairs = tables.clip(max=1).sum(axis=0)
    count = min(_MOST_KINDS, len(paths) // _LABELS_A_KIND, edge // _SYMBOLS_A_KIND)
    kinds = _clusters(np.hstack([pairs, pairs.T]), count, _STARTS)
    expected = np.array([*shares.values(), np.mean([*shares.values()])]) / sum(shares.values())
    starts, rules = list[Rule](), list[Rule]()
    for number, counts in enumerate(tables, 1):
        sort = Nonterminal(f"sort {number}")
        starts.append(Rule(Nonterminal("line"), [sort], _weight(counts[edge].sum() / sum(weights.values()))))
        rules += _rules(sort, names, counts, kinds, *_fallback(counts, pairs, kinds), expected)
    comment = "Which symbol follows which in each sort of training label."
    return Grammar(starts + rules, name="line", comment=comment)


def _clusters(bags: Array, count: int, starts: int = 1) -> Array:
    """Each row's part in a mixture of multinomials, by the best run of expectation and maximisation."""
    rng, fits, roots = np.random.default_rng(0), [], np.sqrt(bags)
    for _ in range(starts if count > 1 else 1):
        memberships: Array = rng.dirichlet(np.full(max(count, 1), 0.3), len(bags))
        for _ in range(_STEPS):
            unigrams = memberships.T @ bags + 0.1
            # A symbol's second use says less than its first.
            scores = roots @ np.log(unigrams / unigrams.sum(axis=1, keepdims=True)).T
            memberships = softmax(scores + np.log(memberships.mean(axis=0) + 1e-9))
        fits.append((scores.max(axis=1).sum(), memberships.argmax(axis=1)))
    return np.unique(max(fits, key=lambda fit: fit[0])[1], return_inverse=True)[1]


def _bigrams(paths: Sequence[list[int]], weights: Iterable[float], size: int) -> Array:
    """A table of counts for each sort, whose last row and column stand for the two ends of a line."""
    bags = np.array([np.bincount(path, minlength=size) for path in paths], np.float32)
    sorts = _clusters(bags, min(_MOST_SORTS, len(paths) // _LABELS_A_SORT, size // _SYMBOLS_A_SORT))
    tables = np.zeros((sorts.max() + 1, size, size), np.float32)
    for path, sort, weight in zip(paths, sorts, weights, strict=True):
        np.add.at(tables[sort], (path[:-1], path[1:]), weight)
    return tables


def _fallback(counts: Array, pairs: Array, kinds: Array) -> tuple[Array, Array]:
    """For new pairs: the chance of each kind after each, and that of each symbol within its kind.

    Both go by how many different pairs a sort has, and `pairs` has that for all sorts together.
    """
    own, usual, members = counts.clip(max=1), pairs.sum(axis=0) + 0.5, np.eye(kinds.max() + 1)[kinds]
    fresh = own.sum(axis=0) + _BORROWED * usual / usual.sum()
    common = members.T @ pairs @ members + 0.5
    common *= fresh @ members / common.sum(axis=0)
    steps = members.T @ own @ members + _BORROWED_KINDS * common / common.sum(axis=1, keepdims=True)
    return steps / steps.sum(axis=1, keepdims=True), fresh / (fresh @ members)[kinds]


def _rules(
    sort: Nonterminal,
    names: list[str],
    counts: Array,
    kinds: Array,
    steps: Array,
    within: Array,
    expected: Array,
) -> Iterator[Rule]:
    discounts, totals = np.minimum(counts, _DISCOUNT), counts.sum(axis=1) + _UNSEEN
    spare = (discounts.sum(axis=1) + _UNSEEN) / totals
    following = (counts - discounts) / totals[:, None] + spare[:, None] * steps[np.ix_(kinds, kinds)] * within
    of_kind, after_kind = (
        [Nonterminal(f"{sort.name} {words} {kind + 1}") for kind in range(len(steps))]
        for words in ("kind", "following kind")
    )
    # A pair that is discounted away has the chance that its kinds give it.
    is_kept, seen = counts > _DISCOUNT, counts[:-1].sum(axis=1) > 0
    after = [
        Nonterminal(f"{sort.name} after {name}") if seen[at] else after_kind[kinds[at]]
        for at, name in enumerate(names)
    ]
    rights = [*([Primitive(name), state] for name, state in zip(names, after, strict=True)), []]

    def choices(left: Nonterminal, chances: Array, chosen: Iterable[int]) -> Iterator[Rule]:
        return (Rule(left, rights[at], _weight(chances[at] / expected[at])) for at in chosen)

    yield from choices(sort, following[-1], range(len(names)))
    for before in seen.nonzero()[0]:
        yield from choices(after[before], following[before], is_kept[before].nonzero()[0])
        yield Rule(after[before], [after_kind[kinds[before]]], _weight(spare[before]))
    for kind in np.unique(kinds[:-1]):
        yield from (
            Rule(after_kind[kind], [one], _weight(step))
            for one, step in zip(of_kind, steps[kind], strict=True)
        )
    for kind, left in enumerate(of_kind):
        yield from choices(left, within, np.flatnonzero(kinds == kind))


def _weight(odds: float) -> float:
    return float(f"{odds**_STRENGTH:.3g}")
