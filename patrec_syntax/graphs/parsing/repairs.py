"""The best repair of a graph by deleting and inserting edges and node labels. Its nodes stay as they are.

Each change lowers the ceiling on a derivation's weight by its own amount. Sets of changes are parsed in order
of their ceilings, until none that is left could beat the best so far. So the answer is exact, and the work is
the number of possible changes to the power of the number that are needed.
"""

import heapq
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import chain, combinations, permutations
from operator import attrgetter
from typing import NamedTuple

from patrec_syntax.budget import Budget, OutOfBudget
from patrec_syntax.graphs.chart.host import Atom
from patrec_syntax.graphs.chart.pieces import members
from patrec_syntax.graphs.chart.potentials import NODE, ROUNDING, Potentials
from patrec_syntax.graphs.chart.recognizer import Found, Recognizer
from patrec_syntax.graphs.parsing.arcs import GraphArcs, atom_of
from patrec_syntax.graphs.productions import ROOT, Production
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.inputs.lattice import SKIP

_STEPS_PER_TRIAL = 25
_LOSS = attrgetter("loss")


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
    def __init__(self, recognizer: Recognizer, arcs: GraphArcs, edits: Edits, bound: Potentials) -> None:
        """No primitive's potential in `bound` may be more than the cost of inserting it."""
        self._recognizer, self._arcs, self._edits, self._bound = recognizer, arcs, edits, bound
        self._atoms = arcs.atoms(recognizer)
        self._deletions = [(-math.inf, -1)] * len(self._atoms)
        """For each position, the score and the arc of deleting it."""
        logps = (arcs.lattice.logps[arcs.source] - arcs.cost).tolist()
        for arc in (arcs.primitive == SKIP).nonzero()[0].tolist():
            self._deletions[arcs.starts[arc]] = max(self._deletions[arcs.starts[arc]], (logps[arc], arc))
        values = [
            (self._value(atom), logp) for atom, (logp, _) in zip(self._atoms, self._deletions, strict=True)
        ]
        self._ceiling = bound[ROOT] + bound[NODE] * len(arcs.graph.nodes) + sum(map(max, values))
        self._dropped = {position for position, (kept, deleted) in enumerate(values) if deleted > kept}
        self._losses = [abs(kept - deleted) for kept, deleted in values]

    def best(self, budget: Budget) -> Repair | None:
        """Raises `OutOfBudget` if the budget ends before any repair is found."""
        best, logp, productions = None, -math.inf, self._recognizer.productions
        try:
            for loss, changes in _cheapest_sets(self._changes()):
                if logp >= self._ceiling - loss - ROUNDING:
                    break
                budget.spend(_STEPS_PER_TRIAL)
                repair = self._try(changes, budget)
                if repair and repair.found.logp > logp + ROUNDING:
                    best, logp = repair, repair.found.logp
                if not (best or changes or can_have(productions, len(self._arcs.graph.nodes), budget)):
                    break
        except OutOfBudget:
            if best is None:
                raise
            return best._replace(found=best.found._replace(is_best=False))
        return best

    def _try(self, changes: list[_Change], budget: Budget) -> Repair | None:
        dropped = self._dropped ^ {atom.position for _, atom in changes if atom.position is not None}
        atoms = [atom for atom in self._atoms if atom.position not in dropped]
        atoms += [atom for _, atom in changes if atom.position is None]
        labelled = [atom.ends for atom in atoms if len(atom.ends) == 1]
        found = len(set(labelled)) == len(labelled) and self._recognizer.best(self._arcs.host(atoms, budget))
        if not found:
            return None
        deletions = [self._deletions[position] for position in sorted(dropped)]
        found = found._replace(logp=found.logp + sum(logp for logp, _ in deletions))
        return Repair(found, atoms, [arc for _, arc in deletions])

    def _changes(self) -> Iterator[_Change]:
        """The least loss first."""
        own = sorted(
            (one for one in map(_Change, self._losses, self._atoms) if one.loss < math.inf), key=_LOSS
        )
        nodes = range(len(self._arcs.graph.nodes))
        pairs = (permutations if self._arcs.graph.is_directed else combinations)(nodes, 2)
        inserted = map(self._insertions, (zip(nodes), pairs, zip(nodes, nodes, strict=True)))
        return heapq.merge(own, *inserted, key=_LOSS)

    def _insertions(self, places: Iterator[tuple[int, ...]]) -> Iterator[_Change]:
        """The places are all of one form, and so cost the same."""
        for ends in places:
            costs = ((name, self._edits.insertion(name)) for name in self._recognizer.primitives_on(ends))
            options = [(name, -cost, None) for name, cost in costs if cost < math.inf]
            if not options:
                return
            atom = atom_of(ends, options, self._recognizer.potentials, None)
            yield _Change(-self._value(atom), atom)

    def _value(self, atom: Atom) -> float:
        values = (own[0].logp + self._bound[name, len(atom.ends)] for name, own in atom.readings.items())
        return max(values, default=-math.inf)


def can_have(productions: Sequence[Production], node_count: int, budget: Budget) -> bool:
    """Whether some derivation makes exactly so many nodes. A set of counts is an integer, a bit each."""
    counts, wanted, has_grown = Counter[int](), 1 << node_count, True
    while has_grown and not counts[ROOT] & wanted:
        has_grown = False
        for production in reversed(productions):
            made = 1 << len(production.names) - production.rank
            for child in production.children:
                few, many = sorted((made, counts[child]), key=int.bit_count)
                budget.spend(1 + few.bit_count() // 4)
                made = reduce(int.__or__, (many << count for count in members(few)), 0)
            if new := made & 2 * wanted - 1 & ~counts[production.head]:
                counts[production.head] |= new
                has_grown = True
    return bool(counts[ROOT] & wanted)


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
