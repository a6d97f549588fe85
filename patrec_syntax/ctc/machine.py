"""A grammar as one weighted finite automaton, where its rules allow that.

Each call of a nonterminal gets its own copy of the callee, as a compiler inlines a function. That ends for
right-linear rules, whose calls are jumps already, and for rules without recursion.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from patrec_syntax.logs import log_plus
from patrec_syntax.strings.network import END, Network

Stack = tuple[int, ...]
"""The network's states to return to, and last the state that it is in."""

# Inlining may grow a network exponentially, and a cycle that reads nothing makes it endless.
_MOST_GROWTH = 20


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


def flatten(network: Network) -> Machine | None:
    """None if the rules nest without bound, or if the machine would be far larger than they are."""
    allowance = _MOST_GROWTH * sum(1 + len(moves) for moves in network.moves)
    stacks: list[Stack] = [(network.top,)]
    numbers, machine = {stacks[0]: 0}, Machine([], [])
    for source in stacks:
        moves: dict[tuple[int, int], Weight] = {}
        final, pending = NOTHING, [(source, 0.0)]
        while pending:
            stack, log = pending.pop()
            allowance -= 1 + len(network.moves[stack[-1]])
            if allowance < 0 or len(set(stack)) < len(stack):
                return None
            pending += [_exit(network, stack, log, way) for way in network.exits[stack[-1]]]
            for symbol, target in network.moves[stack[-1]]:
                if symbol == END:
                    final = final.joined(log)
                elif symbol >= network.terminals:
                    pending.append(((*stack[:-1], target, network.entries[symbol][0]), log))
                else:
                    after, total = _settled(network, (*stack[:-1], target), log)
                    key = symbol, numbers.setdefault(after, len(stacks))
                    stacks += [after] * (key[1] == len(stacks))
                    moves[key] = moves.get(key, NOTHING).joined(total)
        machine.moves.append(moves)
        machine.finals.append(final)
    return machine


def _exit(network: Network, stack: Stack, log: float, way: tuple[int, float, int]) -> tuple[Stack, float]:
    """Return to the caller, or jump."""
    label, weight, _ = way
    return stack[:-1] if label < network.symbols else (*stack[:-1], label), log + weight


def _settled(network: Network, stack: Stack, log: float) -> tuple[Stack, float]:
    """Go on while there is no choice, so that all rules that end in one nonterminal share its state."""
    while not network.moves[stack[-1]] and len(network.exits[stack[-1]]) == 1:
        stack, log = _exit(network, stack, log, network.exits[stack[-1]][0])
    return stack, log
