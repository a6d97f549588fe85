"""The forward algorithm over a lattice: the sum over its paths and an automaton's, with no forest."""

import math

import numpy as np

from patrec_base import Array, Kernel, helper, limits
from patrec_syntax.budget import STEPS_A_CALL, slices
from patrec_syntax.inputs.lattice import SKIP
from patrec_syntax.logs import log_plus
from patrec_syntax.parsing import arcs as inputs
from patrec_syntax.regular.automaton import Automaton
from patrec_syntax.regular.corpus import Corpus
from patrec_syntax.regular.layout import Arcs

_STEPS_A_SUM = 4
_LONGEST_STRING = 30 * STEPS_A_CALL
"""In turns of the far quicker kernel for strings, which cannot pause within one."""


def lattice_total(automaton: Automaton, arcs: inputs.Arcs) -> float | None:
    """None if trying every move everywhere takes too much room or work, for a chart may not."""
    scores, layout = arcs.lattice.logps[arcs.source], automaton.layout
    if (arcs.starts[1:] == arcs.ends[:-1]).all() and arcs.last * layout.work_per_symbol < _LONGEST_STRING:
        symbols = arcs.primitive[arcs.primitive != SKIP]
        string = Corpus(automaton.alphabet, symbols, np.array([0, len(symbols)]), np.ones(1))
        return float(automaton.totals(string)[0] + scores.sum())
    nodes, jumps = arcs.last + 1, int(layout.logs.first[1])
    sums = len(scores) * len(layout.order) / (len(automaton.alphabet) + 1) + nodes * (
        automaton.states + jumps
    )
    if nodes * automaton.states > limits.chart // 4 or _STEPS_A_SUM * sums > limits.work:
        return None
    arrived, ready = np.full((nodes, automaton.states), -math.inf), np.empty(automaton.states)
    arrived[0, layout.logs.start], arc = 0.0, 0
    columns = arcs.starts, arcs.ends, arcs.primitive, scores
    for stretch in slices(nodes, sums):
        arc = _forward(layout.logs, columns, arrived, ready, *stretch, arc, work=sums / 2)
    return float(np.logaddexp.reduce(ready + layout.logs.final))


@Kernel
def _forward(
    moves: Arcs,
    arcs: tuple[Array, Array, Array, Array],
    arrived: Array,
    ready: Array,
    begin: int,
    stop: int,
    arc: int,
) -> int:
    """Leave some nodes, whose arcs begin at `arc`, and give the next arc.

    An arc with no symbol is taken before any jump, so that no path is counted twice.
    """
    starts, ends, symbols, scores = arcs
    for node in range(begin, stop):
        _jump(moves, arrived, node, ready)
        while arc < len(starts) and starts[arc] == node:
            end, symbol, score = ends[arc], symbols[arc], scores[arc]
            if symbol == SKIP:
                for state in range(len(ready)):
                    arrived[end, state] = log_plus(arrived[end, state], arrived[node, state] + score)
            else:
                for move in range(moves.first[symbol + 1], moves.first[symbol + 2]):
                    target, own = moves.target[move], ready[moves.source[move]] + moves.weight[move]
                    arrived[end, target] = log_plus(arrived[end, target], own + score)
            arc += 1
    return arc


@helper
def _jump(moves: Arcs, arrived: Array, node: int, ready: Array) -> None:
    for state in range(len(ready)):
        ready[state] = arrived[node, state]
    for jump in range(moves.first[1]):
        target = moves.target[jump]
        ready[target] = log_plus(ready[target], ready[moves.source[jump]] + moves.weight[jump])
