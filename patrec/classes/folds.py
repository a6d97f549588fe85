"""Stratified folds, for validating a way of learning."""

import numpy as np

from patrec_base import Array

FOLDS = 5


def stratified_folds(truth: Array, seed: int, count: int = FOLDS) -> list[Array]:
    """The rows that each fold holds out, dealt class by class. The only row of a class is in no fold.

    >>> [sorted(fold.tolist()) for fold in stratified_folds(np.array([0, 0, 1, 2, 2]), seed=0, count=2)]
    [[0, 4], [1, 3]]
    """
    rows = np.random.default_rng(seed).permutation(len(truth))
    rows = rows[np.bincount(truth)[truth[rows]] > 1]
    rows = rows[truth[rows].argsort(kind="stable")]
    return [rows[fold::count] for fold in range(min(count, len(rows)))]
