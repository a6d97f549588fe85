"""A weighted finite automaton as flat arrays, and the ways to make one from others."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from patrec_base import Array
from patrec_syntax.digraphs import components
from patrec_syntax.regular import forward
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.layout import JUMP, Layout, lay_out


@dataclass(frozen=True, eq=False)
class Counts:
    """What one pass of the forward-backward algorithm finds."""

    arcs: Array
    """How often each arc is taken: the mean over each string's paths, times the string's weight, summed."""
    final: Array
    """Likewise, how often paths end in each state."""
    logps: Array
    """For each string, its log total."""


@dataclass(frozen=True, eq=False)
class Automaton:
    """Arc `a` leads from `source[a]` to `target[a]` and reads `alphabet[symbol[a]]`. State 0 is the start.

    An arc whose symbol is `JUMP` reads nothing, and jumps may form no cycle. A path weighs the product of
    its arcs' weights and its last state's `final`. Weights are not logs, and need not sum to 1.

    >>> automaton = Automaton.of("ab", [(0, 0, 0, 0.5), (0, 1, 1, 0.5)], final=[0, 1])
    >>> np.exp(automaton.totals(Corpus.of(["ab", "ba"]))).tolist()
    [0.25, 0.0]
    """

    alphabet: tuple[str, ...]
    source: Array
    symbol: Array
    target: Array
    weight: Array
    final: Array

    @classmethod
    def of(
        cls, alphabet: Iterable[str], arcs: Sequence[tuple[int, int, int, float]], final: Iterable[float]
    ) -> "Automaton":
        """From arcs as (source, symbol, target, weight), and one final weight a state."""
        table = np.array(arcs, np.float64).reshape(-1, 4).T
        source, symbol, target = table[:3].astype(np.int64)
        return cls(tuple(alphabet), source, symbol, target, table[3].copy(), np.fromiter(final, np.float64))

    @classmethod
    def deterministic(cls, alphabet: Iterable[str], table: Array, final: Array) -> "Automaton":
        """From a table of the next state by state and symbol, with -1 for none. Each arc weighs 1."""
        source, symbol = (table >= 0).nonzero()
        target = table[source, symbol].astype(np.int64)
        return cls(tuple(alphabet), source, symbol, target, np.ones(len(source)), final.astype(np.float64))

    @property
    def states(self) -> int:
        return len(self.final)

    @cached_property
    def layout(self) -> Layout:
        """The arrays that the kernels read. Raises `InputError` if jumps form a cycle."""
        return lay_out(self)

    def totals(self, corpus: Corpus) -> Array:
        """For each string, the log of the sum over its paths: `-inf` if it has none."""
        return forward.totals(self.layout, corpus.over(self.alphabet))

    def bests(self, corpus: Corpus) -> Array:
        """For each string, the log weight of its best path."""
        return forward.bests(self.layout, corpus.over(self.alphabet))

    def counts(self, corpus: Corpus) -> Counts:
        """The expected use of each arc. Strings may have negative weights; those with no path add nothing."""
        return Counts(*forward.counts(self.layout, corpus.over(self.alphabet)))

    def weighted(self, weight: Array, final: Array) -> "Automaton":
        """The same arcs with other weights."""
        return replace(self, weight=weight, final=final)

    def leaving(self) -> Array:
        """For each state, the sum of its arcs' weights and its final weight."""
        summed: Array = np.bincount(self.source, self.weight, self.states) + self.final
        return summed

    def normalized(self) -> "Automaton":
        """With weights that sum to 1 in each state that has any."""
        sums = self.leaving()
        sums[sums == 0] = 1.0
        return self.weighted(self.weight / sums[self.source], self.final / sums)

    def select(self, arcs: Array) -> "Automaton":
        """The same states with only these arcs, given as a mask or as indices."""
        kept = (column[arcs] for column in (self.source, self.symbol, self.target, self.weight))
        return Automaton(self.alphabet, *kept, final=self.final)  # type: ignore[misc]

    def useful(self) -> Array:
        """For each state, whether some path of positive weight passes through it. The start counts always."""
        live = self.select(self.weight > 0)
        reached = _reached(live.source, live.target, np.zeros(1), self.states)
        useful: Array = reached & _reached(live.target, live.source, self.final.nonzero()[0], self.states)
        useful[0] = True
        return useful

    def trimmed(self) -> "Automaton":
        """Without arcs of weight 0 and states that no path uses. The other states keep their order."""
        useful = self.useful()
        kept = self.select((self.weight > 0) & useful[self.source] & useful[self.target])
        number = useful.cumsum() - 1
        return replace(kept, source=number[kept.source], target=number[kept.target], final=self.final[useful])

    def summed(self) -> "Automaton":
        """With parallel arcs added into one, and all sorted by source, symbol and target."""
        keys = (self.source * np.int64(len(self.alphabet) + 1) + self.symbol + 1) * self.states + self.target
        _, first, group = np.unique(keys, return_index=True, return_inverse=True)
        return self.select(first).weighted(np.bincount(group, self.weight, len(first)), self.final)


def mixture(parts: Sequence[Automaton], shares: Sequence[float] | Array) -> Automaton:
    """The weighted sum of automata over one alphabet: a new start, which jumps to each of theirs."""
    starts = np.cumsum([1, *(part.states for part in parts[:-1])])
    placed = list(zip(parts, starts, strict=True))
    return Automaton(
        parts[0].alphabet,
        np.concatenate([np.zeros_like(starts), *(part.source + start for part, start in placed)]),
        np.concatenate([np.full_like(starts, JUMP), *(part.symbol for part in parts)]),
        np.concatenate([starts, *(part.target + start for part, start in placed)]),
        np.concatenate([shares, *(part.weight for part in parts)]),
        np.concatenate([[0.0], *(part.final for part in parts)]),
    )


def _reached(source: Array, target: Array, roots: Array, states: int) -> Array:
    order = source.argsort(kind="stable")
    first = source[order].searchsorted(np.arange(states + 1))
    reached: Array = components(first, target[order].astype(np.int32), roots.astype(np.int32)).component >= 0
    return reached
