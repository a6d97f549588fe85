"""Depth-first search over goals, each tried once. What it proves is a hypergraph, which may have cycles."""

import math
from collections.abc import Container, Generator, Iterable, Iterator
from typing import Any, NamedTuple

from patrec_base import collector_paused
from patrec_syntax.graphs.chart.moves import Goal, Moves
from patrec_syntax.graphs.chart.potentials import ROUNDING

ANY, BEST, ALL = math.inf, ROUNDING, -1.0
"""How much slack a derivation may have, for the search to look at no other for the same goal."""

_FAILED = -1


class Edge(NamedTuple):
    head: int
    tails: list[int]
    logp: float
    choice: Any


class Chart:
    """The goals are numbered as they come up, from 0 for the whole graph."""

    def __init__(
        self, moves: Moves, tolerance: float, failed: Iterable[Goal] = (), even: Container[int] = ()
    ) -> None:
        """Raises `OutOfBudget`.

        Args:
            failed: goals that an earlier search found to have no derivation.
            even: steps for which any derivation is as good as another.
        """
        self.goals: list[Goal] = []
        self.edges: list[Edge] = []
        self.slack: list[float] = []
        """For each goal, that of the best derivation that is known so far."""
        self._depths: list[int] = []
        self._moves = moves
        self._tolerance = tolerance
        self._even = even
        self._numbers = dict.fromkeys(failed, _FAILED)
        with collector_paused():
            self._search((0, (), moves.host.pieces.whole))
            self._settle()

    @property
    def failed(self) -> list[Goal]:
        """The goals that have no derivation. A hasty search proves that of none."""
        if self._moves.is_hasty:
            return []
        return [goal for goal, number in self._numbers.items() if number == _FAILED]

    def furthest(self, steps: Container[int]) -> Goal | None:
        """The deepest goal that failed, among those of these steps."""
        failed = (
            number
            for number, goal in enumerate(self.goals)
            if goal[0] in steps and self.scores[number] == -math.inf
        )
        deepest = max(failed, key=self._depths.__getitem__, default=None)
        return None if deepest is None else self.goals[deepest]

    def best_choices(self) -> Iterator[Any]:
        """Those of the best derivation: each before those under it, and right before left."""
        pending = [0]
        while pending:
            edge = self.edges[self.best_edge[pending.pop()]]
            if edge.choice is not None:
                yield edge.choice
            pending += edge.tails

    def _search(self, root: Goal) -> None:
        """The tasks are stacked by hand, so a derivation may be of any depth."""
        tasks = [self._prove(root)]
        self._depths.append(0)
        while tasks:
            if (wanted := next(tasks[-1], None)) is None:
                tasks.pop()
            else:
                self._depths.append(len(tasks))
                tasks.append(self._prove(wanted))

    def _prove(self, goal: Goal) -> Generator[Goal, None, None]:
        """Yields each goal that must be tried first. One that is still being tried counts as possible."""
        numbers, slacks = self._numbers, self.slack
        number = numbers[goal] = len(slacks)
        self.goals.append(goal)
        slacks.append(math.inf)
        is_possible, tolerance = False, ANY if goal[0] in self._even else self._tolerance
        for choice, logp, slack, needs in self._moves.towards(goal):
            if slack >= slacks[number] and tolerance != ALL:
                continue
            tails = []
            for need in needs:
                if (tail := numbers.get(need)) is None:
                    yield need
                    tail = numbers[need]
                if tail == _FAILED:
                    break
                tails.append(tail)
                slack += slacks[tail]
            else:
                self._moves.host.budget.spend(2)
                self.edges.append(Edge(number, tails, logp, choice))
                is_possible = True
                slacks[number] = min(slack, slacks[number])
                if slack < tolerance:
                    break
        if not is_possible:
            numbers[goal] = _FAILED

    def _settle(self) -> None:
        """Each goal's best weight, by Bellman and Ford. Without cycles the first pass finds them all."""
        scores = self.scores = [-math.inf] * len(self.goals)
        self.best_edge = [-1] * len(self.goals)
        has_changed = True
        while has_changed:
            has_changed = False
            for index, (head, tails, score, _) in enumerate(self.edges):
                for tail in tails:
                    score += scores[tail]
                if score > scores[head] + ROUNDING:
                    scores[head], self.best_edge[head], has_changed = score, index, True
            self._moves.host.budget.spend(len(self.edges) // 4)
