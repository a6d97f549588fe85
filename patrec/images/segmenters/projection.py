"""Upright cuts in the valleys of the projection profile, which is the amount of ink in each column."""

import numpy as np

from patrec.images.line import HEIGHT
from patrec_stat.arrays import Ints, Mask

_NARROWEST_PIECE = round(0.15 * HEIGHT)
_FULLEST_VALLEY = 0.7


def cut(mark: Mask, pen: float) -> Ints:
    profile = mark.sum(axis=0)
    is_cut = np.zeros(len(profile), bool)
    for column in range(_NARROWEST_PIECE, len(profile) - _NARROWEST_PIECE):
        around = profile[column - _NARROWEST_PIECE : column + _NARROWEST_PIECE]
        is_cut[column] = (
            around.argmin() == _NARROWEST_PIECE and profile[column] < _FULLEST_VALLEY * around.max()
        )
    return is_cut.cumsum()
