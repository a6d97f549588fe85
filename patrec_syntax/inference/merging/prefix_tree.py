"""The prefix tree of some strings, as flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from patrec_base import Array, LimitError
from patrec_syntax.inference.task import String

_MOST_CELLS = 250_000_000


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

    @classmethod
    def of(cls, strings: Sequence[String], alphabet: Sequence[str]) -> "PrefixTree":
        numbers = {name: number for number, name in enumerate(alphabet)}
        symbols = np.fromiter(map(numbers.__getitem__, chain.from_iterable(strings)), np.int64)
        lengths = np.fromiter(map(len, strings), np.int64)
        starts, ends = lengths.cumsum() - lengths, np.zeros(len(strings), np.int64)
        width, size = max(len(alphabet), 1), 1
        keys, visits = [np.array([-1])], [np.array([len(strings)])]
        going = np.arange(len(strings))
        for depth in range(lengths.max(initial=0)):
            going = going[lengths[going] > depth]
            steps = ends[going] * width + symbols[starts[going] + depth]
            level, places, counts = np.unique(steps, return_inverse=True, return_counts=True)
            ends[going] = size + places
            size += len(level)
            keys.append(level)
            visits.append(counts)
        parent, symbol = np.divmod(np.concatenate(keys), width)
        symbol[0] = -1
        return cls(
            tuple(alphabet), parent.astype(np.int32), symbol.astype(np.int32), np.concatenate(visits), ends
        )

    def __len__(self) -> int:
        return len(self.parent)

    def stops(self) -> Array:
        """For each node, how many of the strings end there."""
        return np.bincount(self.ends, minlength=len(self))

    def first_children(self) -> Array:
        """The children of node `v` are the nodes from `first[v]` up to `first[v + 1]`."""
        return self.parent.searchsorted(np.arange(len(self) + 1)).astype(np.int32)

    def table(self) -> Array:
        """Shape (nodes, symbols): each node's child, or -1."""
        if len(self) * len(self.alphabet) > _MOST_CELLS:
            raise LimitError(
                f"{len(self):,} prefixes times {len(self.alphabet):,} symbols pass the limit of "
                f"{_MOST_CELLS:,} for merging states; use fewer samples or fewer distinct symbols"
            )
        table = np.full((len(self), len(self.alphabet)), -1, np.int32)
        table[self.parent[1:], self.symbol[1:]] = np.arange(1, len(self))
        return table
