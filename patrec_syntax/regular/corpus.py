"""Many strings as one flat array, which is how kernels read them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from patrec_base import Array


@dataclass(frozen=True, eq=False)
class Corpus:
    """String `s` is `symbols[bounds[s] : bounds[s + 1]]`, and counts `weights[s]` times.

    >>> corpus = Corpus.counted(["ab", "b", "ab"])
    >>> list(corpus), corpus.weights.tolist()
    ([('a', 'b'), ('b',)], [2.0, 1.0])
    """

    alphabet: tuple[str, ...]
    symbols: Array
    """Indices into `alphabet`. One past its end stands for any symbol outside it."""
    bounds: Array
    weights: Array

    @classmethod
    def of(cls, strings: Iterable[Sequence[str]], alphabet: Iterable[str] | None = None) -> "Corpus":
        """The strings in order, each with a weight of 1. The alphabet is by default theirs, sorted."""
        listed = list(strings)
        flat = [symbol for string in listed for symbol in string]
        names = tuple(sorted(set(flat)) if alphabet is None else alphabet)
        bounds = np.cumsum([0, *map(len, listed)], dtype=np.int64)
        return cls(names, _indices(flat, names), bounds, np.ones(len(listed)))

    @classmethod
    def counted(cls, strings: Iterable[Sequence[str]], alphabet: Iterable[str] | None = None) -> "Corpus":
        """Each distinct string once, in sorted order, weighing as much as it has repeats."""
        counts = sorted(Counter(map(tuple, strings)).items())
        return cls.of([string for string, _ in counts], alphabet).weighted([count for _, count in counts])

    def __len__(self) -> int:
        return len(self.weights)

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        names = np.array([*self.alphabet, None], object)[self.symbols].tolist()
        return (tuple(names[start:end]) for start, end in zip(self.bounds, self.bounds[1:], strict=False))

    @property
    def lengths(self) -> Array:
        return np.diff(self.bounds)

    @property
    def mean_length(self) -> float:
        return float(np.average(self.lengths, weights=self.weights))

    def frequencies(self) -> Array:
        """How often each symbol of the alphabet occurs."""
        size = len(self.alphabet)
        return np.bincount(self.symbols, self.weights.repeat(self.lengths), size)[:size].astype(np.float64)

    def weighted(self, weights: Array | Sequence[float]) -> "Corpus":
        return replace(self, weights=np.ascontiguousarray(weights, np.float64))

    def select(self, chosen: Array) -> "Corpus":
        """Some of the strings, given as a mask or as indices."""
        lengths = self.lengths[chosen]
        bounds = np.concatenate([[0], lengths.cumsum()])
        positions = np.arange(bounds[-1]) + (self.bounds[:-1][chosen] - bounds[:-1]).repeat(lengths)
        return Corpus(self.alphabet, self.symbols[positions], bounds, self.weights[chosen])

    def over(self, alphabet: tuple[str, ...]) -> "Corpus":
        """The same strings, numbered by another alphabet."""
        if alphabet is self.alphabet or alphabet == self.alphabet:
            return self
        renumbered = _indices([*self.alphabet, None], alphabet)
        return replace(self, alphabet=alphabet, symbols=renumbered[self.symbols])


def _indices(symbols: Iterable[str | None], alphabet: Sequence[str]) -> Array:
    index: dict[str | None, int] = {name: number for number, name in enumerate(alphabet)}
    return np.array([index.get(symbol, len(alphabet)) for symbol in symbols], np.int32)
