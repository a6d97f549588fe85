"""Grouping strokes: every set of them that could be one symbol, as arcs of a graph.

A group is a run of strokes in time or from left to right, perhaps with a dot or a bar that was added later.
A node is a set of strokes that have been read, and the next group holds the leftmost stroke that has not.
So each way to share the strokes out is one path, in reading order, whatever order they were written in.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush

import numpy as np

from patrec.ink.line import InkLine, boxes_around
from patrec.patterns import Unreadable
from patrec_base import Array, limits, past_limit
from patrec_syntax import Lattice

MOST_IN_SYMBOL = 6
_MOST_FROM_LEFT = 4
# In heights of a usual symbol.
_WIDEST_GAP = 0.9
_WIDEST = 5.0
_NEAR = 0.25
# How many places apart, from left to right, the strokes of a group may be. It keeps the nodes few.
_REACH = 8
# A line has a few arcs a stroke, and a heap of strokes has hundreds.
_ARCS_A_STROKE = 25


@dataclass(frozen=True, eq=False)
class Groups:
    """Arc `a` leads from node `spans[a, 0]` to `spans[a, 1]`, and reads the group `chosen[a]`."""

    line: InkLine
    members: Array
    """Shape (groups, MOST_IN_SYMBOL): strokes in the order of writing, then -1."""
    spans: Array
    chosen: Array

    def lattice(self, logps: Array, alphabet: Sequence[str]) -> Lattice:
        """`logps` has a row for each group. An arc's place is its box in the ink, then its strokes."""
        line, members = self.line, self.members[self.chosen]
        boxes = boxes_around(line.boxes, members).astype(float) * line.height + np.tile(line.origin, 2)
        places = np.hstack([boxes, np.where(members < 0, -1, line.numbers[members])])
        return Lattice.from_spans(self.spans, logps[self.chosen], alphabet, places)

    def best_path(self, scores: Array) -> Array:
        """The groups, from left to right, that share the strokes out with the highest sum of `scores`."""
        lattice = Lattice.from_spans(self.spans, scores[self.chosen, None], ["any"], self.chosen)
        return np.asarray(lattice.places)[lattice.best_path()]

    def apart(self, chosen: Array, path: Array) -> Array:
        """Whether each chosen group has no stroke in common with each group of a path."""
        # The padding of -1 finds a last owner, whose column is dropped.
        owners = np.empty(len(self.line) + 1, int)
        owners[self.members[path]], owners[-1] = np.arange(len(path))[:, None], len(path)
        apart = np.ones((len(chosen), len(path) + 1), bool)
        np.put_along_axis(apart, owners[self.members[chosen]], False, axis=1)
        return apart[:, :-1]


def group_strokes(line: InkLine) -> Groups:
    """Raises Unreadable if there are far too many ways."""
    groups, ranks = candidates(line), reading_ranks(line).tolist()
    led_by: list[list[tuple[int, int]]] = [[] for _ in ranks]
    for index, group in enumerate(groups):
        led_by[min(ranks[stroke] for stroke in group)].append(
            (index, sum(1 << ranks[stroke] for stroke in group))
        )
    # A set of bits is a larger number than any of its subsets, so the heap gives the nodes in order.
    waiting, seen, arcs, nodes = [0], {0}, list[tuple[int, int, int]](), dict[int, int]()
    while waiting:
        if len(arcs) > _ARCS_A_STROKE * limits.strokes:
            raise Unreadable(past_limit("too many strokes lie over one another for one line", "strokes"))
        read = heappop(waiting)
        nodes[read] = len(nodes)
        leftmost = (~read & read + 1).bit_length() - 1
        for index, bits in led_by[leftmost] if leftmost < len(line) else ():
            if not read & bits:
                arcs.append((read, read | bits, index))
                if read | bits not in seen:
                    seen.add(read | bits)
                    heappush(waiting, read | bits)
    table = np.array([(nodes[start], nodes[end], index) for start, end, index in arcs])
    return Groups(line, padded(groups), table[:, :2], table[:, 2])


def candidates(line: InkLine) -> list[tuple[int, ...]]:
    """The groups, each stroke alone among them."""
    boxes, ranks = line.boxes.tolist(), reading_ranks(line)
    in_time = list(_runs(list(range(len(line))), boxes, MOST_IN_SYMBOL, _WIDEST_GAP))
    from_left = _runs(ranks.argsort().tolist(), boxes, _MOST_FROM_LEFT, _NEAR)
    with_late = _with_late_strokes(in_time, line, ranks)
    found = {tuple(sorted(group)) for group in (*in_time, *from_left, *with_late)}
    places = ranks.tolist()
    return sorted(
        group
        for group in found
        if max(places[one] for one in group) - min(places[one] for one in group) < _REACH
    )


def reading_ranks(line: InkLine) -> Array:
    """Each stroke's place from left to right. A bar goes by its left part, before what lies under it."""
    ranks: Array = (0.65 * line.boxes[:, 0] + 0.35 * line.boxes[:, 2]).argsort(kind="stable").argsort()
    return ranks


def padded(groups: Sequence[Sequence[int]], width: int = MOST_IN_SYMBOL) -> Array:
    rows = [(*group, *[-1] * (width - len(group))) for group in groups]
    return np.array(rows, int).reshape(len(groups), width)


def _runs(order: list[int], boxes: list[list[float]], longest: int, widest_gap: float) -> Iterator[list[int]]:
    for start, first in enumerate(order):
        yield [first]
        left, _, right, _ = boxes[first]
        for end in range(start + 1, min(start + longest, len(order))):
            its_left, _, its_right, _ = boxes[order[end]]
            gap = max(its_left - right, left - its_right)
            left, right = min(left, its_left), max(right, its_right)
            if gap > widest_gap or right - left > _WIDEST:
                break
            yield order[start : end + 1]


def _with_late_strokes(runs: list[list[int]], line: InkLine, ranks: Array) -> Iterator[list[int]]:
    """Each run, with a later stroke that lies over it and that the pen went back to the left for."""
    left, right = line.boxes[:, 0], line.boxes[:, 2]
    is_late = right[1:] + left[1:] < 2 * np.maximum.accumulate(left)[:-1]
    within_reach: list[list[int]] = [[] for _ in ranks]
    for stroke in (is_late.nonzero()[0] + 1).tolist():
        for other in np.flatnonzero(np.abs(ranks - ranks[stroke]) < _REACH).tolist():
            within_reach[other].append(stroke)
    lefts, rights, middles = left.tolist(), right.tolist(), ((left + right) / 2).tolist()
    for run in runs:
        if (late := within_reach[run[0]]) and len(run) < MOST_IN_SYMBOL:
            start, end = min(lefts[one] for one in run) - _NEAR, max(rights[one] for one in run) + _NEAR
            yield from (
                [*run, stroke] for stroke in late if stroke > run[-1] + 1 and start < middles[stroke] < end
            )
