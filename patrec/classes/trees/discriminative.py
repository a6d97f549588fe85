"""One linear classifier over tree fragments. Which families of them it uses is chosen on held-out folds."""

from array import array
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real

import numpy as np
from scipy import sparse

from patrec.classes.matcher import Lesson
from patrec.classes.trees.corpus import Corpus, Trial
from patrec.classes.trees.evidence import Evidence
from patrec.classes.trees.fragments import FAMILIES, Fragment, count_fragments, pieces
from patrec.classes.trees.margins import ROUNDS, fit_weights, lengths
from patrec.classes.trees.matcher import TreeMatcher
from patrec.classes.trees.writing import NODE_WEIGHT
from patrec_base import Array, InputError
from patrec_base.batches import spread
from patrec_base.progress import track
from patrec_stat.arrays import log_softmax
from patrec_stat.fitting.calibration import temperature

_USUAL = ("bias", "labels", "arities", "parents", "grandparents", "depths", "left edges", "right edges")
_CHOICES = (
    ("spelling",),
    ("leaves before", "leaves after"),
    ("top levels",),
    ("paths",),
    ("first children", "last children"),
    ("siblings",),
    ("sibling pairs",),
    ("left edges", "right edges"),
    ("depths",),
    ("grandparents",),
    ("arities",),
)
_SPELLING_RELEVANCE = 0.3  # A label has many pieces, which together should count about as much as it does.
_STEPS = 1e10
_MOST_WEIGHTS = 20_000_000


@dataclass(frozen=True)
class Setting:
    families: frozenset[str] = frozenset(_USUAL)
    telling: float = 0.5
    """From 0 to 1: how far a fragment is relevant for telling classes apart, rather than for being rare."""


def learn(corpus: Corpus, *, sparsity: float = 0.05) -> Lesson:
    """More `sparsity` gives smaller grammars, and costs a little accuracy."""
    if not (isinstance(sparsity, Real) and 0 <= sparsity <= 1):
        raise InputError(f"sparsity is a number from 0 to 1, not {sparsity!r}")
    learner = _Learner(corpus, sparsity)
    setting, trial = learner.choose()
    evidence = learner.evidence(setting)
    families = ", ".join(name for name in FAMILIES if name in setting.families - {"bias"})
    summary = f"discriminative tree grammars of {len(evidence.fragments):,} fragments ({families})"
    return Lesson(TreeMatcher.from_evidence(corpus.classes, evidence), summary, *trial, has_priors=True)


class _Learner:
    def __init__(self, corpus: Corpus, sparsity: float) -> None:
        self._corpus = corpus
        self._sparsity = sparsity
        self._classes = len(corpus.classes)
        self._fragments, self._counts = _counted(corpus)
        self._families = np.array([fragment[0] for fragment in self._fragments])
        self._steps = 0

    def choose(self) -> tuple[Setting, Trial]:
        """Try each change to the usual setting once, as the budget allows, and keep those that help."""
        budget = _STEPS * self._corpus.effort
        changes: list[tuple[str, ...] | float] = [*_CHOICES, 1.0, 0.0]
        steps = self._counts[:, self._columns(_USUAL)].nnz * self._classes * ROUNDS
        folds = self._corpus.folds[: max(1, int(budget / (steps * len(changes))))]
        best, trial = Setting(), self._trial(Setting(), folds)
        if self._classes == 1 or not folds:
            return best, trial
        least = _log_loss(trial)
        for change in track(changes, "Choosing fragments"):
            if self._steps > budget:
                break
            if isinstance(change, float):
                setting = replace(best, telling=change)
            else:
                setting = replace(best, families=best.families.symmetric_difference(change))
            tried = self._trial(setting, folds)
            if (loss := _log_loss(tried)) < least:
                best, trial, least = setting, tried, loss
        return best, trial

    def evidence(self, setting: Setting) -> Evidence:
        columns = self._columns(setting.families)
        everything = np.ones(len(self._corpus.truth), bool)
        weights = self._weights(self._counts[:, columns], columns, everything, setting)
        used = weights.any(axis=1)
        return Evidence([self._fragments[column] for column in columns[used].tolist()], weights[used])

    def _trial(self, setting: Setting, folds: list[Array]) -> Trial:
        columns = self._columns(setting.families)
        counts = self._counts[:, columns]
        entries = sum(int(np.diff(counts.indptr)[~held].sum()) for held in folds)
        self._steps += entries * self._classes * ROUNDS
        parts = spread(partial(self._fold, counts, columns, setting), folds, "Validating", threads=True)
        return Trial.joined(list(parts), self._classes)

    def _fold(self, counts: sparse.csr_array, columns: Array, setting: Setting, held: Array) -> Trial:
        weights = self._weights(counts, columns, ~held, setting)
        sums = counts[held] @ weights
        support = (sums - weights[0])[np.arange(len(sums)), sums.argmax(axis=1)]  # The bias comes first.
        scores = np.log(sums + NODE_WEIGHT * self._corpus.sizes[held, None])
        return Trial(scores, self._corpus.truth[held], np.log1p(np.maximum(support, 0)))

    def _columns(self, families: Collection[str]) -> Array:
        """The fragments of these families; the commonest of them, if they are too many."""
        columns = np.isin(self._families, list(families)).nonzero()[0]
        trees = np.bincount(self._counts.indices, minlength=len(self._fragments))[columns]
        return np.sort(columns[np.argsort(-trees, kind="stable")[: _MOST_WEIGHTS // self._classes]])

    def _weights(self, counts: sparse.csr_array, columns: Array, rows: Array, setting: Setting) -> Array:
        counts, truth = counts[rows], self._corpus.truth[rows]
        relevance = _relevance(counts, truth, self._classes, setting.telling)
        relevance[self._families[columns] == "spelling"] *= _SPELLING_RELEVANCE
        weights = fit_weights(counts, truth, self._classes, relevance, self._sparsity, self._corpus.seed)
        # The margin that training asks for then weighs about as much as a tree's nodes do.
        scale = NODE_WEIGHT * self._corpus.sizes[rows].sum() / lengths(counts, relevance).sum()
        rounded: Array = np.rint(weights * scale).astype(np.int32)
        return rounded


def _counted(corpus: Corpus) -> tuple[list[Fragment], sparse.csr_array]:
    """Every fragment, and how often each occurs in each tree."""
    numbers: dict[Fragment, int] = {}
    columns, values, starts = array("i"), array("d"), [0]
    for tree in track(corpus.trees, "Counting fragments"):
        counts = count_fragments(tree, FAMILIES)
        columns.extend([numbers.setdefault(fragment, len(numbers)) for fragment in counts])
        values.extend(counts.values())
        starts.append(len(columns))
    # A piece that only one label has says no more than the label.
    shared = Counter(
        piece for family, _, *labels in numbers if family == "labels" for piece in pieces(*labels)
    )
    kept = {key: column for key, column in numbers.items() if key[0] != "spelling" or shared[key] > 1}
    return list(kept), sparse.csr_array((values, columns, starts))[:, list(kept.values())].sorted_indices()


def _relevance(counts: sparse.csr_array, truth: Array, classes: int, telling: float) -> Array:
    """A geometric mean of each fragment's inverse frequency and of what it tells about the class."""
    cells = counts.indices.astype(np.int64) * classes + np.repeat(truth, np.diff(counts.indptr))
    seen = np.bincount(cells, np.minimum(counts.data, 1), counts.shape[1] * classes).reshape(-1, classes)
    trees, priors = seen.sum(axis=1), seen.sum(axis=0) / seen.sum()
    posteriors = (seen + 2 * priors) / (trees[:, None] + 2)
    information = 0.05 + (posteriors * np.log(posteriors / priors)).sum(axis=1)
    rarity = 1 + np.log(len(truth) / np.maximum(trees, 1))
    relevance: Array = information ** (telling / 2) * rarity ** (1 - telling) * (trees > 0)
    return relevance


def _log_loss(trial: Trial) -> float:
    """It ranks settings with less noise than a count of errors does."""
    logs = log_softmax(trial.scores * temperature(trial.scores, trial.truth).scale)
    return -float(logs[np.arange(len(logs)), trial.truth].mean())
