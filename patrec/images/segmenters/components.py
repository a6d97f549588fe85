"""Connected components alone: nothing is cut. It is the quickest, where symbols never touch."""

from patrec_stat.arrays import Mask


def cut(mark: Mask, pen: float) -> int:
    return 0
