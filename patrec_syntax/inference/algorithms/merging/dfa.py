"""A deterministic automaton as a hypothesis, and how long it takes to describe."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from patrec_base import Array
from patrec_syntax.inference.algorithms.merging.prefix_tree import PrefixTree


@dataclass(frozen=True, eq=False)
class Dfa:
    """State 0 is the start, and state -1 rejects everything."""

    table: Array
    """Shape (states, symbols)."""
    accepting: Array

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def edges(self) -> int:
        return int((self.table >= 0).sum())

    @cached_property
    def nats(self) -> float:
        """Its description length: which edges exist, where they lead, and which states accept."""
        states, cells = len(self), self.table.size
        existing = math.lgamma(cells + 2) - math.lgamma(self.edges + 1) - math.lgamma(cells - self.edges + 1)
        return existing + self.edges * math.log(states) - math.lgamma(states) + states * math.log(2)

    @cached_property
    def completed(self) -> Array:
        """The table, with a last row for the state that rejects everything."""
        return np.pad(self.table % (len(self) + 1), ((0, 1), (0, 0)), constant_values=len(self))

    def states_of(self, tree: PrefixTree) -> Array:
        """The row of `completed` that each prefix leads to."""
        states = np.zeros(len(tree), np.int64)
        for level in tree.levels:
            states[level] = self.completed[states[tree.parent[level]], tree.symbol[level]]
        return states
