"""Upright cuts in the valleys of the projection profile, which is the amount of ink in each column."""

import numpy as np

from patrec.images.line import HEIGHT
from patrec_stat.arrays import Ints, Mask

_NARROWEST_PIECE = round(0.2 * HEIGHT)
_MOST_STROKES_CUT = 2.5


def cut(mark: Mask, pen: float) -> Ints:
    profile = mark.sum(axis=0)
    is_free, is_cut = profile < _MOST_STROKES_CUT * pen, np.zeros(len(profile), bool)
    is_free[:_NARROWEST_PIECE] = is_free[-_NARROWEST_PIECE:] = False
    for column in profile.argsort(kind="stable"):
        if is_free[column]:
            is_cut[column] = True
            is_free[column - _NARROWEST_PIECE : column + _NARROWEST_PIECE] = False
    return is_cut.cumsum()
