"""Looking for the smallest automaton that fits labelled strings, by ever wider beams.

Most merges are easy once the first few dozen are right, so a fresh beam is wide at first and then narrows.
An automaton that is partly right already compresses the labels. Further beams take it as their guide, and
put off its doubtful edges until there is more evidence.
"""

import math
from bisect import insort
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from patrec_base import Array
from patrec_syntax.budget import Budget, OutOfBudget
from patrec_syntax.inference.algorithms.merging.beam import NATS_PER_UNIT, Beam, Prior
from patrec_syntax.inference.algorithms.merging.dfa import Dfa
from patrec_syntax.inference.algorithms.merging.folding import Folding
from patrec_syntax.inference.algorithms.merging.guidance import likeness, suspicion
from patrec_syntax.inference.algorithms.merging.prefix_tree import PrefixTree

_STEPS = 1e10
_LEAST_STEPS = 1e6
_NATS_FOR_ALL_STEPS = 800
"""Labels that tell less than this can only give a small automaton away, and get a smaller budget."""
_STEPS_PER_BEAM = 30_000
_WIDEST = 50_000
_GUIDED_WIDTH = 16
_WIDEST_GUIDED = 1000
_NARROW = 8
_DISCOUNT = 0.8
"""Different states agree on a suffix more often than chance, since paths run together."""
_JITTER = 0.15
_FAILURES = 3
_PROMISING = 1.3
_UNCONVINCING = 0.55
"""These two are shares of the labels' description length."""
_MOST_LIKENESS_CELLS = 20_000_000


class Search:
    """The strings of `tree` that count are positive, and the others negative.

    The first beam is finished whatever the effort, unless it passes `most_steps`: that raises `OutOfBudget`.
    """

    def __init__(self, tree: PrefixTree, seed: int, effort: float, most_steps: float = math.inf) -> None:
        self.tree = tree
        self._work = Budget(most_steps)
        self.found: list[Dfa] = []
        """Best first."""
        self._random = np.random.default_rng(seed)
        is_positive = tree.repeats > 0
        counts = [len(np.unique(tree.ends[is_positive == label])) for label in (False, True)]
        surprise = -np.log((np.array(counts) + 1) / (sum(counts) + 2))
        self._label_nats = float(surprise @ counts) + 1
        sizes = (surprise.clip(0.2, 3) * _DISCOUNT / NATS_PER_UNIT / 2).astype(np.int64)
        self._labels = 2 * sizes[is_positive.astype(int)] + is_positive
        self._budget = effort * (_LEAST_STEPS + _STEPS * min(self._label_nats / _NATS_FOR_ALL_STEPS, 1) ** 3)

    @property
    def steps(self) -> int:
        return self._work.spent

    @property
    def best(self) -> Dfa:
        return self.found[0]

    def share(self, dfa: Dfa) -> float:
        """An automaton's description length, over that of the labels that it explains."""
        return dfa.nats / self._label_nats

    def doubt(self) -> float:
        """From 0 to 1. The better the labels are compressed, the less there can be left to find."""
        return min(self.share(self.best) / _UNCONVINCING, 1) ** 5

    def rounds(self) -> Iterator[None]:
        """Search, and pause after each fresh beam and its refinement."""
        try:
            yield from self._widening()
        except OutOfBudget:
            if not self.found:
                raise

    def _widening(self) -> Iterator[None]:
        width, record, improved = 1, math.inf, 0
        while True:
            before = self.steps
            fresh = self._beam(width)
            cost = self.steps - before
            self._refine(fresh, min(2 * width, _GUIDED_WIDTH), 0)
            self._refine(self.best, min(2 * width, _WIDEST_GUIDED), cost)
            yield
            if self.best.nats < record:
                record, improved = self.best.nats, self.steps
            left = min(self._budget, improved + self._budget * self.doubt()) - self.steps
            if left < cost / 4:
                return
            width = max(min(3 * width, _WIDEST, int(width * left / cost)), 1)

    def _refine(self, guide: Dfa, widest: int, steps: int) -> None:
        """Run guided beams until several in a row, and so many steps, have found nothing better."""
        failures, improved = 0, self.steps
        while self._is_promising(guide) and (failures < _FAILURES or self.steps < improved + steps):
            dfa = self._beam(round(widest ** self._random.uniform(0.4, 1)), guide)
            failures += 1
            if dfa.nats < guide.nats:
                guide, failures, improved = dfa, 0, self.steps

    def _is_promising(self, dfa: Dfa) -> bool:
        # A greedy search is refined whatever the budget, since it keeps states that a second look merges.
        has_time = self.steps < self._budget or len(self.found) < _FAILURES
        is_small = dfa.table.size * len(dfa) < _MOST_LIKENESS_CELLS
        return has_time and is_small and dfa.edges > 0 and self.share(dfa) < _PROMISING

    def _beam(self, width: int, guide: Dfa | None = None) -> Dfa:
        size = min(self._learnable_size, 1.1 * len(self.best) if self.found else math.inf)
        size = max(size * self._random.uniform(0.85, 1.15), 1.0)
        wide_levels = guide.edges if guide else 0.35 * size * len(self.tree.alphabet) + 4

        def width_at(level: int) -> int:
            return max(min(width, _NARROW), int(width * 0.5 ** max(5 * (level / wide_levels - 1), 0)))

        prior, urgency = self._advice(size, guide)
        beam = Beam(Folding.of(self.tree, self._labels, urgency), prior, width_at, self._work)
        beam.run()
        dfa = beam.folding.dfa()
        insort(self.found, dfa, key=lambda one: one.nats)
        self._work.spent += _STEPS_PER_BEAM + 3 * len(beam.folding.cells) + 3000 * len(self.tree.levels)
        return dfa

    def _advice(self, size: float, guide: Dfa | None) -> tuple[Prior, Array]:
        """The prior, and the nodes' urgency. Each beam gets somewhat different advice."""
        urgency = self._random.uniform(1 - _JITTER, 1 + _JITTER, len(self.tree))
        if guide is None:
            return Prior(size, np.zeros(len(self.tree), np.int64), np.zeros((1, 1)), 0.0), urgency
        self._work.spent += 5 * guide.table.size * len(guide)
        states = guide.states_of(self.tree)
        urgency /= suspicion(self.tree, states) ** self._random.uniform(0, 5)
        return Prior(size, states, likeness(guide), self._random.uniform(1.5, 5)), urgency

    @cached_property
    def _learnable_size(self) -> float:
        """The size of the largest automaton that so many labels could give away."""
        size = 1.0
        while 3.4 * size * math.log(size) * max(len(self.tree.alphabet) - 1, 1) < self._label_nats:
            size *= 1.05
        return size
