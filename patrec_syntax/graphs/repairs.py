"""The best repair of a graph by deleting and inserting edges and node labels. Its nodes stay as they are.

Each change lowers the ceiling on a derivation's weight by its own amount. Sets of changes are parsed in order of
their ceilings, until none that is left could beat the best so far. So the answer is exact, and the work grows as
a power of the graph's size with the number of changes.
"""

import heapq
import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, combinations_with_replacement, product
from typing import NamedTuple

from patrec_syntax.bounds import Budget, OutOfBudget
from patrec_syntax.graphs.chart.host import Atom
from patrec_syntax.graphs.chart.potentials import ROUNDING, Potentials
from patrec_syntax.graphs.chart.recognizer import Found, Recognizer
from patrec_syntax.graphs.labelling import GraphArcs, Terminal, atom_of
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.inputs.lattice import SKIP

_STEPS_PER_TRIAL = 25


class Repair(NamedTuple):
    found: Found
    """Its weight is less the cost of every edit."""
    atoms: Sequence[Atom]
    deletions: list[int]
    """As arcs."""


class _Change(NamedTuple):
    """An atom is inserted, or one of the input goes the other way than would be best for itself."""

    loss: float
    atom: Atom


class Repairs:
    def __init__(
        self,
        arcs: GraphArcs,
        edits: Edits,
        atoms: Sequence[Atom],
        terminals: Collection[Terminal],
        bound: Potentials,
    ) -> None:
        """No primitive's potential in `bound` may be more than the cost of inserting it."""
        self._arcs, self._edits, self._atoms, self._terminals, self._bound = (
            arcs,
            edits,
            atoms,
            terminals,
            bound,
        )
        self._deletions: dict[int | None, tuple[float, int]] = {}
        for arc in (arcs.primitive == SKIP).nonzero()[0].tolist():
            position, logp = (
                int(arcs.starts[arc]),
                float(arcs.lattice.logps[arcs.source[arc]] - arcs.cost[arc]),
            )
            self._deletions[position] = max(self._deletions.get(position, (-math.inf, -1)), (logp, arc))
        values = [
            (self._value(atom), self._deletions.get(atom.position, (-math.inf, -1))[0]) for atom in atoms
        ]
        self._ceiling = bound[0] + bound[None] * len(arcs.graph.nodes) + sum(map(max, values))
        self._dropped = {position for position, (kept, deleted) in enumerate(values) if deleted > kept}
        self._losses = [abs(kept - deleted) for kept, deleted in values]

    def best(self, recognizer: Recognizer, budget: Budget) -> Repair | None:
        """Raises `OutOfBudget` if the budget ends before any repair is found."""
        best = None
        try:
            for loss, changes in (
                _cheapest_sets(self._changes(recognizer.potentials)) if self._ceiling > -math.inf else ()
            ):
                if best and best.found.logp >= self._ceiling - loss - ROUNDING:
                    break
                repair = self._try(changes, recognizer, budget)
                if repair and not (best and best.found.logp >= repair.found.logp - ROUNDING):
                    best = repair
                budget.spend(_STEPS_PER_TRIAL)
        except OutOfBudget:
            if best is None:
                raise
            return best._replace(found=best.found._replace(is_best=False))
        return best

    def _try(self, changes: list[_Change], recognizer: Recognizer, budget: Budget) -> Repair | None:
        dropped = self._dropped ^ {atom.position for _, atom in changes if atom.position is not None}
        atoms = [atom for atom in self._atoms if atom.position not in dropped]
        atoms += [atom for _, atom in changes if atom.position is None]
        if max(Counter(atom.ends for atom in atoms if len(atom.ends) == 1).values(), default=1) > 1:
            return None
        found = recognizer.best(self._arcs.host(atoms, budget))
        if found is None:
            return None
        deletions = [self._deletions[position] for position in sorted(dropped)]
        found = found._replace(logp=found.logp + sum(logp for logp, _ in deletions))
        return Repair(found, atoms, [arc for _, arc in deletions])

    def _changes(self, potentials: Potentials) -> Iterator[_Change]:
        """The least loss first."""
        own = sorted(map(_Change, self._losses, self._atoms), key=lambda change: change.loss)
        nodes = range(len(self._arcs.graph.nodes))
        pairs = (
            product(nodes, nodes) if self._arcs.graph.is_directed else combinations_with_replacement(nodes, 2)
        )
        inserted = [self._insertions(zip(nodes), potentials), self._insertions(pairs, potentials)]
        return heapq.merge(
            (change for change in own if change.loss < math.inf), *inserted, key=lambda change: change.loss
        )

    def _insertions(self, places: Iterator[tuple[int, ...]], potentials: Potentials) -> Iterator[_Change]:
        for ends in places:
            costs = (
                (name, self._edits.insertion(name)) for name, rank in self._terminals if rank == len(ends)
            )
            atom = atom_of(
                ends, [(name, -cost, None) for name, cost in costs if cost < math.inf], potentials, None
            )
            if not atom.readings:
                return
            yield _Change(-self._value(atom), atom)

    def _value(self, atom: Atom) -> float:
        values = (own[0].logp + self._bound[name, len(atom.ends)] for name, own in atom.readings.items())
        return max(values, default=-math.inf)


def _cheapest_sets(changes: Iterator[_Change]) -> Iterator[tuple[float, list[_Change]]]:
    """Every set of the changes, with its loss, the least first. An edge may be inserted more than once."""
    known: list[_Change] = []
    heap: list[tuple[float, int, tuple[int, ...]]] = [(0.0, 0, ())]
    while heap:
        loss, _, chosen = heapq.heappop(heap)
        yield loss, [known[index] for index in chosen]
        last = chosen[-1] if chosen else -1
        repeats = bool(chosen) and known[last].atom.position is None and len(known[last].atom.ends) == 2
        if last + 1 == len(known):
            known += [change] if (change := next(changes, None)) else []
        for following in chain([(*chosen, last + (not repeats))], [(*chosen[:-1], last + 1)] * bool(chosen)):
            if following[-1] < len(known):
                heapq.heappush(
                    heap, (sum(known[index].loss for index in following), len(following), following)
                )
