"""Why a string was rejected: the furthest that any derivation gets, and what it would need there."""

from typing import TYPE_CHECKING

import numpy as np

from patrec_base import LimitError
from patrec_syntax.inputs.lattice import SKIP, Lattice
from patrec_syntax.parsing.arcs import Arcs
from patrec_syntax.parsing.failure import Failure
from patrec_syntax.strings.earley.chart import fill
from patrec_syntax.strings.earley.records import NODES
from patrec_syntax.strings.network import END

if TYPE_CHECKING:
    from patrec_syntax.strings.parser import Parser


def furthest_failure(parser: "Parser", arcs: Arcs) -> Failure:
    network = parser.network
    try:
        stretches = parser.stretches(arcs.lattice, None)
        node, states = stretches.furthest() if stretches else _furthest_in_chart(parser, arcs)
    except LimitError:
        return _first_unknown(arcs)
    terminals = parser.tables(None).first_terminals(network, states)
    if not terminals:
        return Failure("the grammar derives no string at all")
    named = zip(parser.primitives.tolist(), network.terminal_of, strict=True)
    expected = [name for name, terminal in named if terminal in terminals]
    return _failure_at(arcs.lattice, node, expected, could_end=END in terminals)


def _furthest_in_chart(parser: "Parser", arcs: Arcs) -> tuple[int, list[int]]:
    """The last node that has items, and their states."""
    tables = parser.tables(None)
    chart = fill(tables, parser.kernel_input(arcs)._replace(look_ahead=False))
    labels = chart.nodes.label[: chart.nodes.counts[NODES]]
    first_node = chart.positions.first_node[: arcs.last + 2]
    # The mark of a node before which all was skipped stands for the first item.
    labels[labels == 2 * tables.layout.labels] = parser.network.top
    items = ((labels >= tables.layout.symbols) & (labels < tables.layout.labels)).nonzero()[0]
    node = int(first_node.searchsorted(items[-1], "right")) - 1
    return node, labels[items[items >= first_node[node]]].tolist()


def _first_unknown(arcs: Arcs) -> Failure:
    """What can be said without a chart: where a path first meets only symbols that the grammar lacks."""
    stuck = np.setdiff1d(np.append(arcs.ends, 0), np.append(arcs.starts, arcs.last))
    return (
        _failure_at(arcs.lattice, int(stuck[0]), [], False) if len(stuck) else Failure("it has no derivation")
    )


def _failure_at(lattice: Lattice, node: int, expected: list[str], could_end: bool) -> Failure:
    leaving = ((lattice.starts == node) & (lattice.labels != SKIP)).nonzero()[0].tolist()
    if not leaving:
        arriving = lattice.spans[lattice.ends == node, 1].tolist()
        end = arriving[0] if arriving else 0
        return Failure.at(end, end, None, expected, could_end)
    arc = max(leaving, key=lambda arc: (lattice.logps[arc], lattice.ends[arc]))
    start, end = lattice.spans[arc].tolist()
    return Failure.at(start, end, lattice.symbols_of([arc])[0], expected, could_end)
