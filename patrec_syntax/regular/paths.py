"""The forward algorithm over a lattice: the sum over its paths and an automaton's, with no forest."""

import math

import numpy as np

from patrec_base import Array, Kernel, helper, limits
from patrec_syntax.inputs.lattice import SKIP
from patrec_syntax.logs import log_plus
from patrec_syntax.regular.automaton import Automaton
from patrec_syntax.regular.layout import Arcs


def lattice_total(automaton: Automaton, last: int, arcs: tuple[Array, Array, Array, Array]) -> float | None:
    """`arcs` are the sorted starts, ends, symbols and scores. None if there is too little room."""
    if (last + 1) * automaton.states > limits.chart // 4:
        return None
    layout, arrived = automaton.layout, np.full((last + 1, automaton.states), -math.inf)
    work = (len(arcs[0]) * len(layout.order) / (len(automaton.alphabet) + 1) + arrived.size) / 2
    return _forward(layout.logs, arcs, arrived, np.empty(automaton.states), work=work)


@Kernel
def _forward(moves: Arcs, arcs: tuple[Array, Array, Array, Array], arrived: Array, ready: Array) -> float:
    """An arc with no symbol is taken before any jump, so that no path is counted twice."""
    starts, ends, symbols, scores = arcs
    arrived[0, moves.start], arc = 0.0, 0
    for node in range(len(arrived)):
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
    total = -math.inf
    for state in range(len(ready)):
        total = log_plus(total, ready[state] + moves.final[state])
    return total


@helper
def _jump(moves: Arcs, arrived: Array, node: int, ready: Array) -> None:
    for state in range(len(ready)):
        ready[state] = arrived[node, state]
    for jump in range(moves.first[1]):
        target = moves.target[jump]
        ready[target] = log_plus(ready[target], ready[moves.source[jump]] + moves.weight[jump])
