"""What the piecewise linear methods share: subclasses with prototypes, and the planes between them."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.cluster import KMeans

from patrec_base import InputError
from patrec_stat.arrays import Floats, Ints, squared_norms, with_ones
from patrec_stat.fitting.calibration import Calibrator, temperature
from patrec_stat.fitting.detector import Detector
from patrec_stat.fitting.library import fit_quietly
from patrec_stat.fitting.options import Count, Seed
from patrec_stat.fitting.scaling import normalising
from patrec_stat.linear.min_errors import descend, shortfall
from patrec_stat.scoring.layers import Dense
from patrec_stat.scoring.stage import Stage

_FEWEST_IN_CLUSTER = 5


@dataclass(frozen=True)
class Subclasses:
    """Each row's subclass, and each subclass's mean and class. `given` says that they were not clustered."""

    members: Ints
    prototypes: Floats
    owners: Ints
    given: bool

    def functions(self) -> Floats:
        """Augmented weights (subclasses × columns) whose largest function is the nearest prototype's."""
        return np.column_stack([self.prototypes, -0.5 * squared_norms(self.prototypes)])


class SubclassDetector(Detector):
    """A detector that divides each class into subclasses: up to `n_subclasses` by k-means, unless given."""

    n_subclasses: Count = 16
    random_state: Seed = 0

    _calibrator: ClassVar[Calibrator] = temperature

    @abstractmethod
    def _pieces(self, X: Floats, y: Ints, subclasses: Subclasses) -> list[Stage]:
        """As `_fit`, for rows that are normalised and augmented. The prototypes are not augmented."""

    def fit(self, X: ArrayLike, y: ArrayLike, subclasses: ArrayLike | None = None) -> Self:
        """`subclasses` may name each row's subclass within its class."""
        if subclasses is None:
            return super().fit(X, y)
        rows, codes = self._samples(X, y)
        if np.shape(subclasses) != codes.shape:
            raise InputError(f"subclasses must name one for each of the {len(rows)} rows")
        names = np.unique(np.asarray(subclasses), return_inverse=True)[1]
        return self._learn(lambda part: self._fit(rows[part], codes[part], names[part]), rows, codes)

    def _fit(self, X: Floats, y: Ints, given: Ints | None = None) -> list[Stage]:
        scaling = normalising(X)
        rows = scaling(X)
        pairs = np.column_stack([y, self._clusters(rows, y) if given is None else given])
        distinct, members = np.unique(pairs, axis=0, return_inverse=True)
        members = members.ravel()
        means = np.array([rows[members == member].mean(axis=0) for member in range(len(distinct))])
        subclasses = Subclasses(members, means, distinct[:, 0].copy(), given is not None)
        return [scaling, *self._pieces(with_ones(rows), y, subclasses)]

    def _clusters(self, X: Floats, y: Ints) -> Ints:
        clusters = np.zeros_like(y)
        for own in y == np.unique(y)[:, None]:
            count = min(self.n_subclasses, -(-own.sum() // _FEWEST_IN_CLUSTER))
            # Repeated rows may make fewer clusters than were asked for, which does no harm.
            means = KMeans(count, n_init=1, random_state=self.random_state)
            clusters[own] = fit_quietly(means, X[own], y[own]).labels_
        return clusters


def planes_stage(planes: Floats) -> Dense:
    """The stage that gives the value of each plane. A plane is a row of augmented weights."""
    return Dense(np.ascontiguousarray(planes[:, :-1].T), planes[:, -1].copy())


def bisector(first: Floats, second: Floats) -> Floats:
    """The plane halfway between two points, whose value is 1 at the first and −1 at the second."""
    normal = 2 * (first - second) / (squared_norms(first - second) or 1)
    return np.append(normal, -normal @ (first + second) / 2)


def refined(plane: Floats, X: Floats, positive: Ints) -> Floats:
    """A plane trained on from this one, to be positive on just those augmented rows where `positive` is 1."""
    start = np.column_stack([-plane, plane]) / 2
    weights, _ = descend(shortfall, start, X, positive, ridge=0.3, steps=30)
    return weights[:, 1] - weights[:, 0]
