"""The training strings with their classes, and their folds for validation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from patrec.classes.folds import FOLDS, stratified_folds
from patrec_base import Array
from patrec_syntax.inference.task import String, Task
from patrec_syntax.regular.corpus import Corpus

_LARGEST_FOLD = 1500
_OVERLAP = 0.05
"""The share of the rows whose string is in another class too, above which repeats are evidence."""


@dataclass(frozen=True)
class _ClassTask(Task[String]):
    """A class's grammar must know the symbols of the other classes too."""

    symbols: tuple[str, ...] = field(default=(), kw_only=True)

    @cached_property
    def alphabet(self) -> tuple[str, ...]:
        return self.symbols


@dataclass(frozen=True, eq=False)
class Labelled:
    """Each of the `classes` has at least one string."""

    corpus: Corpus
    truth: Array
    classes: int
    seed: int
    effort: float

    @cached_property
    def strings(self) -> list[String]:
        return list(self.corpus)

    @property
    def symbols(self) -> int:
        """How many there are, counting the end of each string."""
        return len(self.corpus.symbols) + len(self.corpus)

    @cached_property
    def log_priors(self) -> Array:
        return np.log(np.bincount(self.truth) / len(self.truth))

    def select(self, rows: Array) -> "Labelled":
        return replace(self, corpus=self.corpus.select(rows), truth=self.truth[rows])

    def without(self, rows: Array) -> "Labelled":
        """Without the repeats of those strings too, so that learning by heart gains nothing."""
        return self.select(~np.isin(self._originals, rows))

    def own(self, label: int) -> Corpus:
        """The distinct strings of a class, with their repeats as weights."""
        return Corpus.counted(self._of(label), self.corpus.alphabet)

    def task(self, label: int, with_negatives: bool, smooth: bool, effort: float = 1.0) -> Task[String]:
        """With negatives, a string that is in several classes counts for the one that has it most often."""
        positives, negatives = self._of(label), []
        if with_negatives:
            owners = {string: owner for (string, owner), _ in reversed(Counter(self._pairs).most_common())}
            positives = [string for string in positives if owners[string] == label] or positives
            negatives = sorted(owners.keys() - set(positives))
        symbols, work = self.corpus.alphabet, effort * self.effort
        return _ClassTask(tuple(positives), tuple(negatives), smooth, self.seed, work, symbols=symbols)

    def folds(self, enough: int) -> list[Array]:
        """The rows that each fold holds out, for as many folds as it takes to hold out enough."""
        rows = np.unique(self._originals)
        count = max(FOLDS, len(rows) // _LARGEST_FOLD)
        folds = [rows[fold] for fold in stratified_folds(self.truth[rows], self.seed, count)]
        return folds[: np.cumsum([len(fold) for fold in folds]).searchsorted(enough) + 1]

    @cached_property
    def _pairs(self) -> list[tuple[String, int]]:
        return list(zip(self.strings, self.truth.tolist(), strict=True))

    @cached_property
    def _originals(self) -> Array:
        """For each row, the one that it is held out with: the first with the same string and class.

        Where the classes overlap, each row stands alone. A string that left one class whole would be found
        only in its rivals, and it is how often each has it that tells them apart.
        """
        owners = Counter(string for string, _ in set(self._pairs))
        if sum(owners[string] > 1 for string in self.strings) > _OVERLAP * len(self.strings):
            return np.arange(len(self.strings))
        first: dict[tuple[String, int], int] = {}
        return np.array([first.setdefault(pair, row) for row, pair in enumerate(self._pairs)])

    def _of(self, label: int) -> Sequence[String]:
        return [self.strings[row] for row in (self.truth == label).nonzero()[0].tolist()]
