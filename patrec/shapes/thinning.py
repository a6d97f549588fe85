"""The skeleton of a mask, by Zhang and Suen's thinning, as a sparse graph of its pixels."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from skimage.morphology import skeletonize

from patrec_base import Array


class Pixels(NamedTuple):
    points: Array
    """Complex: each one's column and row."""
    links: Any
    """A symmetric sparse matrix of the distances between neighbours."""

    @property
    def degrees(self) -> Array:
        return np.asarray(np.diff(self.links.indptr))


def thinned(mask: Array) -> Pixels:
    """Diagonal neighbours are linked only where no pixel lies between them, so a plain line has no forks."""
    thin = np.pad(skeletonize(np.array(mask)), 1)
    places, stride, flat = np.flatnonzero(thin), thin.shape[1], thin.ravel()
    rows = []
    for down, across in ((0, 1), (1, 0), (1, 1), (1, -1)):
        linked = flat[places + down * stride + across]
        if down and across:
            linked &= ~flat[places + stride] & ~flat[places + across]
        others = places.searchsorted(places[linked] + down * stride + across)
        rows.append((np.full(len(others), np.hypot(down, across)), np.flatnonzero(linked), others))
    lengths, these, those = map(np.concatenate, zip(*rows, strict=True))
    links = sparse.csr_matrix((lengths, (these, those)), (len(places), len(places)))
    return Pixels(places % stride - 1 + 1j * (places // stride - 1), links + links.T)
