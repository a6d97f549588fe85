"""The best repair of a graph by deleting and inserting nodes, node labels and edges.

Each change lowers the ceiling on a derivation's weight by its own amount. Sets of changes are parsed in order
of their ceilings, until none that is left could beat the best so far. So the answer is exact, and the work is
the number of possible changes to the power of the number that are needed.

As in the edit distance, a node that comes or goes with its label costs only what that label does.
"""

import heapq
import math
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from operator import attrgetter
from typing import NamedTuple

from patrec_syntax.budget import Budget, OutOfBudget
from patrec_syntax.graphs.chart.host import Atom, Host
from patrec_syntax.graphs.chart.potentials import NEW_NODE, ROUNDING, Potentials
from patrec_syntax.graphs.chart.recognizer import Found, Recognizer
from patrec_syntax.graphs.flat import NODE
from patrec_syntax.graphs.parsing.arcs import GraphArcs, atom_of
from patrec_syntax.graphs.parsing.changes import Change, Trial, trials
from patrec_syntax.graphs.productions import ROOT
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.inputs.lattice import SKIP

_STEPS_PER_TRIAL = 25
_LOSS = attrgetter("loss")


class Repair(NamedTuple):
    found: Found
    """Its weight is less the cost of every edit."""
    atoms: Sequence[Atom]
    nodes: Sequence[int]
    """For each node of the atoms, its number in the input. New nodes are numbered on from there."""
    deletions: Sequence[int] = ()
    """As arcs."""


class Repairs:
    def __init__(self, recognizer: Recognizer, arcs: GraphArcs, edits: Edits, bound: Potentials) -> None:
        """No primitive's potential in `bound` may be more than the cost of inserting it."""
        self._recognizer, self._arcs, self._edits, self._bound = recognizer, arcs, edits, bound
        self._atoms = arcs.atoms(recognizer)
        labelled = {ends[0] for ends in arcs.graph.ends if len(ends) == 1}
        self._fees = [
            0.0 if node in labelled else edits.deletion(NODE) for node in range(len(arcs.graph.nodes))
        ]
        """For each node, the cost of deleting it once nothing is left on it."""
        self._deletions = [(-math.inf, -1)] * len(self._atoms)
        """For each position, the score and the arc of deleting it."""
        logps = arcs.scores
        for arc in (arcs.primitive == SKIP).nonzero()[0].tolist():
            self._deletions[arcs.starts[arc]] = max(self._deletions[arcs.starts[arc]], (logps[arc], arc))
        # A node goes only with all its atoms, so whatever that may gain is put down to the first of them.
        gains = {node: max(0.0, -bound[NEW_NODE] - fee) for node, fee in enumerate(self._fees)}
        values = [
            (self._value(atom), logp + sum(gains.pop(node, 0.0) for node in atom.ends))
            for atom, (logp, _) in zip(self._atoms, self._deletions, strict=True)
        ]
        self._ceiling = (
            bound[ROOT] + bound[NEW_NODE] * len(self._fees) + sum(gains.values()) + sum(map(max, values))
        )
        self._dropped = {position for position, (kept, deleted) in enumerate(values) if deleted > kept}
        flips = map(Change, (abs(kept - deleted) for kept, deleted in values), self._atoms)
        self._flips = sorted((one for one in flips if one.loss < math.inf), key=_LOSS)

    def best(self, budget: Budget) -> Repair | None:
        """Raises `OutOfBudget` if the budget ends before any repair is found."""
        best, logp, new_nodes = None, -math.inf, self._new_nodes()
        # Nodes that lose nothing could be added for ever. Trying them as if they lost 1 proves less.
        least = min(map(_LOSS, new_nodes), default=math.inf)
        new_nodes = [one if one.loss > ROUNDING else one._replace(loss=1.0) for one in new_nodes]
        try:
            for trial in trials(sorted(new_nodes, key=_LOSS), self._changes):
                if logp >= self._ceiling - trial.loss - ROUNDING:
                    break
                budget.spend(_STEPS_PER_TRIAL + len(trial.changes))
                for repair in self._repairs(trial, budget):
                    if repair.found.logp > logp + ROUNDING:
                        best, logp = repair, repair.found.logp
            is_proved = least > ROUNDING or (least > -ROUNDING and logp >= self._ceiling - ROUNDING)
        except OutOfBudget:
            if best is None:
                raise
            is_proved = False
        return best if is_proved or not best else best._replace(found=best.found._replace(is_best=False))

    def _repairs(self, trial: Trial, budget: Budget) -> Iterator[Repair]:
        """With these changes, and without any number of the nodes that they leave bare."""
        dropped = self._dropped ^ {atom.position for _, atom in trial.changes if atom.position is not None}
        new = list(enumerate((atom for _, atom in trial.new_nodes), len(self._fees)))
        atoms = [atom for atom in self._atoms if atom.position not in dropped]
        atoms += [atom for _, atom in trial.changes if atom.position is None]
        atoms += [atom._replace(ends=(node,)) for node, atom in new if atom.readings]
        labelled = [atom.ends for atom in atoms if len(atom.ends) == 1]
        if len(set(labelled)) < len(labelled):
            return
        deletions = [self._deletions[position] for position in sorted(dropped)]
        paid = sum([self._edits.insertion(NODE) for _, atom in new if not atom.readings])
        paid -= sum(logp for logp, _ in deletions)
        nodes = list(range(len(self._fees) + len(new)))
        bare = set(range(len(self._fees))).difference(*[atom.ends for atom in atoms])
        bare_nodes = sorted(
            (node for node in bare if self._fees[node] < math.inf), key=self._fees.__getitem__
        )
        # Bare nodes differ only in their fees. Most grammars have none, so all of them go first.
        for count in reversed(range(len(bare_nodes) + 1)):
            gone = set(bare_nodes[:count])
            kept = [node for node in nodes if node not in gone]
            own = _renumbered(atoms, kept) if gone else atoms
            if found := self._recognizer.best(Host(len(kept), own, self._arcs.graph.is_directed, budget)):
                logp = found.logp - paid - sum(self._fees[node] for node in gone)
                yield Repair(found._replace(logp=logp), own, kept, [arc for _, arc in deletions])

    def _new_nodes(self) -> list[Change]:
        """One without a label and one with, as far as they may be inserted."""
        found = [Change(self._edits.insertion(NODE), Atom((), {}, None)), *self._insertions(iter([(0,)]))]
        return [
            Change(loss - self._bound[NEW_NODE], atom._replace(ends=()))
            for loss, atom in found
            if loss < math.inf
        ]

    def _changes(self, new_nodes: int) -> Iterator[Change]:
        """The least loss first."""
        nodes = range(len(self._fees) + new_nodes)
        pairs = (permutations if self._arcs.graph.is_directed else combinations)(nodes, 2)
        places = zip(range(len(self._fees))), pairs, zip(nodes, nodes, strict=True)
        return heapq.merge(self._flips, *map(self._insertions, places), key=_LOSS)

    def _insertions(self, places: Iterator[tuple[int, ...]]) -> Iterator[Change]:
        """The places are all of one form, and so cost the same."""
        for ends in places:
            costs = ((name, self._edits.insertion(name)) for name in self._recognizer.primitives_on(ends))
            options = [(name, -cost, None) for name, cost in costs if cost < math.inf]
            if not options:
                return
            atom = atom_of(ends, options, self._recognizer.potentials, None)
            yield Change(-self._value(atom), atom)

    def _value(self, atom: Atom) -> float:
        values = (own[0].logp + self._bound[name, len(atom.ends)] for name, own in atom.readings.items())
        return max(values, default=-math.inf)


def _renumbered(atoms: Sequence[Atom], nodes: Sequence[int]) -> list[Atom]:
    number = {node: index for index, node in enumerate(nodes)}
    return [atom._replace(ends=tuple([number[end] for end in atom.ends])) for atom in atoms]
