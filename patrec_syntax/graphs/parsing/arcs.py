"""A graph in one grammar's terms: the primitives that each of its labels may be read as."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from patrec_syntax.budget import Budget
from patrec_syntax.graphs.chart.host import Atom, Host, Reading
from patrec_syntax.graphs.chart.potentials import ROUNDING, Potentials
from patrec_syntax.graphs.chart.recognizer import Recognizer
from patrec_syntax.graphs.flat import FlatGraph
from patrec_syntax.inputs.lattice import SKIP
from patrec_syntax.parsing.arcs import Arcs


@dataclass(frozen=True)
class GraphArcs(Arcs):
    """The lattice has one position for each position of the graph."""

    graph: FlatGraph
    budget: int | None
    names: Sequence[str]
    """Of the primitives."""

    @property
    def scores(self) -> list[float]:
        """Of each arc, less the cost of its edit."""
        scores: list[float] = (self.lattice.logps[self.source] - self.cost).tolist()
        return scores

    def host(self, atoms: Sequence[Atom], budget: Budget) -> Host:
        return Host(len(self.graph.nodes), atoms, self.graph.is_directed, budget)

    def atoms(self, recognizer: Recognizer) -> list[Atom]:
        """One for each position."""
        ends = self.graph.ends
        options: list[list[tuple[str, float, int | None]]] = [[] for _ in ends]
        arcs = zip(self.starts.tolist(), self.primitive.tolist(), self.scores, strict=True)
        for arc, (at, primitive, logp) in enumerate(arcs):
            if primitive != SKIP and self.names[primitive] in recognizer.primitives_on(ends[at]):
                options[at].append((self.names[primitive], logp, arc))
        return [atom_of(ends[at], own, recognizer.potentials, at) for at, own in enumerate(options)]


def atom_of(
    ends: tuple[int, ...],
    options: Iterable[tuple[str, float, int | None]],
    potentials: Potentials,
    position: int | None,
) -> Atom:
    """An option is a primitive, its score and its arc."""
    rated = sorted(
        ((logp + potentials[name, len(ends)], name, logp, arc) for name, logp, arc in options),
        key=lambda one: -one[0],
    )
    readings: dict[str, list[Reading]] = {}
    for value, name, logp, arc in rated:
        slack = rated[0][0] - value
        readings.setdefault(name, []).append(Reading(logp, slack if slack > ROUNDING else 0.0, arc))
    return Atom(ends, readings, position)
