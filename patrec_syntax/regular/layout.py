"""An automaton as the kernels want it: arcs sorted by symbol and source, and jumps leading forward."""

import heapq
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from patrec_base import Array, InputError

if TYPE_CHECKING:
    from patrec_syntax.regular.automaton import Automaton

JUMP = -1
"""The symbol of an arc that reads nothing."""

_ROUNDING = 1e-3
_LARGEST_LOG = 200.0
_WORK_PER_POSITION = 12


class Arcs(NamedTuple):
    """Symbol `s` has the arcs from `first[s + 1]` to `first[s + 2]`, so the jumps come first.

    States are unsigned, which spares Numba a test for a negative index.
    """

    first: Array
    source: Array
    target: Array
    weight: Array
    final: Array
    start: int


class Layout(NamedTuple):
    plain: Arcs
    logs: Arcs
    """The same, with the logs of the weights."""
    order: Array
    """For each arc here, its index in the automaton."""
    number: Array
    """For each state of the automaton, its number here."""
    is_bounded: bool
    """Whether no suffix weighs more than 1, from any state."""
    is_moderate: bool
    """Whether no weight is so large or small that one step could pass the range of a float unnoticed."""
    work_per_symbol: float


def lay_out(automaton: "Automaton") -> Layout:
    jumps = automaton.symbol == JUMP
    number = _forward_numbers(automaton.source[jumps], automaton.target[jumps], automaton.states)
    source, target = number[automaton.source], number[automaton.target]
    keys = (automaton.symbol + np.int64(1)) * automaton.states + source
    order = keys.argsort(kind="stable")
    first = automaton.symbol[order].searchsorted(np.arange(JUMP, len(automaton.alphabet) + 2))
    final = np.empty(automaton.states)
    final[number] = automaton.final
    weight = automaton.weight[order].astype(np.float64)
    plain = Arcs(first, source[order], target[order], weight, final, int(number[0]))
    with np.errstate(divide="ignore"):
        logs = plain._replace(weight=np.log(weight), final=np.log(final))
    sizes = np.abs(np.concatenate([logs.weight, logs.final]))
    is_moderate = bool(((sizes < _LARGEST_LOG) | (sizes == np.inf)).all())
    is_bounded = bool(automaton.leaving().max() <= 1 + _ROUNDING)
    work = _WORK_PER_POSITION + 2 * (first[1] + (len(order) - first[1]) / max(len(automaton.alphabet), 1))
    return Layout(plain, logs, order, number, is_bounded, is_moderate, float(work))


def _forward_numbers(source: Array, target: Array, states: int) -> Array:
    """Kahn's topological sort. It takes the lowest state that is ready, so that a band stays a band."""
    number = np.arange(states, dtype=np.uint32)
    if (source < target).all():
        return number
    following: list[list[int]] = [[] for _ in range(states)]
    for before, after in zip(source.tolist(), target.tolist(), strict=True):
        following[before].append(after)
    waits = np.bincount(target, minlength=states).tolist()
    ready = [state for state in range(states) if not waits[state]]
    for place in range(states):
        if not ready:
            raise InputError("the automaton has a cycle that consumes no input")
        state = heapq.heappop(ready)
        number[state] = place
        for after in following[state]:
            waits[after] -= 1
            if not waits[after]:
                heapq.heappush(ready, after)
    return number
