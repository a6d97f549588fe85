"""Dealing the strings of a corpus into folds for validation, or into batches for training."""

from typing import NamedTuple

import numpy as np

from patrec_base import Array
from patrec_syntax.regular.corpus import Corpus

_FOLDS = 5
_SAMPLES_FOR_ONE_FOLD = 1000
_SYMBOLS_FOR_ONE_FOLD = 20_000
_MOST_SYMBOLS = 600_000
"""Choices are made on a part of any larger sample."""


class Fold(NamedTuple):
    training: Corpus
    held_out: Corpus


def dealt(corpus: Corpus, parts: int, random: np.random.Generator) -> list[Corpus]:
    """The strings shuffled and dealt into even parts. Repeats of a string are dealt one by one."""
    cards = _cards(corpus, random)
    return [_hand(corpus, cards[part::parts]) for part in range(parts)]


def folds_of(corpus: Corpus, random: np.random.Generator) -> list[Fold]:
    """Five folds of a small sample, or one of a large. A single string has to vouch for itself."""
    samples, symbols = round(corpus.weights.sum()), corpus.weights @ corpus.lengths
    cards = _cards(corpus, random)[: max(int(samples * _MOST_SYMBOLS / (symbols + 1)), 2)]
    if samples == 1:
        return [Fold(corpus, corpus)]
    is_large = samples >= _SAMPLES_FOR_ONE_FOLD or symbols >= _SYMBOLS_FOR_ONE_FOLD
    parts = min(len(cards), 2 * _FOLDS if samples >= 5 * _SAMPLES_FOR_ONE_FOLD else _FOLDS)
    held = [np.arange(len(cards)) % parts == part for part in range(1 if is_large else parts)]
    return [Fold(_hand(corpus, cards[~mask]), _hand(corpus, cards[mask])) for mask in held]


def _cards(corpus: Corpus, random: np.random.Generator) -> Array:
    return random.permutation(np.arange(len(corpus)).repeat(corpus.weights.round().astype(np.int64)))


def _hand(corpus: Corpus, cards: Array) -> Corpus:
    strings, repeats = np.unique(cards, return_counts=True)
    return corpus.select(strings).weighted(repeats)
