"""The graph that is parsed: its pieces, the ways to read each label and edge, and what is at each node."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from patrec_syntax.budget import Budget
from patrec_syntax.graphs.chart.pieces import Pieces
from patrec_syntax.graphs.chart.skeleton import is_one_edge, skeleton
from patrec_syntax.graphs.chart.tables import Star


class Reading(NamedTuple):
    """One way to read a label or an edge."""

    logp: float
    slack: float
    """How far it falls short of the best way, with the potential of the primitive counted in."""
    arc: int | None
    """An inserted primitive has none."""


class Atom(NamedTuple):
    """A node label or an edge."""

    ends: tuple[int, ...]
    readings: dict[str, list[Reading]]
    """By the primitive, the best first."""
    position: int | None


def form_of(ends: tuple[int, ...]) -> str:
    return "node" if len(ends) == 1 else "loop" if ends[0] == ends[1] else "edge"


class Host:
    def __init__(self, node_count: int, atoms: Sequence[Atom], is_directed: bool, budget: Budget) -> None:
        self.node_count = node_count
        self.atoms = atoms
        self.is_directed = is_directed
        self.budget = budget
        budget.spend(node_count + len(atoms))

    @cached_property
    def edges(self) -> list[tuple[int, ...]]:
        return [atom.ends for atom in self.atoms if len(atom.ends) == 2]

    @cached_property
    def pieces(self) -> Pieces:
        return Pieces(self.node_count, [atom.ends for atom in self.atoms], self.budget)

    @cached_property
    def skeleton(self) -> dict[int, set[int]]:
        return skeleton(range(self.node_count), self.edges)

    @cached_property
    def terminals(self) -> int:
        """Two nodes between which the graph is series-parallel, as a bit set, or none."""
        return sum(1 << node for node in self.skeleton) if is_one_edge(self.skeleton) else 0

    @cached_property
    def stars(self) -> dict[Star, list[int]]:
        """The nodes, grouped by what is at them."""
        degrees, outs = [0] * self.node_count, [0] * self.node_count
        for start, end in self.edges:
            degrees[start] += 1
            degrees[end] += 1
            outs[start] += 1
        labels = {atom.ends[0]: frozenset(atom.readings) for atom in self.atoms if len(atom.ends) == 1}
        stars: dict[tuple[int, int | None, frozenset[str] | None], list[int]] = {}
        for node, degree in enumerate(degrees):
            stars.setdefault((degree, outs[node] if self.is_directed else None, labels.get(node)), []).append(
                node
            )
        return {Star(*star): nodes for star, nodes in stars.items()}

    def readings(self, piece: int, label: str, ends: tuple[int, ...]) -> Sequence[Reading]:
        """The ways to read a piece as this primitive on these nodes."""
        if piece >= len(self.atoms):
            return ()
        atom = self.atoms[piece]
        is_there = atom.ends == ends or (not self.is_directed and atom.ends == ends[::-1])
        return atom.readings.get(label, ()) if is_there else ()
