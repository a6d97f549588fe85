"""Where a connected mark may be cut, since symbols touch. Each file here is a segmenter, named after it.

A file has one function, `cut(mark, pen)`. `mark` is a boolean array, cropped to one connected component of a
level line whose usual symbol is 40 pixels high, and `pen` is the width of its strokes. The result numbers the
piece that each pixel falls in, rising from left to right. It is broadcast, so one number a column will do.

Cut generously: every run of neighbouring pieces is tried as a symbol, and the grammar decides. Training
cuts every mark, and reading only those that the detector is in doubt about.
"""

from collections.abc import Callable
from functools import cache
from typing import TypeAlias

from numpy.typing import ArrayLike

from patrec_base import InputError
from patrec_base.folders import module_in, names_in
from patrec_stat.arrays import Mask

Cut: TypeAlias = Callable[[Mask, float], ArrayLike]
Segmenter: TypeAlias = str | Cut

DEFAULT = "seams"


def cut_of(segmenter: Segmenter) -> Cut:
    """Raises InputError if it is neither a function nor the name of a file here."""
    return segmenter if callable(segmenter) else _named(str(segmenter))


@cache
def _named(name: str) -> Cut:
    if not (module := module_in(__name__, name)):
        raise InputError(f"no segmenter {name!r:.60} is installed; there are {', '.join(names_in(__name__))}")
    cut: Cut = module.cut
    return cut
