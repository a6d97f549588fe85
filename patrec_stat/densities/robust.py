"""The robust Bayes classifier (Ramoni and Sebastiani, 2001).

Nothing is assumed about why values are missing. Each probability of naive Bayes is bounded by completing the
data in the ways most and least in its favour, and the bounds are carried through Bayes' rule.
"""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logsumexp
from sklearn.utils import check_array

from patrec_base import InputError
from patrec_stat.arrays import Floats, Ints, Mask
from patrec_stat.fitting.binning import bin_counts, bin_edges, binned, contingency
from patrec_stat.fitting.detector import Detector
from patrec_stat.fitting.options import Count, Positive
from patrec_stat.scoring.stage import Stage
from patrec_stat.scoring.staircase import Staircase


class RobustBayes(Detector, name="robust-bayes"):
    """Naive Bayes on rows in which NaN is a missing value. `bins` and `smoothing` are as for naive Bayes.

    `predict_interval` bounds the posteriors, and `decide` abstains unless one class's interval lies above all
    others. `predict_proba` gives the point within the intervals that leaves missing values out of the counts.
    """

    bins: Count = 8
    smoothing: Positive = 0.5

    _takes_missing: ClassVar[bool] = True
    _reach: ClassVar[float] = np.inf

    def fit(self, X: ArrayLike, y: ArrayLike, unlabelled: ArrayLike | None = None) -> Self:
        """`unlabelled` holds further rows, whose class is what is missing. They widen the intervals."""
        rows, codes = self._samples(X, y)
        others = rows[:0] if unlabelled is None else check_array(unlabelled, **self._demands())
        if others.shape[1] != rows.shape[1]:
            raise InputError(f"unlabelled rows must have {rows.shape[1]} features, as the others do")
        return self._learn(lambda _: self._count(rows, codes, others), rows, codes)

    def predict_interval(self, X: ArrayLike) -> tuple[Floats, Floats]:
        """Bounds (rows × classes) on the posteriors, however the training data and `X` are completed."""
        return self._intervals(self._rows(X))

    def _intervals(self, rows: Floats) -> tuple[Floats, Floats]:
        least, most = (bound(rows) for bound in self.bounds_)
        return _share(least, rivals=most), _share(most, rivals=least)

    def _undecided(self, rows: Floats) -> Mask:
        lower, upper = self._intervals(rows)
        overlapping: Mask = (upper >= lower.max(axis=1, keepdims=True)).sum(axis=1) > 1
        return overlapping

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        return self._count(X, y, X[:0])

    def _count(self, X: Floats, y: Ints, unlabelled: Floats) -> list[Stage]:
        edges = bin_edges(np.concatenate([X, unlabelled]), self.bins)
        slots, sizes = len(edges) + 1, np.bincount(y)
        labelled = contingency(binned(X, edges), y, (slots, len(sizes)))
        loose = contingency(binned(unlabelled, edges), np.zeros(len(unlabelled), int), (slots, 1))
        real = (np.arange(slots)[:, None] < bin_counts(edges))[:, :, None]
        counts = labelled[:-1] + self.smoothing
        totals = (counts * real).sum(axis=0)
        # Incomplete rows that could be given this value and class, and this class with another value.
        towards = labelled[-1] + loose[-1] + loose[:-1]
        against = labelled[-1] + len(unlabelled) - loose[:-1]
        least, most = np.log(counts / (totals + against)), np.log((counts + towards) / (totals + towards))
        self.bounds_ = (
            Staircase(edges, least, least.min(axis=0, where=real, initial=0), np.log(sizes)),
            Staircase(
                edges, most, most.max(axis=0, where=real, initial=-np.inf), np.log(sizes + len(unlabelled))
            ),
        )
        return [Staircase(edges, np.log(counts / totals), np.zeros_like(totals), np.log(sizes))]


def _share(own: Floats, rivals: Floats) -> Floats:
    """Each class's posterior when its log score is `own` and those of the others are `rivals`."""
    others = [logsumexp(np.delete(rivals, label, axis=1), axis=1) for label in range(own.shape[1])]
    shares: Floats = expit(own - np.transpose(others))
    return shares
