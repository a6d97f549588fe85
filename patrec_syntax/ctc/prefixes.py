"""The readings of CTC frames under a finite automaton, best first: A* over their prefixes.

A backward pass gives each prefix the exact score of its best completion, so the search walks straight to
one reading after another, however many alignments each has. Check digits need that.
"""

import heapq
import math
from collections.abc import Iterator
from itertools import count

import numpy as np

from patrec_base import Array, Kernel
from patrec_syntax.budget import Budget, Work, slices
from patrec_syntax.ctc.trellis import BEST, FIRST, SIZE, SOURCE, Trellis
from patrec_syntax.inputs.frames import Frames
from patrec_syntax.inputs.lattice import SKIP

Ends = dict[int, dict[int, list[float]]]
"""By state and last column, or `SKIP` after a blank: a prefix's best score in each number of frames."""
Entries = dict[int, list[tuple[int, int, Array]]]
"""By primitive: each state and column that it may lead to, with the score before each frame."""

_TIE = 1e-9
_STEPS_PER_PREFIX = 40
_WORK_PER_FRAME = 16


class Prefixes:
    def __init__(self, trellis: Trellis, frames: Frames, primitives: Array) -> None:
        """`primitives` has what each of the network's columns is read as."""
        self._trellis, self._primitives = trellis, primitives[trellis.columns]
        self._logs = frames.logs(trellis.columns)
        self._skips = self._logs[:, self._primitives == SKIP].max(axis=1).tolist()
        self._ahead = np.empty((frames.length, len(trellis.slots)))
        after, tops = (
            trellis.finals[:, BEST].repeat(np.diff(trellis.bounds)),
            np.empty((len(trellis.finals), 3)),
        )
        for begin, end in slices(frames.length, work := trellis.work(frames)):
            _backward(trellis, self._logs, begin, end, self._ahead, after, tops, work=work)

    def readings(self, budget: Budget) -> Iterator[tuple[float, list[int]]]:
        """Each reading's score and primitives."""
        arrivals, work = count(), Work()
        heap: list[tuple[float, int, int, tuple[int, ...], Ends | list[tuple[int, int, Array]] | None]] = []
        start = {0: {SKIP: _run([0.0] + [-math.inf] * len(self._skips), self._skips, 0.0)}}
        heap.append((-math.inf, 0, 0, (), start))
        while heap:
            cost, depth, _, prefix, state = heapq.heappop(heap)
            if state is None:
                yield -cost, list(prefix)
                work = Work()
                continue
            ends = state if isinstance(state, dict) else self._extended(state)
            scores, entries = self._following(ends)
            budget.spend(_STEPS_PER_PREFIX + len(scores))
            work.spend(_WORK_PER_FRAME * len(self._skips) * len(ends) * (1 + len(scores) / 4))
            for primitive, score in scores.items():
                # Among ties the longest prefix goes first, which rounding must not undo.
                own = cost if -score - cost < _TIE else -score
                longer = prefix if primitive == SKIP else (*prefix, primitive)
                heapq.heappush(heap, (own, depth - 1, next(arrivals), longer, entries.get(primitive)))

    def _following(self, ends: Ends) -> tuple[dict[int, float], Entries]:
        """The best score with each next primitive, and under `SKIP` with none."""
        trellis, scores, entries = self._trellis, dict[int, float](), Entries()
        for state, last in ends.items():
            table = np.array(list(last.values()))
            offers = [(SKIP, float(table[:, -1].max() + trellis.finals[state, BEST]))]
            begin, end = trellis.moves[:, SOURCE].searchsorted([state, state + 1])
            for move in range(begin + 1, end):  # A state's first move is over the blank.
                _, target, first, size, _ = trellis.moves[move].tolist()
                columns = trellis.slots[first : first + size]
                allowed = np.array(list(last))[:, None, None] != columns[:, None]
                ready = np.where(allowed, table[:, None], -math.inf).max(axis=0) + trellis.weights[move, BEST]
                best = (ready[:, :-1] + self._ahead[:, first : first + size].T).max(axis=1, initial=-math.inf)
                primitives = self._primitives[columns].tolist()
                offers += zip(primitives, best.tolist(), strict=True)
                for primitive, column, row in zip(primitives, columns.tolist(), ready, strict=True):
                    entries.setdefault(primitive, []).append((target, column, row))
            for primitive, score in offers:
                if score > scores.get(primitive, -math.inf):
                    scores[primitive] = score
        return scores, entries

    def _extended(self, entries: list[tuple[int, int, Array]]) -> Ends:
        ready: dict[tuple[int, int], Array] = {}
        for state, column, row in entries:
            ready[state, column] = np.maximum(ready.get((state, column), row), row)
        ends: Ends = {}
        for (state, column), row in ready.items():
            ends.setdefault(state, {})[column] = _run(row.tolist(), self._logs[:, column].tolist())
        for last in ends.values():
            last[SKIP] = _run(np.max(list(last.values()), axis=0).tolist(), self._skips)
        return ends


def _run(ready: list[float], logs: list[float], first: float = -math.inf) -> list[float]:
    """The best score after each frame, of a run that may begin at any."""
    scores = [first]
    for before, log in zip(ready, logs, strict=False):
        scores.append(max(scores[-1], before) + log)
    return scores


@Kernel
def _backward(
    trellis: Trellis, logs: Array, begin: int, end: int, ahead: Array, after: Array, tops: Array
) -> None:
    """Fill `ahead` with the best score from each frame on, if it is spent in each slot.

    `begin` and `end` count frames from the last. `tops` has, for each state, its best way on, the best by
    another column, and the first one's column.
    """
    moves, slots = trellis.moves, trellis.slots
    for frame in range(len(logs) - 1 - begin, len(logs) - 1 - end, -1):
        for slot in range(len(slots)):
            ahead[frame, slot] = logs[frame, slots[slot]] + after[slot]
        for state in range(len(tops)):
            tops[state, 0], tops[state, 1], tops[state, 2] = -math.inf, -math.inf, -1.0
        for move in range(len(moves)):
            state = moves[move, SOURCE]
            for slot in range(moves[move, FIRST], moves[move, FIRST] + moves[move, SIZE]):
                score = trellis.weights[move, BEST] + ahead[frame, slot]
                if slots[slot] != tops[state, 2]:
                    tops[state, 1] = max(tops[state, 1], min(tops[state, 0], score))
                if score > tops[state, 0]:
                    tops[state, 0], tops[state, 2] = score, float(slots[slot])
        for state in range(len(tops)):
            for slot in range(trellis.bounds[state], trellis.bounds[state + 1]):
                after[slot] = max(ahead[frame, slot], tops[state, int(slots[slot] == tops[state, 2])])
