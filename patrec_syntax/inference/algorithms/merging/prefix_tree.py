"""The prefix tree of some strings, as flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from patrec_base import Array
from patrec_base.runs import ranges
from patrec_syntax.inference.task import String


@dataclass(frozen=True, eq=False)
class PrefixTree:
    """A node for each prefix. Node 0 is ε, and the nodes are in order of length, then of the alphabet.

    >>> tree = PrefixTree.of([("a", "b"), ("b",), ("b",)], ("a", "b"))
    >>> tree.parent.tolist(), tree.symbol.tolist(), tree.ends.tolist(), tree.visits.tolist()
    ([-1, 0, 0, 1], [-1, 0, 1, 1], [3, 2, 2], [3, 1, 2, 1])
    """

    alphabet: tuple[str, ...]
    parent: Array
    symbol: Array
    """For each node, the index of its last symbol in the alphabet."""
    visits: Array
    """For each node, how many of the strings begin with it."""
    ends: Array
    """For each string, its node."""
    repeats: Array
    """For each string, how many times it counts."""

    @classmethod
    def of(
        cls, strings: Sequence[String], alphabet: Sequence[str], repeats: Array | None = None
    ) -> "PrefixTree":
        repeats = np.ones(len(strings), np.int64) if repeats is None else repeats
        numbers = {name: number for number, name in enumerate(alphabet)}
        symbols = np.fromiter(map(numbers.__getitem__, chain.from_iterable(strings)), np.int64)
        lengths = np.fromiter(map(len, strings), np.int64)
        starts, ends = lengths.cumsum() - lengths, np.zeros(len(strings), np.int64)
        width, size = max(len(alphabet), 1), 1
        keys, visits = [np.array([-1])], [repeats.sum(keepdims=True)]
        going = np.arange(len(strings))
        for depth in range(lengths.max(initial=0)):
            going = going[lengths[going] > depth]
            steps = ends[going] * width + symbols[starts[going] + depth]
            level, places = np.unique(steps, return_inverse=True)
            ends[going] = size + places
            size += len(level)
            keys.append(level)
            visits.append(np.bincount(places, repeats[going]).astype(repeats.dtype))
            if len(level) == len(going):
                # All have parted ways, so the rest of each is a chain of nodes, however long.
                going = going[places.argsort()]
                chains = _Chains(ends[going], lengths[going] - depth - 1, size)
                rest = symbols[(starts[going] + depth + 1)[chains.owners] + chains.depths]
                keys.append(chains.parents * width + rest)
                visits.append(repeats[going][chains.owners])
                ends[going] = chains.ends
                break
        parent, symbol = np.divmod(np.concatenate(keys), width)
        symbol[0] = -1
        nodes = parent.astype(np.int32), symbol.astype(np.int32), np.concatenate(visits)
        return cls(tuple(alphabet), *nodes, ends, repeats)

    def __len__(self) -> int:
        return len(self.parent)

    @cached_property
    def levels(self) -> list[slice]:
        """The nodes of each length, from 1 up."""
        first, start, levels = self.first_children(), 1, []
        while start < len(self):
            levels.append(slice(start, first[start]))
            start = first[start]
        return levels

    def stops(self) -> Array:
        """For each node, how many of the strings end there."""
        return np.bincount(self.ends, self.repeats, len(self)).astype(self.repeats.dtype)

    def first_children(self) -> Array:
        """The children of node `v` are the nodes from `first[v]` up to `first[v + 1]`."""
        return self.parent.searchsorted(np.arange(len(self) + 1)).astype(np.int32)


class _Chains:
    """Chains of nodes below some roots, numbered level by level from `first` on."""

    def __init__(self, roots: Array, lengths: Array, first: int) -> None:
        owners, depths = ranges(lengths)
        order = depths.argsort(kind="stable")
        numbers = np.append(first + order.argsort(), 0)
        self.owners, self.depths = owners[order], depths[order]
        self.parents = np.where(self.depths, numbers[order - 1], roots[self.owners])
        self.ends = np.where(lengths, numbers[lengths.cumsum() - 1], roots)
