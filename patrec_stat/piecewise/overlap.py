"""Locally trained planes (after Sklansky and Michelotti, 1980).

Two prototypes of different classes that are each other's nearest mark a zone where the classes meet. A plane
is trained on the rows of those two subclasses alone. The planes cut the space into regions, and a region goes
to the class of most of its rows.
"""

from typing import ClassVar

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from patrec_stat.arrays import Floats, Ints, squared_distances
from patrec_stat.conversion.trees import voted_shares
from patrec_stat.fitting.calibration import Calibrator, smoothing
from patrec_stat.piecewise.base import SubclassDetector, Subclasses, bisector, planes_stage, refined
from patrec_stat.scoring.stage import Stage
from patrec_stat.scoring.trees import Trees


class OverlapPlanes(SubclassDetector, name="piecewise-overlap"):
    """Adds planes for mutually nearest pairs until no region holds prototypes of two classes."""

    _calibrator: ClassVar[Calibrator] = smoothing

    def _pieces(self, X: Floats, y: Ints, subclasses: Subclasses) -> list[Stage]:
        prototypes, owners = subclasses.prototypes, subclasses.owners
        distances = squared_distances(prototypes, prototypes)
        # Rounding must not make a distance differ by direction, or no pair might be mutually nearest.
        distances = np.where(owners[:, None] == owners, np.inf, distances + distances.T)
        planes = []
        while pairs := _mutually_nearest(distances, owners):
            for first, second in pairs:
                planes.append(_local_plane(X, subclasses, first, second))
                sides = prototypes @ planes[-1][:-1] + planes[-1][-1] > 0
                distances[sides[:, None] != sides] = np.inf
                distances[first, second] = distances[second, first] = np.inf
        return [planes_stage(np.array(planes)), self._regions(X @ np.transpose(planes), y)]

    def _regions(self, values: Floats, y: Ints) -> Trees:
        """A tree on the planes' signs is a table of the regions that also answers for the empty ones."""
        signs = np.where(values > 0, 1.0, -1.0)
        return voted_shares(
            DecisionTreeClassifier(criterion="entropy", random_state=self.random_state).fit(signs, y)
        )


def _mutually_nearest(distances: Floats, owners: Ints) -> list[tuple[int, int]]:
    """Pairs at a finite distance, each of which is the nearest of its class to the other."""
    nearest = np.column_stack(
        [np.where(owners == owner, distances, np.inf).argmin(axis=1) for owner in np.unique(owners)]
    )
    return [
        (first, second)
        for first, rivals in enumerate(nearest.tolist())
        for second in sorted(set(rivals))
        if first < second
        and np.isfinite(distances[first, second])
        and nearest[second, owners[first]] == first
    ]


def _local_plane(X: Floats, subclasses: Subclasses, first: int, second: int) -> Floats:
    local = np.isin(subclasses.members, (first, second))
    start = bisector(subclasses.prototypes[first], subclasses.prototypes[second])
    return refined(start, X[local], (subclasses.members[local] == first).astype(np.intp))
