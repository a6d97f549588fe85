"""CTC alignments written out as arcs, with one path for each alignment.

An entry is one column of one frame, and has the node that is reached by taking it. A new run may follow any
column but its own. Arcs from each entry to each would be quadratic in the alphabet, so after each frame two
chains of nodes gather "any entry up to this one" and "any entry from this one on". A run starts from the two
nodes that leave its own column out. That makes at most seven arcs an entry.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from patrec_base import Array, limits, past_limit
from patrec_syntax.inputs.lattice import SKIP, Lattice, numbered

# Seven arcs, and the chart has room for four nodes an arc.
_CHART_PER_ENTRY = 28
_GATHERS, _REPEATS, _BEGINS = range(3)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Alignments(Lattice):
    """A lattice whose arcs know their entries."""

    frames: Array
    columns: Array
    """The column that each arc takes in its frame, or -1 for an arc of the chains, which takes none."""

    _BY_ARC = *Lattice._BY_ARC, "frames", "columns"

    def columns_along(self, path: Array) -> Array:
        """The column of each frame. The path may begin anywhere, as that of a closed pattern does."""
        path = path[self.columns[path] >= 0]
        columns: Array = self.columns[path[np.argsort(self.frames[path])]]
        return columns


def write_out(
    frames: Array, columns: Array, logps: Array, length: int, spell: Callable[[list[int]], list[str | None]]
) -> Alignments:
    """The entries are sorted by frame, then by column. `spell` gives the symbols of some columns."""
    if _CHART_PER_ENTRY * len(frames) > limits.chart:
        raise past_limit("the CTC scores have too many frames and columns to write out every arc", "chart")
    sizes = np.bincount(frames, minlength=length)
    if not (length and sizes.all()):
        none = np.zeros(0, np.int32)
        nothing = none, none, none, np.zeros(0), (), none.reshape(0, 2)
        return Alignments(length, *nothing, frames=none, columns=none)
    starts, ends, entries, kinds = _wire(frames, columns, sizes)
    distinct, numbers = np.unique(columns, return_inverse=True)
    alphabet, labels = numbered(spell(distinct.tolist()))
    return Alignments(
        int(ends.max()),
        starts,
        ends,
        np.where(kinds == _BEGINS, labels[numbers[entries]], SKIP).astype(np.int32),
        np.where(kinds == _GATHERS, 0.0, logps[entries]),
        alphabet,
        frames[entries, None] + [0, 1],
        frames=frames[entries],
        columns=np.where(kinds == _GATHERS, -1, columns[entries]),
    )


def _wire(frames: Array, columns: Array, sizes: Array) -> Array:
    """The start, end, entry and kind of each arc, sorted by start."""
    entry, bounds = np.arange(len(frames)), np.append(0, sizes.cumsum())
    rank, size = entry - bounds[frames], sizes[frames]
    is_first, is_last = rank == 0, rank == size - 1
    # A frame's nodes are its entries', then those of the chain downwards, then those of the chain upwards.
    own = 1 + 3 * bounds[frames] + rank
    onwards = np.where(is_last, own, own + 2 * (size - rank) - 1)
    up_to = np.where(is_first, own, own + 2 * size)
    inner = ~is_first & ~is_last & (frames < len(sizes) - 1)

    keys = frames.astype(np.int64) << 32 | columns
    before = keys.searchsorted(keys - (1 << 32))
    goes_on = keys[before] == keys - (1 << 32)
    any_before = np.where(frames > 0, up_to[bounds[frames] - 1], 0)
    groups = [
        (~is_first, own, up_to, _GATHERS),
        (~is_first, up_to[entry - 1], up_to, _GATHERS),
        (inner, own, onwards, _GATHERS),
        (inner, onwards.take(entry + 1, mode="clip"), onwards, _GATHERS),
        (goes_on, own[before], own, _REPEATS),
        (~goes_on, any_before, own, _BEGINS),
        (goes_on & ~is_first[before], up_to[before - 1], own, _BEGINS),
        (goes_on & ~is_last[before], onwards.take(before + 1, mode="clip"), own, _BEGINS),
    ]
    chosen, starts, ends, kinds = (np.array(column, np.int32) for column in zip(*groups, strict=True))
    group, entry = chosen.nonzero()
    arcs = np.array([starts[group, entry], ends[group, entry], entry, kinds[group]], np.int32)
    by_start: Array = arcs.take(arcs[0].argsort(kind="stable"), axis=1)
    return by_start
