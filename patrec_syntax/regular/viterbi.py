"""Viterbi's algorithm, run backwards over a lattice and a finite automaton that may insert what it reads."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from patrec_base import Array, Kernel, helper, limits
from patrec_syntax.budget import STEPS_A_CALL, Work
from patrec_syntax.digraphs import components
from patrec_syntax.strings.earley.records import GAIN, Input

NOTHING = -1
"""The terminal of a move, or of an arc, that reads nothing."""

_MOST_SWEEPS = 200
_TURNS_A_STEP = 3


class Moves(NamedTuple):
    """An automaton as a list of moves, with scores in logs."""

    states: int
    terminals: int
    start: int
    final: int
    source: Array
    terminal: Array
    target: Array
    score: Array

    def mirrored(self) -> "Moves":
        return self._replace(start=self.final, final=self.start, source=self.target, target=self.source)


class Walker(NamedTuple):
    """An automaton as the kernels want it: the moves by terminal, and after them the jumps.

    A jump takes no arc. It reads nothing or inserts its terminal, and comes after the jumps that it leads to,
    unless it is on a cycle.
    """

    moves: Moves
    first: Array
    """Where the moves of each terminal begin, and last where the jumps do."""
    is_late: Array
    """For each move, whether an earlier jump leads to its source, so that a gain takes another sweep."""

    @classmethod
    def of(cls, moves: Moves, insertions: Sequence[float] = ()) -> "Walker | None":
        """`insertions` has each terminal's cost. None if a cycle of jumps seems to gain."""
        costs = np.array([*(insertions or [math.inf] * moves.terminals), 0.0])[moves.terminal]
        reads, jumps = np.flatnonzero(moves.terminal != NOTHING), np.flatnonzero(costs < math.inf)
        reads = reads[np.argsort(moves.terminal[reads], kind="stable")]
        jumps = jumps[_in_order(moves.states, moves.source[jumps], moves.target[jumps])]
        order, first_use = np.concatenate([reads, jumps]), np.full(moves.states, len(jumps))
        np.minimum.at(first_use, moves.target[jumps], np.arange(len(jumps)))
        is_late = first_use[moves.source[order]] <= np.arange(-len(reads), len(jumps))
        ordered = Moves(*moves[:4], *(column[order] for column in moves[4:]))
        ordered.score[len(reads) :] -= costs[jumps]
        walker = cls(ordered, moves.terminal[reads].searchsorted(np.arange(moves.terminals + 1)), is_late)
        return None if (ordered.score[len(reads) :] > 0).any() and walker._gains() else walker

    def run(self, arcs: Input) -> "Ways":
        shape = int(arcs.end[-1]) + 1, self.moves.states
        ways = Ways(np.empty(shape), np.empty(shape, np.int32))
        champion = np.full(self.moves.terminals + 1, len(arcs.start), np.int32)
        node, end, work, expected = shape[0], len(arcs.start), Work(), self.work(arcs)
        while node:
            node, end, steps = _backward(self, arcs, ways, champion, node, end, work=expected)
            work.spend(steps / _TURNS_A_STEP)
        return ways

    def can_afford(self, arcs: Input) -> bool:
        return self.moves.states * int(arcs.end[-1]) < limits.chart // 4 and self.work(arcs) < limits.work / 2

    def path(self, arcs: Input, ways: "Ways") -> Array:
        """The best path, of which there must be one: each step's arc, or `~terminal` for an insertion."""
        steps = np.empty(2 * len(ways.score), np.int32)
        while (count := _walk(self, arcs, ways, steps, work=len(steps))) > len(steps):
            steps = np.empty(count, np.int32)
        return steps[:count]

    def work(self, arcs: Input) -> float:
        reads, nodes = int(self.first[-1]), int(arcs.end[-1])
        at_a_node = self.moves.states + len(self.is_late) - reads
        return (nodes * at_a_node + len(arcs.end) * (2 + reads / self.moves.terminals)) / _TURNS_A_STEP

    def _gains(self) -> bool:
        shape = 1, self.moves.states
        return not _settles(self, Ways(np.zeros(shape), np.empty(shape, np.int32)), work=len(self.is_late))


class Ways(NamedTuple):
    """For each node and state, the best way to the end."""

    score: Array
    step: Array
    """The arc that it takes first, or `~jump`."""


def _in_order(states: int, sources: Array, targets: Array) -> Array:
    by_source = np.argsort(sources, kind="stable")
    first = sources[by_source].searchsorted(np.arange(states + 1))
    order = components(first, targets[by_source], np.arange(states, dtype=np.int32)).order
    return np.argsort(np.argsort(order)[sources], kind="stable")


@Kernel
def _backward(
    walker: Walker, arcs: Input, ways: Ways, champion: Array, node: int, end: int
) -> tuple[int, int, int]:
    """Go back for a while from a node, whose arcs begin at `end`. Give both anew, and the turns taken.

    Of a node's parallel arcs that read one terminal, only the best, its champion, is tried.
    """
    last, turns = len(ways.score) - 1, 0
    jumps = len(walker.is_late) - walker.first[walker.moves.terminals]
    while node and turns < STEPS_A_CALL:
        node -= 1
        for state in range(walker.moves.states):
            ways.score[node, state] = -math.inf
        if node == last:
            ways.score[node, walker.moves.final] = 0.0
        begin = end
        while begin and arcs.start[begin - 1] == node:
            begin -= 1
            rival = champion[arcs.terminal[begin] + 1]
            if rival >= end or arcs.score[begin] >= arcs.score[rival]:
                champion[arcs.terminal[begin] + 1] = begin
        for arc in range(begin, end):
            rival = champion[arcs.terminal[arc] + 1]
            if arc == rival or arcs.end[arc] != arcs.end[rival]:
                turns += _take(walker, arcs, ways, node, arc)
        end, turns = begin, turns + walker.moves.states + jumps
        while _sweep(walker, ways, node):
            turns += jumps
    return node, end, turns


@helper
def _take(walker: Walker, arcs: Input, ways: Ways, node: int, arc: int) -> int:
    """Try an arc from each state, and give the turns taken."""
    moves, terminal, end, own = walker.moves, arcs.terminal[arc], arcs.end[arc], arcs.score[arc]
    if terminal == NOTHING:
        for state in range(moves.states):
            if own + ways.score[end, state] > ways.score[node, state]:
                ways.score[node, state], ways.step[node, state] = own + ways.score[end, state], arc
        return moves.states
    for move in range(walker.first[terminal], walker.first[terminal + 1]):
        state, score = moves.source[move], own + (moves.score[move] + ways.score[end, moves.target[move]])
        if score > ways.score[node, state]:
            ways.score[node, state], ways.step[node, state] = score, arc
    return int(walker.first[terminal + 1] - walker.first[terminal])


@helper
def _sweep(walker: Walker, ways: Ways, node: int) -> bool:
    """Try each jump once, and tell whether that must be done again (Bellman and Ford)."""
    moves, again = walker.moves, False
    for jump in range(walker.first[moves.terminals], len(moves.source)):
        state, score = moves.source[jump], moves.score[jump] + ways.score[node, moves.target[jump]]
        if score > ways.score[node, state] + GAIN * (1 + abs(score)):
            ways.score[node, state], ways.step[node, state] = score, ~jump
            again |= walker.is_late[jump]
    return again


@Kernel
def _settles(walker: Walker, ways: Ways) -> bool:
    sweeps = 0
    while sweeps < _MOST_SWEEPS and _sweep(walker, ways, 0):
        sweeps += 1
    return sweeps < _MOST_SWEEPS


@Kernel
def _walk(walker: Walker, arcs: Input, ways: Ways, steps: Array) -> int:
    """Write as many steps as fit, and count them all."""
    moves, count = walker.moves, 0
    node, state = 0, moves.start
    while node < len(ways.score) - 1:
        step = ways.step[node, state]
        if step < 0:
            state, terminal = moves.target[~step], moves.terminal[~step]
            if terminal == NOTHING:
                continue
            step = ~terminal
        else:
            node, terminal = arcs.end[step], arcs.terminal[step]
            state = state if terminal == NOTHING else _after(walker, ways, state, terminal, node)
        if count < len(steps):
            steps[count] = step
        count += 1
    return count


@helper
def _after(walker: Walker, ways: Ways, state: int, terminal: int, node: int) -> int:
    """The best state to be in at `node`, having read the terminal."""
    moves, best, after = walker.moves, -math.inf, 0
    for move in range(walker.first[terminal], walker.first[terminal + 1]):
        if moves.source[move] == state and moves.score[move] + ways.score[node, moves.target[move]] > best:
            best, after = moves.score[move] + ways.score[node, moves.target[move]], moves.target[move]
    return after
