"""The grammar of a reader's training labels: a mixture of bigram models, with Kneser and Ney's smoothing.

Lines come in sorts, such as sums of figures and formulas in x, and what follows a symbol depends on the sort.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from patrec_base import Array
from patrec_stat.arrays import softmax
from patrec_syntax import Grammar, Nonterminal, Primitive, Rule
from patrec_syntax.inference.task import String

_MOST_SORTS = 16
_LABELS_A_SORT = 250
_SYMBOLS_A_SORT = 6
_STEPS = 30
_DISCOUNT = 0.75
# Imagined counts: in each context, of symbols never seen there, and in each sort, of those of all sorts.
_UNSEEN, _BORROWED = 5, 60
# The detector sees a symbol's neighbours too, so at full strength the same evidence would count twice.
_STRENGTH = 0.7


def label_grammar(labels: Iterable[String], shares: Mapping[str, float]) -> Grammar:
    """Any string of the symbols may be read under it.

    `shares` says how common each symbol was among the detector's rows. Its posteriors reflect that already,
    so a rule weighs how much likelier its symbol is after the one before than the detector takes it to be.
    """
    names = list(shares)
    edge, index = len(names), {name: number for number, name in enumerate(names)}
    # A text that many people were asked to copy is no likelier for that.
    paths = [
        [edge, *(index[name] for name in label if name in index), edge] for label in dict.fromkeys(labels)
    ]
    sorts = _sorts(paths, edge + 1)
    tables = [
        _bigrams([path for path, its in zip(paths, sorts, strict=True) if its == sort], edge + 1)
        for sort in np.unique(sorts)
    ]
    usual = np.sum([(table > 0).sum(axis=0) for table in tables], axis=0) + 0.5
    expected = np.array([*shares.values(), np.mean([*shares.values()])]) / sum(shares.values())
    starts, rules = list[Rule](), list[Rule]()
    for number, counts in enumerate(tables, 1):
        sort = Nonterminal(f"sort {number}")
        starts.append(Rule(Nonterminal("line"), [sort], _weight(counts[edge].sum() / len(paths))))
        rules += _rules(sort, names, counts, usual / usual.sum(), expected)
    comment = "Which symbol follows which in each sort of training label."
    return Grammar(starts + rules, name="line", comment=comment)


def _sorts(paths: Sequence[list[int]], size: int) -> Array:
    """Each label's sort, under a mixture of unigram models that is fitted by expectation and maximisation."""
    count = max(1, min(_MOST_SORTS, len(paths) // _LABELS_A_SORT, size // _SYMBOLS_A_SORT))
    bags = np.array([np.bincount(path, minlength=size) for path in paths], np.float32)
    memberships: Array = np.random.default_rng(0).dirichlet(np.full(count, 0.3), len(paths))
    for _ in range(_STEPS):
        unigrams = memberships.T @ bags + 0.1
        # A symbol's second use in a line says less than its first.
        scores = np.sqrt(bags) @ np.log(unigrams / unigrams.sum(axis=1, keepdims=True)).T
        memberships = softmax(scores + np.log(memberships.mean(axis=0) + 1e-9))
    sorts: Array = memberships.argmax(axis=1)
    return sorts


def _bigrams(paths: Sequence[list[int]], size: int) -> Array:
    counts = np.zeros((size, size), np.float32)
    for path in paths:
        np.add.at(counts, (path[:-1], path[1:]), 1)
    return counts


def _rules(
    sort: Nonterminal, names: list[str], counts: Array, usual: Array, expected: Array
) -> Iterator[Rule]:
    """The last row and column of `counts` stand for the two ends of a line."""
    fresh = (counts > 0).sum(axis=0) + _BORROWED * usual
    fresh /= fresh.sum()
    discounts, totals = np.minimum(counts, _DISCOUNT), counts.sum(axis=1) + _UNSEEN
    spare = (discounts.sum(axis=1) + _UNSEEN) / totals
    following = (counts - discounts) / totals[:, None] + np.outer(spare, fresh)
    anything, seen = Nonterminal(f"{sort.name} anything"), counts[:-1].sum(axis=1) > 0
    after = [
        Nonterminal(f"{sort.name} after {name}") if known else anything
        for name, known in zip(names, seen, strict=True)
    ]
    rights = [*([Primitive(name), state] for name, state in zip(names, after, strict=True)), []]

    def choices(left: Nonterminal, chances: Array, chosen: Iterable[int]) -> Iterator[Rule]:
        return (Rule(left, rights[at], _weight(chances[at] / expected[at])) for at in chosen)

    yield from choices(sort, following[-1], range(len(names)))
    for before in seen.nonzero()[0]:
        yield from choices(after[before], following[before], counts[before].nonzero()[0])
        yield Rule(after[before], [anything], _weight(spare[before]))
    yield from choices(anything, fresh, range(len(rights)))


def _weight(odds: float) -> float:
    return float(f"{odds**_STRENGTH:.3g}")
