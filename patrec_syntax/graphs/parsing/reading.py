"""From what the chart found to a derivation, with its corrections, on the input's own nodes."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import islice

import numpy as np

from patrec_base import Array
from patrec_syntax.graphs.chart.replay import Match
from patrec_syntax.graphs.derivation import GraphDerivation, Use, outline_of
from patrec_syntax.graphs.flat import NODE, GraphEdit, new_names
from patrec_syntax.graphs.parsing.arcs import GraphArcs
from patrec_syntax.graphs.parsing.repairs import Repair
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.inputs.lattice import SKIP
from patrec_syntax.parsing.events import CLOSE, KIND_BITS, KIND_MASK, OPEN, READ, event
from patrec_syntax.rules.rule import Rule


def derivation_of(
    arcs: GraphArcs, repair: Repair, rules: Sequence[Rule], primitives: Array
) -> GraphDerivation:
    (logp, matches, is_best), atoms, nodes, deletions = repair
    every = [*arcs.graph.nodes, *islice(new_names(arcs.graph.nodes), len(nodes))]
    names = [every[node] for node in nodes]
    uses = [
        Use(
            match.production,
            [names[node] for _, node in sorted(match.nodes.items())],
            {part: atoms[atom].position for part, (atom, _) in match.readings.items()},
        )
        for match in matches
    ]
    events = np.array([*(event(READ, arc) for arc in deletions), *_events(matches)], np.int32)
    corrections: list[GraphEdit] = []
    if arcs.edits:
        corrections += _changed(arcs, np.sort(events[events & KIND_MASK == READ] >> KIND_BITS).tolist())
        corrections += [*_of_nodes(arcs, arcs.edits, repair, every), *_inserted(arcs, repair, names)]
    return GraphDerivation(
        logp, events, arcs, rules, primitives, arcs.graph, outline_of(uses), corrections, is_best
    )


def _events(matches: Sequence[Match]) -> Iterator[int]:
    """They name every node and arc, so that those of two derivations differ."""
    for match in matches:
        yield from (event(OPEN, node) for _, node in sorted(match.nodes.items()))
        rule = match.production.rule
        yield event(OPEN, len(match.production.parts)) if rule is None else event(CLOSE, rule)
        for _, (_, reading) in sorted(match.readings.items()):
            if reading.arc is not None:
                yield event(READ, reading.arc)


def _changed(arcs: GraphArcs, taken: list[int]) -> Iterator[GraphEdit]:
    for arc in filter(arcs.is_edit, taken):
        position, (seen,) = int(arcs.starts[arc]), arcs.lattice.symbols_of([arcs.source[arc]])
        meant = None if arcs.primitive[arc] == SKIP else arcs.names[arcs.primitive[arc]]
        nodes = tuple(arcs.graph.nodes[end] for end in arcs.graph.ends[position])
        yield GraphEdit(
            "substitute" if meant else "delete", position, seen, meant, float(arcs.cost[arc]), nodes
        )


def _of_nodes(
    arcs: GraphArcs, edits: Edits, repair: Repair, names: Sequence[Hashable]
) -> Iterator[GraphEdit]:
    """Only of those without a label. That of any other stands for its node."""
    given, kept, end = set(range(len(arcs.graph.nodes))), set(repair.nodes), len(arcs.graph.ends)
    labelled = {ends[0] for ends in arcs.graph.ends if len(ends) == 1}
    labelled |= {repair.nodes[atom.ends[0]] for atom in repair.atoms if len(atom.ends) == 1}
    for node in sorted(given - kept - labelled):
        yield GraphEdit("delete", end, NODE, None, edits.deletion(NODE), (names[node],))
    for node in sorted(kept - given - labelled):
        yield GraphEdit("insert", end, None, NODE, edits.insertion(NODE), (names[node],))


def _inserted(arcs: GraphArcs, repair: Repair, names: Sequence[Hashable]) -> Iterator[GraphEdit]:
    for match in repair.found.matches:
        for part, (atom, reading) in sorted(match.readings.items()):
            if reading.arc is None:
                meant = str(match.production.parts[part].symbol)
                nodes = tuple(names[end] for end in repair.atoms[atom].ends)
                yield GraphEdit("insert", len(arcs.graph.ends), None, meant, -reading.logp, nodes)
