"""The part of a CTC lattice that can hold a good derivation, so that leaving out the rest loses nothing.

No alignment scores more than the best usable column of every frame: the ceiling. Rules that weigh at most 1
and edits only lower a score. So a derivation within some width of the ceiling takes only entries within that
width of their frame's best.
"""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Literal

import numpy as np

from patrec_base import Array
from patrec_syntax.ctc.columns import Columns
from patrec_syntax.inputs.alignments import Alignments
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.inputs.frames import Frames
from patrec_syntax.inputs.lattice import SKIP
from patrec_syntax.parsing.arcs import UNKNOWN

Alike = Literal["none", "unnamed", "any"]

_ROUNDING = 1e-6
_CONTENDERS = 3
"""A run has two neighbours whose columns it cannot take, so one of any three is free to it."""
_FEW = 24
_MOST_AROUND = 200


class Beams:
    def __init__(self, frames: Frames, columns: Columns, edits: Edits | None, is_bounded: bool) -> None:
        self._frames, self._columns, self._edits = frames, columns, edits
        self._is_bounded = is_bounded
        self._usable = np.flatnonzero((columns.primitives != UNKNOWN) | (edits is not None))
        logs = frames.logs(self._usable)
        peaks = logs.max(axis=1, initial=-1e300)
        self._shortfalls = peaks[:, None] - logs
        self.ceiling = float(peaks.sum())

    def floor(self, width: float) -> float:
        """The lattice of this width holds every derivation that scores this much or more."""
        return self.ceiling - width if self._is_bounded and width < math.inf else -math.inf

    def wider(self, width: float) -> float:
        """The width to try next. Once every entry is in, only a width without end is worth another round."""
        return 2 * width + 2 if width < self._widest else math.inf

    def lattice(self, width: float, alike: Alike = "none") -> Alignments:
        """`alike` says which symbols may stand in for each other, so that only the best few are needed.

        With "unnamed" each reading keeps its best derivation. With those of "any" one terminal, only the best
        reading does.
        """
        width = width + _ROUNDING if self._is_bounded else math.inf
        kept = self._shortfalls <= width
        for group in self._groups(alike):
            group = group[kept[:, group].any(axis=0)]
            if len(group) > _FEW:
                kept[:, group] = _contenders(self._shortfalls[:, group], width)
        frames, columns = kept.nonzero()
        return self._frames.alignments(frames, self._usable[columns])

    def around(self, alignment: Array, width: float) -> Alignments:
        """For estimates: an alignment and the best few other entries, none `width` worse than its own."""
        own = np.arange(len(alignment)), self._usable.searchsorted(alignment)
        excess = self._shortfalls - self._shortfalls[own][:, None]
        excess[own] = -math.inf
        nearest = np.argsort(excess, axis=None, kind="stable")[: len(alignment) + _MOST_AROUND]
        frames, columns = np.divmod(np.sort(nearest[excess.flat[nearest] <= width]), len(self._usable))
        return self._frames.alignments(frames, self._usable[columns])

    @cached_property
    def _widest(self) -> float:
        return float(self._shortfalls.max(initial=0.0, where=self._shortfalls < math.inf))

    def _groups(self, alike: Alike) -> Iterator[Array]:
        if alike == "none" or len(self._usable) <= _FEW:
            return
        priced = _priced(self._edits)
        groups: dict[int, list[int]] = {}
        for index, column in enumerate(self._usable.tolist()):
            terminal = self._columns.terminal_of(int(self._columns.primitives[column]))
            if terminal != SKIP and self._frames.names[column] not in priced:
                groups.setdefault(terminal, []).append(index)
        for terminal, group in groups.items():
            if len(group) > _FEW and (alike == "any" or terminal == UNKNOWN):
                yield np.array(group)


def _contenders(shortfalls: Array, width: float) -> Array:
    """Among columns that stand in for each other, the entries of the three best runs over each stretch."""
    kept = np.zeros(shortfalls.shape, np.bool_)
    starts, columns, sums = np.arange(len(kept)), np.arange(shortfalls.shape[1]), shortfalls
    for length in range(1, len(kept) + 1):
        alive = sums <= width
        rows, still = alive.any(axis=1), alive.any(axis=0)
        starts, columns, sums = starts[rows], columns[still], sums[rows][:, still]
        if not sums.size:
            break
        best = sums.argpartition(min(_CONTENDERS, len(columns)) - 1, axis=1)[:, :_CONTENDERS]
        row, place = (np.take_along_axis(sums, best, axis=1) <= width).nonzero()
        kept[starts[row, None] + np.arange(length), columns[best[row, place], None]] = True
        starts = starts[starts + length < len(kept)]
        sums = sums[: len(starts)] + shortfalls[starts + length][:, columns]
    return kept


def _priced(edits: Edits | None) -> set[str]:
    """The symbols with costs of their own."""
    tables = (edits.insert, edits.delete, edits.substitute) if edits else ()
    keys = [key for table in tables if isinstance(table, Mapping) for key in table]
    return {symbol for key in keys for symbol in (key if isinstance(key, tuple) else (key,))}
