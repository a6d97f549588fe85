"""The training trees with their classes, cut into folds, and how a way of learning did on those."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from patrec.classes.folds import stratified_folds
from patrec.classes.matcher import Course, Lesson
from patrec.classes.trees.fragments import described
from patrec_base import Array, InputError
from patrec_syntax.inputs.trees import FlatTree


@dataclass(frozen=True)
class Corpus:
    trees: Sequence[FlatTree]
    classes: Sequence[str]
    truth: Array
    seed: int
    effort: float

    @classmethod
    def of(cls, course: Course) -> Self:
        trees = []
        for number, pattern in enumerate(course.patterns, 1):
            try:
                trees.append(described(pattern))
            except InputError as error:
                raise InputError(f"example {number}: {error}") from error
        return cls(trees, *course.numbered(), course.seed, course.effort)

    @cached_property
    def sizes(self) -> Array:
        return np.array([len(tree) for tree in self.trees])

    def errors(self, lesson: Lesson) -> Array:
        """Whether each held-out tree was classified wrongly."""
        priors = 0 if lesson.has_priors else np.log(np.bincount(self.truth))
        wrong: Array = (lesson.scores + priors).argmax(axis=1) != lesson.truth
        return wrong

    @cached_property
    def folds(self) -> list[Array]:
        """Which trees each fold holds out. The only tree of a class is in none."""
        rows = np.arange(len(self.truth))
        return [np.isin(rows, fold) for fold in stratified_folds(self.truth, self.seed)]


class Trial(NamedTuple):
    """Held-out trees, as `Lesson` has them."""

    scores: Array
    truth: Array
    fits: Array

    @classmethod
    def joined(cls, parts: Sequence["Trial"], classes: int) -> Self:
        return cls(
            np.concatenate([np.empty((0, classes)), *(part.scores for part in parts)]),
            np.concatenate([np.empty(0, np.int64), *(part.truth for part in parts)]),
            np.concatenate([np.empty(0), *(part.fits for part in parts)]),
        )
