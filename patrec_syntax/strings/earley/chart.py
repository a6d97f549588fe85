"""Running the Earley kernel: allocating its tables, growing them, and reading the result out."""

import math
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from patrec_base import Array, Kernel, limits, past_limit
from patrec_syntax.inputs.lattice import best_to_end
from patrec_syntax.strings.earley.kernel import advance
from patrec_syntax.strings.earley.records import (
    AGENDA,
    EDGES,
    FULL,
    GOAL,
    NODES,
    POSITION,
    WAITING,
    WORK,
    Bound,
    Chart,
    Input,
    Layout,
    Positions,
    Scratch,
    Waiting,
)
from patrec_syntax.strings.earley.tables import Tables

# The kernel returns this often, to be compiled if that has become worth it, and to let Ctrl-C through.
_WORK_IN_PYTHON = 20_000
_WORK_COMPILED = 20_000_000
_STEPS_PER_OFFER = 4
_ROUNDING = 1e-6
_NO_TABLE, _NO_STATES = np.zeros((0, 1)), np.zeros(0, np.int32)
_NO_BOUND = Bound(_NO_TABLE, _NO_TABLE, _NO_STATES, _NO_STATES, np.zeros(0), -math.inf)

Found = tuple[float, Array]
"""A derivation's score and events."""
Table = TypeVar("Table", Chart, Waiting)


@dataclass(frozen=True)
class FilledChart:
    nodes: Chart
    positions: Positions

    @property
    def goal(self) -> int:
        """The node that covers the whole input, or -1."""
        return int(self.nodes.counts[GOAL])

    def best(self) -> Found | None:
        return (float(self.nodes.score[self.goal]), self._best_events()) if self.goal >= 0 else None

    def _best_events(self) -> Array:
        """The tags of the best derivation, each after those of its tails."""
        size = 8 * len(self.positions.floor) + 64
        while True:
            tags, stack = np.empty((2, size), np.int32)
            first = _unwind(self.nodes, self.goal, tags, stack, work=size)
            if first >= 0:
                return tags[first:].copy()
            size = _larger(size)


def best_in_chart(tables: Tables, arcs: Input) -> Found | None:
    return fill(tables, arcs).best()


def best_within(
    tables: Tables, arcs: Input, never_gains: bool, ceiling: float = math.inf, bound: Bound = _NO_BOUND
) -> Found | None:
    """Drop the nodes that fall too far short of a `ceiling`, which no derivation is above.

    The slack is widened until a derivation is found (iterative deepening, as in IDA*), which is exact.
    If no weight is above 1, the best path through the lattice is a further bound, or the only one.
    """
    ahead = best_to_end(int(arcs.end[-1]), arcs.start, arcs.end, arcs.score)
    ceiling = max(min(ceiling, float(ahead[0])), -1e300) if never_gains else ceiling
    slack = _ROUNDING
    while True:
        least = ceiling - slack
        chart = fill(tables, arcs, least - ahead if never_gains else None, bound._replace(floor=least))
        shortfall = float(chart.positions.shortfall[0])
        if chart.goal >= 0 or shortfall == math.inf:
            return chart.best()
        slack = max(slack + shortfall, 2 * slack, 1.0) + _ROUNDING


def fill(
    tables: Tables,
    arcs: Input,
    floor: Array | None = None,
    bound: Bound = _NO_BOUND,
    keep_edges: bool = False,
) -> FilledChart:
    size = int(arcs.end[-1]) + 1
    room = min(16 * size + 4 * len(arcs.start) + 256, limits.chart)
    chart = _new_chart(tables, room, keep_edges)
    waiting = Waiting(*np.empty((5, room), np.int32))
    positions = _new_positions(tables.layout, size, len(arcs.start), floor, bound)
    scratch = _new_scratch(tables.layout, 256)
    counts = chart.counts
    while counts[POSITION] < size:
        rate = counts[WORK] / (counts[POSITION] + 1)
        expected = _STEPS_PER_OFFER * max(rate * (size - counts[POSITION]), len(arcs.start), counts[WORK])
        work = _WORK_COMPILED if advance.compiles(expected) else _WORK_IN_PYTHON
        advance(tables.layout, arcs, chart, waiting, positions, scratch, work, work=expected)
        full, counts[FULL] = counts[FULL], -1
        if full == NODES:
            chart = _grown(chart, Chart._fields[1:-1], counts[NODES])
        elif full == EDGES:
            chart = _grown(chart, ("edges",), counts[EDGES])
        elif full == WAITING:
            waiting = _grown(waiting, Waiting._fields, counts[WAITING])
        if full >= 0:
            scratch = _new_scratch(tables.layout, len(scratch.heap) * (4 if full == AGENDA else 1))
    return FilledChart(chart, positions)


def _new_chart(tables: Tables, room: int, keep_edges: bool) -> Chart:
    """A chart that begins with the nodes that cover no input."""
    nodes, edges = len(tables.empty_scores), len(tables.empty_edges) if keep_edges else 0
    counts = np.zeros(GOAL + 1, np.int64)
    counts[NODES], counts[EDGES], counts[FULL], counts[GOAL] = nodes, edges, -1, -1
    columns, scores = np.empty((5, nodes + room), np.int32), np.empty(nodes + room)
    columns[:4, :nodes], scores[:nodes] = tables.empty_nodes, tables.empty_scores
    kept = np.empty((edges + room if keep_edges else 0, 4), np.int32)
    kept[:edges] = tables.empty_edges[:edges]
    label, left, right, tag, origin = columns
    return Chart(counts, label, origin, left, right, tag, np.empty(len(scores), np.int8), scores, kept)


def _new_positions(layout: Layout, size: int, arcs: int, floor: Array | None, bound: Bound) -> Positions:
    first_node, first_group, first_in, first_out, unread = np.empty((5, size + 1), np.int32)
    return Positions(
        first_node,
        first_group,
        first_in,
        np.empty(arcs, np.int32),
        first_out,
        unread,
        np.zeros((size, layout.predicts.shape[1]), np.int64),
        np.zeros(size),
        np.full(size, -np.inf) if floor is None else floor,
        np.array([np.inf]),
        bound,
    )


def _new_scratch(layout: Layout, width: int) -> Scratch:
    """`width`, a power of two, is the most nodes that can end at one position."""
    return Scratch(
        np.zeros(4 * width, np.int32),
        np.zeros(width, np.int32),
        np.empty(width, np.int32),
        np.empty(width, np.int64),
        np.empty(layout.expects.shape[1], np.int64),
        np.zeros(layout.symbols, np.int32),
    )


def _grown(table: Table, names: tuple[str, ...], used: int) -> Table:
    larger: dict[str, Any] = {}
    for name in names:
        array: Array = getattr(table, name)
        larger[name] = np.empty((_larger(len(array)), *array.shape[1:]), array.dtype)
        larger[name][:used] = array[:used]
    return table._replace(**larger)


def _larger(size: int) -> int:
    if size >= limits.chart:
        raise past_limit("the input is too long or too ambiguous for this grammar", "chart")
    return min(4 * size, limits.chart)


@Kernel
def _unwind(chart: Chart, goal: int, tags: Array, stack: Array) -> int:
    """Write the tags backwards from the end of `tags`. Give where they begin, or -1 if they do not fit."""
    first, depth = len(tags), 1
    stack[0] = goal
    while depth:
        if first == 0 or depth == len(stack):
            return -1
        depth -= 1
        node = stack[depth]
        if chart.tag[node]:
            first -= 1
            tags[first] = chart.tag[node]
        for tail in (chart.left[node], chart.right[node]):
            if tail >= 0:
                stack[depth] = tail
                depth += 1
    return first
