"""Figures of several parts, such as = or ÷: single-linkage clustering of blobs, by the gaps between them."""

from typing import Any

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from patrec.shapes.figure import Figure
from patrec.shapes.finding import without_specks
from patrec.shapes.ground import marks_in

_LEAST_SHARE = 0.005
"""A figure with less of the largest one's ink is dirt."""


class Parts:
    """All the marks in an image or in ink. A gap is measured in sizes of the larger blob beside it."""

    def __init__(self, x: Any) -> None:
        self.whole = without_specks(marks_in(x), pixels=0)
        self._tree = minimum_spanning_tree(self._gaps()) if self.whole.blobs.count > 1 else None

    @property
    def widest_gap(self) -> float:
        """The least reach at which all is one figure."""
        return 0.0 if self._tree is None else float(self._tree.max())

    def figures(self, reach: float) -> list[Figure]:
        """Largest first."""
        if self._tree is None or self.widest_gap <= reach:
            return [self.whole]
        _, groups = connected_components(self._tree - self._tree.multiply(self._tree > reach), directed=False)
        areas = np.bincount(groups, self.whole.blobs.areas)
        order = np.argsort(-areas, kind="stable")[: np.count_nonzero(areas >= _LEAST_SHARE * areas.max())]
        return [self.whole.part(np.flatnonzero(groups == group)) for group in order]

    def _gaps(self) -> Any:
        """Between the blobs whose Voronoi regions touch."""
        blobs = self.whole.blobs
        depths, nearest = ndimage.distance_transform_edt(~self.whole.mask, return_indices=True)
        owners = blobs.labels[tuple(nearest)] - 1
        gaps = np.full((blobs.count, blobs.count), np.inf)
        for owner, depth in ((owners, depths), (owners.T, depths.T)):
            differs = owner[1:] != owner[:-1]
            np.minimum.at(
                gaps, (owner[1:][differs], owner[:-1][differs]), (depth[1:] + depth[:-1])[differs] + 1
            )
        gaps /= np.maximum.outer(blobs.sizes, blobs.sizes)
        return sparse.csr_matrix(np.where(np.isfinite(gaps), gaps, 0))
