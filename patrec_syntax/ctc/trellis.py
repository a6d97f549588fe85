"""Viterbi's algorithm and the forward algorithm over CTC frames and a finite automaton.

A slot is a state together with the column whose run led into it. A run may begin after any column but its
own, so it is enough to know each state's best slot and the rest: the work is linear in the alphabet.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from patrec_base import Array, Kernel, helper, limits
from patrec_syntax.budget import slices
from patrec_syntax.ctc.machine import ONE, Machine
from patrec_syntax.inputs.frames import Frames
from patrec_syntax.inputs.lattice import SKIP

SOURCE, TARGET, FIRST, SIZE, OWN = range(5)
BEST, TOTAL = range(2)
_ZERO = -math.inf


class Trellis(NamedTuple):
    """A machine in the terms of one network's columns. Slot 0 is the blank in the start state."""

    columns: Array
    """Those that the machine can read."""
    slots: Array
    """Each slot's index into `columns`."""
    bounds: Array
    """The slots of a state lie between its entry and the next."""
    moves: Array
    """By source: it, the target, the first slot entered, their number, and the source's like slots or -1."""
    weights: Array
    finals: Array
    entered: int
    """How many slots the moves enter in all."""

    @classmethod
    def of(cls, machine: Machine, members: Mapping[int, Sequence[int]]) -> "Trellis":
        """`members` gives the columns of each terminal, and under `SKIP` the blank and others passed over."""
        listed = [
            (source, terminal, target, weight)
            for source, moves in enumerate(machine.moves)
            for (terminal, target), weight in [((SKIP, source), ONE), *moves.items()]
            if terminal in members
        ]
        numbers: dict[int, int] = {}
        first, slots, bounds = {}, list[int](), []
        for target, terminal in sorted({(target, terminal) for _, terminal, target, _ in listed}):
            bounds += [len(slots)] * (terminal == SKIP)
            first[target, terminal] = len(slots)
            slots += [numbers.setdefault(column, len(numbers)) for column in members[terminal]]
        moves = [
            (source, target, first[target, read], len(members[read]), first.get((source, read), -1))
            for source, read, target, _ in listed
        ]
        return cls(
            np.array(list(numbers), np.int64),
            np.array(slots, np.int64),
            np.array([*bounds, len(slots)], np.int64),
            np.array(moves, np.int64),
            np.array([log for *_, weight in listed for log in weight]).reshape(-1, 2),
            np.array([log for weight in machine.finals for log in weight]).reshape(-1, 2),
            sum(move[SIZE] for move in moves),
        )

    def best(self, frames: Frames) -> Array | None:
        """The column in each frame of the best alignment that the machine accepts."""
        logs, states = frames.logs(self.columns), len(self.finals)
        size = 2 * states * (len(logs) + 1)
        runs = _Runs(np.zeros(size, np.int32), np.zeros(size, np.int32))
        scores, since = np.full(len(self.slots), _ZERO), np.zeros(len(self.slots), np.int32)
        scores[0], tops, work = 0.0, np.empty(2 * states), self.work(frames)
        for begin, end in slices(len(logs) + 1, work):
            _viterbi(self, logs, begin, end, scores, since, tops, runs, work=work)
        ending = tops[::2] + self.finals[:, BEST]
        state = int(ending.argmax())
        return self.columns[runs.path(len(logs), len(tops), state)] if ending[state] > _ZERO else None

    def total(self, frames: Frames) -> float:
        """The log of the sum over all alignments and derivations. Scores far apart may underflow."""
        logs = frames.logs(self.columns)
        peaks = logs.max(axis=1, initial=-1e300)
        masses, states = np.zeros((2, len(self.slots))), _States(*np.full((3, len(self.finals)), _ZERO))
        masses[0, 0], states.level[0] = 1.0, 0.0
        probabilities, work = np.exp(logs - peaks[:, None]), self.work(frames)
        for begin, end in slices(len(logs) + 1, work):
            _forward(self, probabilities, begin, end, *masses, states, work=work)
        ending = states.level + self.finals[:, TOTAL] + np.log1p(states.rest)
        return float(np.logaddexp.reduce(ending) + peaks.sum())

    def can_afford(self, frames: Frames) -> bool:
        return (
            4 * len(self.finals) * frames.length < min(limits.chart, 2**32)
            and self.work(frames) < 2 * limits.work
        )

    def work(self, frames: Frames) -> int:
        return frames.length * (len(self.slots) + 4 * len(self.moves) + self.entered // 2)


class _Runs(NamedTuple):
    """The two best slots of each state before each frame: the column, and the entry that its run follows."""

    column: Array
    since: Array

    def path(self, frames: int, width: int, state: int) -> list[int]:
        """The column of each frame, on the best way to a state."""
        path, entry = list[int](), frames * width + 2 * state
        while entry >= width:
            before = self.since.item(entry)
            path += [self.column.item(entry)] * (entry // width - before // width)
            entry = before
        return path[::-1]


class _States(NamedTuple):
    level: Array
    """The log of the unit in which a state's masses are counted."""
    next_level: Array
    rest: Array


@Kernel
def _viterbi(
    trellis: Trellis, logs: Array, begin: int, end: int, scores: Array, since: Array, tops: Array, runs: _Runs
) -> None:
    """Take some frames. One more, past the last, only finds the two best slots of each state."""
    width, moves, slots = len(tops), trellis.moves, trellis.slots
    for frame in range(begin, end):
        _keep_two_best(trellis, scores, since, tops, runs, frame * width)
        if frame == len(logs):
            break
        for move in range(len(moves)):
            top, weight = 2 * moves[move, SOURCE], trellis.weights[move, BEST]
            if tops[top] == _ZERO:
                continue
            taken = runs.column[frame * width + top]
            for slot in range(moves[move, FIRST], moves[move, FIRST] + moves[move, SIZE]):
                origin = top + (slots[slot] == taken)
                if tops[origin] + weight > scores[slot]:
                    scores[slot], since[slot] = tops[origin] + weight, frame * width + origin
        for slot in range(len(slots)):
            scores[slot] += logs[frame, slots[slot]]


@helper
def _keep_two_best(trellis: Trellis, scores: Array, since: Array, tops: Array, runs: _Runs, row: int) -> None:
    for state in range(len(trellis.finals)):
        best = second = _ZERO
        best_slot = second_slot = trellis.bounds[state]
        for slot in range(trellis.bounds[state], trellis.bounds[state + 1]):
            if scores[slot] > best:
                best, best_slot, second, second_slot = scores[slot], slot, best, best_slot
            elif scores[slot] > second:
                second, second_slot = scores[slot], slot
        tops[2 * state], tops[2 * state + 1], entry = best, second, row + 2 * state
        runs.column[entry], runs.since[entry] = trellis.slots[best_slot], since[best_slot]
        runs.column[entry + 1], runs.since[entry + 1] = trellis.slots[second_slot], since[second_slot]


@Kernel
def _forward(
    trellis: Trellis, probabilities: Array, begin: int, end: int, masses: Array, grown: Array, states: _States
) -> None:
    """Plain products are far quicker than logs. Each state has its own unit, so that they stay in range."""
    moves, level, next_level = trellis.moves, states.level, states.next_level
    for frame in range(begin, end):
        _rescale(trellis, masses, states)
        if frame == len(probabilities):
            break
        for move in range(len(moves)):
            arriving = level[moves[move, SOURCE]] + trellis.weights[move, TOTAL]
            next_level[moves[move, TARGET]] = max(next_level[moves[move, TARGET]], arriving)
        for state in range(len(level)):
            factor = math.exp(level[state] - next_level[state]) if level[state] > _ZERO else 0.0
            for slot in range(trellis.bounds[state], trellis.bounds[state + 1]):
                grown[slot] = factor * masses[slot]
        for move in range(len(moves)):
            if level[moves[move, SOURCE]] > _ZERO:
                _begin_runs(trellis, masses, grown, states, move)
        for slot in range(len(masses)):
            masses[slot] = grown[slot] * probabilities[frame, trellis.slots[slot]]
        for state in range(len(level)):
            level[state] = next_level[state]


@helper
def _rescale(trellis: Trellis, masses: Array, states: _States) -> None:
    """Make each state's largest mass 1, and sum the rest apart from it, so that nothing cancels later."""
    for state in range(len(states.level)):
        begin, end = trellis.bounds[state], trellis.bounds[state + 1]
        largest, rest = 0.0, 0.0
        for slot in range(begin, end):
            largest, rest = max(largest, masses[slot]), rest + min(largest, masses[slot])
        states.level[state] += math.log(largest) if largest > 0 else _ZERO
        largest = largest if largest > 0 else 1.0
        states.next_level[state], states.rest[state] = states.level[state], rest / largest
        for slot in range(begin, end):
            masses[slot] /= largest


@helper
def _begin_runs(trellis: Trellis, masses: Array, grown: Array, states: _States, move: int) -> None:
    source, first, own = trellis.moves[move, SOURCE], trellis.moves[move, FIRST], trellis.moves[move, OWN]
    arriving = states.level[source] + trellis.weights[move, TOTAL]
    factor, rest = math.exp(arriving - states.next_level[trellis.moves[move, TARGET]]), states.rest[source]
    for index in range(trellis.moves[move, SIZE]):
        grown[first + index] += factor * (rest + (1 - masses[own + index] if own >= 0 else 1.0))
