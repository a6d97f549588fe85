"""The training strings with their classes, and their folds for validation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from patrec_base import Array
from patrec_syntax.inference.task import String, Task
from patrec_syntax.regular.corpus import Corpus

_FOLDS = 5
_LARGEST_FOLD = 1500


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

    def own(self, label: int) -> Corpus:
        """The distinct strings of a class, with their repeats as weights."""
        return Corpus.counted(self._of(label), self.corpus.alphabet)

    def task(self, label: int, with_negatives: bool, smooth: bool, effort: float = 1.0) -> Task[String]:
        """With negatives, a string that is in several classes counts for the one that has it most often."""
        positives, negatives = self._of(label), []
        if with_negatives:
            owners = {string: owner for (string, owner), _ in reversed(self._pairs.most_common())}
            positives = [string for string in positives if owners[string] == label] or positives
            negatives = sorted(owners.keys() - set(positives))
        symbols, work = self.corpus.alphabet, effort * self.effort
        return _ClassTask(tuple(positives), tuple(negatives), smooth, self.seed, work, symbols=symbols)

    def folds(self, enough: int) -> list[Array]:
        """The rows that each fold holds out, for as many folds as it takes to hold out enough.

        A string's repeats stay together, so that learning by heart gains nothing. The only string of a class
        is in no fold.
        """
        pairs, count = list(self._pairs), max(_FOLDS, len(self.truth) // _LARGEST_FOLD)
        labels = np.array([label for _, label in pairs])
        shuffled = np.random.default_rng(self.seed).permutation(len(pairs))
        dealt = np.empty(len(pairs), np.int64)
        dealt[shuffled[labels[shuffled].argsort(kind="stable")]] = np.arange(len(pairs)) % count
        dealt[np.bincount(labels)[labels] == 1] = -1
        fold_of = dict(zip(pairs, dealt.tolist(), strict=True))
        by_row = np.array([fold_of[pair] for pair in zip(self.strings, self.truth.tolist(), strict=True)])
        folds = [(by_row == fold).nonzero()[0] for fold in np.unique(by_row[by_row >= 0])]
        return folds[: np.cumsum([len(fold) for fold in folds]).searchsorted(enough) + 1]

    @cached_property
    def _pairs(self) -> Counter[tuple[String, int]]:
        return Counter(zip(self.strings, self.truth.tolist(), strict=True))

    def _of(self, label: int) -> Sequence[String]:
        return [self.strings[row] for row in (self.truth == label).nonzero()[0].tolist()]
