"""The sets of changes that a repair may make, in order of how much weight they lose."""

import heapq
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any, NamedTuple

from patrec_syntax.graphs.chart.host import Atom


class Change(NamedTuple):
    """An atom is inserted, or one of the input goes the other way than would be best for itself.

    A new node is an atom without ends, whose readings are those of its label.
    """

    loss: float
    atom: Atom

    @property
    def may_repeat(self) -> bool:
        return self.atom.position is None and len(self.atom.ends) != 1


class Trial(NamedTuple):
    loss: float
    new_nodes: list[Change]
    changes: list[Change]


def trials(new_nodes: list[Change], changes_with: Callable[[int], Iterator[Change]]) -> Iterator[Trial]:
    """Every set of new nodes, with every set of the changes that so many new nodes allow.

    Both kinds of change come with the least loss first, and so do the trials.
    """
    heap: list[tuple[float, int, Trial, Iterator[Trial]]] = []
    pools, arrivals = _cheapest_sets(iter(new_nodes)), count()

    def series(loss: float, nodes: list[Change]) -> Iterator[Trial]:
        return (Trial(loss + more, nodes, own) for more, own in _cheapest_sets(changes_with(len(nodes))))

    pool: Any = next(pools)
    while pool or heap:
        if pool and (not heap or pool[0] < heap[0][0]):
            rest, pool = series(*pool), next(pools, None)
        else:
            *_, trial, rest = heapq.heappop(heap)
            yield trial
        if following := next(rest, None):
            heapq.heappush(heap, (following.loss, next(arrivals), following, rest))


def _cheapest_sets(changes: Iterator[Change]) -> Iterator[tuple[float, list[Change]]]:
    """A set is followed by itself with one more change, and by itself with its last change moved on."""
    known: list[Change] = []
    heap: list[tuple[float, int, tuple[int, ...]]] = [(0.0, 0, ())]
    while heap:
        loss, _, chosen = heapq.heappop(heap)
        yield loss, [known[index] for index in chosen]
        last = chosen[-1] if chosen else -1
        if last + 1 == len(known) and (change := next(changes, None)):
            known.append(change)
        longer = (*chosen, last if chosen and known[last].may_repeat else last + 1)
        for following in [longer, (*chosen[:-1], last + 1)] if chosen else [longer]:
            if following[-1] < len(known):
                total = sum(known[index].loss for index in following)
                heapq.heappush(heap, (total, len(following), following))
