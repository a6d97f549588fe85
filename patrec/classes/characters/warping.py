"""Bending prototypes towards the ink that they were aligned with: an affine map and a few smooth bumps.

A writer's slant and proportions then cost once, and not at every primitive (Wakahara and Odaka, 1997).
"""

from itertools import pairwise

import numpy as np

from patrec_base import Array

_GRID = np.linspace(-0.35, 0.35, 3)
_CENTRES = (_GRID + 1j * _GRID[:, None]).ravel().astype(np.complex64)
_WIDTH = 0.25
_STIFFNESS = np.diag([0.5, 0.5, 0.5] + [1.5] * len(_CENTRES))
_FAR = 0.2
"""A point that would have to move further than this has less of a say."""


def warped(points: Array, targets: Array, is_known: Array, bounds: Array) -> tuple[Array, Array]:
    """The points of several prototypes, each moved towards its known targets by ridge regression.

    Also, for each prototype, the squared sizes of its affine map and of its bumps.
    """
    offsets = points[:, None] - _CENTRES
    bumps = np.exp(np.maximum((offsets.real**2 + offsets.imag**2) / (-2 * _WIDTH**2), -20))
    basis = np.column_stack([np.ones_like(points.real), points.real, points.imag, bumps])
    shifts = targets - points
    weighted = basis.T * (is_known / (1 + np.abs(shifts / _FAR) ** 2))
    sides = np.column_stack([basis, shifts.real, shifts.imag])
    sums = np.array(
        [weighted[:, start:stop] @ sides[start:stop] for start, stop in pairwise(bounds.tolist())]
    )
    maps = np.linalg.solve(sums[..., :-2] + _STIFFNESS, sums[..., -2:])
    fields = (maps[..., 0] + 1j * maps[..., 1]).astype(np.complex64).repeat(np.diff(bounds), axis=0)
    sizes = np.add.reduceat((maps**2).sum(axis=2), [1, 3], axis=1)
    return points + (fields * basis).sum(axis=1), sizes
