"""A linear classifier whose weights are sparse and never negative, as a grammar's must be.

It is Weston and Watkins's multiclass support vector machine, with the squared hinge and an elastic net,
solved by coordinate ascent on the dual. Only differences between classes matter, so the sign costs nothing.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from patrec_base import Array, Kernel
from patrec_syntax.budget import slices

ROUNDS = 12
_COST_OF_ERROR = 3.0


class _Rows(NamedTuple):
    """A compressed sparse matrix whose rows have length 1, and the class of each."""

    starts: Array
    columns: Array
    values: Array
    truth: Array


def fit_weights(
    counts: sparse.csr_array, truth: Array, classes: int, relevance: Array, sparsity: float, seed: int
) -> Array:
    """Weights of shape (features, classes) for the raw counts. A more relevant feature is restrained less."""
    rows = _unit_rows(counts, truth, relevance)
    duals, sums = np.zeros((len(truth), classes)), np.full((len(relevance), classes), -sparsity, float)
    random, work = np.random.default_rng(seed), len(rows.values) * classes
    for _ in range(ROUNDS):
        order = random.permutation(len(truth))
        for start, stop in slices(len(order), work):
            _ascend(rows, order[start:stop], duals, sums, work=ROUNDS * work)
    weights: Array = np.maximum(sums, 0) * relevance[:, None]
    return weights


def lengths(counts: sparse.csr_array, relevance: Array) -> Array:
    """The length of each row, once its features are scaled. A margin of 1 is this much in raw scores."""
    found: Array = np.sqrt(counts.power(2) @ relevance**2)
    return found


def _unit_rows(counts: sparse.csr_array, truth: Array, relevance: Array) -> _Rows:
    divisors = np.repeat(lengths(counts, relevance), np.diff(counts.indptr))
    values = counts.data * relevance[counts.indices] / divisors
    return _Rows(counts.indptr.astype(np.uint64), counts.indices.astype(np.uint32), values, truth)


@Kernel
def _ascend(rows: _Rows, order: Array, duals: Array, sums: Array) -> None:
    """The weights are the positive part of `sums`."""
    starts, columns, values, truth = rows
    softness = 0.5 / _COST_OF_ERROR
    for row in order:
        true = truth[row]
        for rival in range(duals.shape[1]):
            if rival == true:
                continue
            margin = 0.0
            for entry in range(starts[row], starts[row + 1]):
                column = columns[entry]
                margin += values[entry] * (max(sums[column, true], 0.0) - max(sums[column, rival], 0.0))
            step = max(-duals[row, rival], (1 - margin - softness * duals[row, rival]) / (2 + softness))
            if step:
                duals[row, rival] += step
                for entry in range(starts[row], starts[row + 1]):
                    sums[columns[entry], true] += step * values[entry]
                    sums[columns[entry], rival] -= step * values[entry]
