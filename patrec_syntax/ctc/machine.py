"""A grammar as one weighted finite automaton whose every move reads something, where its rules allow that.

That is the approximation of the grammar, if it has room to copy every call, with its jumps taken out.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from patrec_base import collector_paused
from patrec_syntax.logs import log_plus
from patrec_syntax.regular import viterbi
from patrec_syntax.regular.approximation import Approximation, Outline
from patrec_syntax.strings.earley.records import Layout
from patrec_syntax.strings.network import END, Network

# Copying may grow a network exponentially, and a cycle that reads nothing makes the jumps endless.
_MOST_GROWTH = 20
_GROWTH_IF_LARGE, _LARGE = 4, 20_000


class Weight(NamedTuple):
    """In logs, of some parallel paths."""

    best: float
    total: float

    def joined(self, log: float) -> "Weight":
        return Weight(max(self.best, log), log_plus(self.total, log))


NOTHING = Weight(-math.inf, -math.inf)
ONE = Weight(0.0, 0.0)


@dataclass(frozen=True)
class Machine:
    """State 0 is the start."""

    moves: list[dict[tuple[int, int], Weight]]
    """For each state, by terminal and target."""
    finals: list[Weight]

    @classmethod
    def chain(cls, terminals: Sequence[int]) -> "Machine":
        """The machine that reads just these."""
        moves = [{(terminal, target): ONE} for target, terminal in enumerate(terminals, 1)]
        return cls([*moves, {}], [*[NOTHING] * len(moves), ONE])

    def total(self, terminals: Iterable[int]) -> float:
        """The log of the summed weight of a string's derivations."""
        reached = {0: 0.0}
        for terminal in terminals:
            before, reached = reached, {}
            for state, log in before.items():
                for (read, target), weight in self.moves[state].items():
                    if read == terminal:
                        reached[target] = log_plus(reached.get(target, -math.inf), log + weight.total)
        total = -math.inf
        for state, log in reached.items():
            total = log_plus(total, log + self.finals[state].total)
        return total


def flatten(network: Network, layout: Layout) -> Machine | None:
    """None if the rules nest without bound, or if the machine would be far larger than they are."""
    room = min(_MOST_GROWTH * layout.labels, _GROWTH_IF_LARGE * layout.labels + _LARGE)
    with collector_paused():
        copied = Approximation(Outline(network, layout), room)
        allowance = _MOST_GROWTH * (layout.labels + len(layout.move_symbol))
        return _without_jumps(copied.moves, allowance) if copied.is_exact else None


def _without_jumps(automaton: viterbi.Moves, allowance: int) -> Machine | None:
    leaving: list[list[tuple[int, int, float]]] = [[] for _ in range(automaton.states)]
    for source, *move in zip(*(column.tolist() for column in automaton[4:]), strict=True):
        leaving[source].append(tuple(move))
    states, numbers, machine = [automaton.start], {automaton.start: 0}, Machine([], [])
    for source in states:
        moves: dict[tuple[int, int], Weight] = {}
        final, pending = NOTHING, [(source, 0.0)]
        while pending:
            state, log = pending.pop()
            if (allowance := allowance - 1 - len(leaving[state])) < 0:
                return None
            for terminal, target, score in leaving[state]:
                if terminal == viterbi.NOTHING:
                    pending.append((target, log + score))
                elif terminal == END:
                    final = final.joined(log + score)
                else:
                    key = terminal, numbers.setdefault(target, len(states))
                    states += [target] * (key[1] == len(states))
                    moves[key] = moves.get(key, NOTHING).joined(log + score)
        machine.moves.append(moves)
        machine.finals.append(final)
    return machine
