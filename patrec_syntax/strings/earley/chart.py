"""Running the Earley kernel: allocating its tables, growing them, and reading the result out."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from patrec_base import Array, limits, past_limit
from patrec_syntax.budget import STEPS_A_CALL, TOO_LONG, Work
from patrec_syntax.forest.forest import unwound
from patrec_syntax.inputs.lattice import best_to_end
from patrec_syntax.strings.earley.kernel import advance
from patrec_syntax.strings.earley.records import (
    AGENDA,
    BITS,
    EDGES,
    FULL,
    GOAL,
    NODES,
    NONE,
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

_STEPS_IN_PYTHON = 80_000
"""The kernel returns this often, to be compiled if that has become worth it."""
_LEAST_SLACK = {False: 1.0, True: 0.05}
"""In nats, by whether edges are kept: near the best there are far more of those than nodes."""
_LARGE = 1 << 22
_ROUNDING = 1e-6
_NO_TABLE, _NO_STATES = np.zeros((0, 1)), np.zeros(0, np.int32)
NO_BOUND = Bound(_NO_TABLE, _NO_TABLE, _NO_STATES, _NO_STATES, np.zeros(0), -math.inf)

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
        if self.goal < 0:
            return None
        nodes, size = self.nodes, min(8 * len(self.positions.floor) + 64, 2 * _LARGE)
        return float(nodes.score[self.goal]), unwound(nodes.left, nodes.right, nodes.tag, self.goal, size)

    def edges(self) -> Array:
        """Each edge once."""
        edges: Array = self.nodes.edges[: self.nodes.counts[EDGES]]
        if not len(again := np.flatnonzero(edges[:, 0] < 0)):
            return edges
        edges[again, 0] = ~edges[again, 0]
        alike = np.flatnonzero(np.isin(edges[:, 0], edges[again, 0], kind="table"))
        alike = alike[np.lexsort(edges[alike].T)]
        return np.delete(edges, alike[1:][(edges[alike[1:]] == edges[alike[:-1]]).all(axis=1)], axis=0)


def charts_within(
    tables: Tables,
    arcs: Input,
    never_gains: bool,
    ceiling: float = math.inf,
    bound: Bound = NO_BOUND,
    keep_edges: bool = False,
) -> Iterator[tuple[float, FilledChart]]:
    """Ever larger charts, each with a floor: it holds all derivations that score this much or more.

    A node is dropped if it falls too far short of a `ceiling`, which no derivation is above, and the slack is
    widened each time (iterative deepening, as in IDA*). If no weight is above 1, the best path through the
    lattice is a further bound, or the only one.
    """
    ahead = best_to_end(int(arcs.end[-1]), arcs.start, arcs.end, arcs.score)
    ceiling = max(min(ceiling, float(ahead[0])), -1e300) if never_gains else ceiling
    slack, shortfall, work = _ROUNDING * (1 + abs(ceiling) * _ROUNDING), 0.0, Work()
    while shortfall < math.inf:
        least = ceiling - slack
        floor = least - ahead if never_gains else None
        chart = fill(tables, arcs, floor, bound._replace(floor=least), keep_edges, work)
        shortfall = float(chart.positions.shortfall[0])
        yield least if shortfall < math.inf else -math.inf, chart
        del chart  # The next is larger still.
        slack = max(slack + shortfall, 2 * slack, _LEAST_SLACK[keep_edges]) + _ROUNDING


def fill(
    tables: Tables,
    arcs: Input,
    floor: Array | None = None,
    bound: Bound = NO_BOUND,
    keep_edges: bool = False,
    work: Work | None = None,
) -> FilledChart:
    size = int(arcs.end[-1]) + 1
    room = min(16 * size + 4 * len(arcs.start) + 4096, _most_rows() // 2 + 1)
    chart = _new_chart(tables, room, keep_edges)
    waiting = Waiting(*(np.empty(room, np.int32) for _ in Waiting._fields))
    positions = _new_positions(tables.layout, size, len(arcs.start), floor, bound)
    scratch = _new_scratch(tables.layout, 256)
    counts, work, done, position = chart.counts, work or Work(), 0, 0
    while position < size:
        expected = max(done / (position + 1) * (size - position), 4 * len(arcs.start), done)
        steps = STEPS_A_CALL if advance.compiles(expected) else _STEPS_IN_PYTHON
        advance(tables.layout, arcs, chart, waiting, positions, scratch, steps, work=expected)
        work.spend(counts.item(WORK) - done)
        done, position = counts.item(WORK), counts.item(POSITION)
        full, counts[FULL] = counts[FULL], NONE
        if full == NODES:
            for name in Chart._fields[1:-1]:
                chart = _grown(chart, name, counts[NODES])
        elif full == EDGES:
            chart = _grown(chart, "edges", counts[EDGES])
        elif full == WAITING:
            for name in Waiting._fields:
                waiting = _grown(waiting, name, counts[WAITING])
        if full != NONE:
            scratch = _new_scratch(tables.layout, len(scratch.heap) * (4 if full == AGENDA else 1))
    return FilledChart(chart, positions)


def _new_chart(tables: Tables, room: int, keep_edges: bool) -> Chart:
    """A chart that begins with the nodes that cover no input."""
    nodes, edges = len(tables.empty_scores), len(tables.empty_edges) if keep_edges else 0
    counts = np.zeros(GOAL + 1, np.int64)
    counts[NODES], counts[EDGES], counts[FULL], counts[GOAL] = nodes, edges, NONE, NONE
    label, left, right, tag, origin = (np.empty(nodes + room, np.int32) for _ in range(5))
    label[:nodes], left[:nodes], right[:nodes], tag[:nodes] = tables.empty_nodes
    scores = np.empty(nodes + room)
    scores[:nodes] = tables.empty_scores
    kept = np.empty((edges + room if keep_edges else 0, 4), np.int32)
    kept[:edges] = tables.empty_edges[:edges]
    return Chart(counts, label, origin, left, right, tag, np.empty(len(scores), np.int8), scores, kept)


def _new_positions(layout: Layout, size: int, arcs: int, floor: Array | None, bound: Bound) -> Positions:
    words = layout.predictable // BITS + 1
    if size * (words + 4) > limits.chart * 2:
        raise past_limit("the input is too long for so large a grammar", "chart")
    first_node, first_group, first_in, first_out, unread = np.empty((5, size + 1), np.int32)
    return Positions(
        first_node,
        first_group,
        first_in,
        np.empty(arcs, np.int32),
        first_out,
        unread,
        np.zeros((size, words), np.uint32),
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
        np.empty(layout.symbols, np.int32),
    )


def _grown(table: Table, name: str, used: int) -> Table:
    """With more room in one column, so that no more than that is ever held twice."""
    column: Array = getattr(table, name)
    if len(column) >= _most_rows():
        raise past_limit(TOO_LONG, "chart")
    rows = min(len(column) * (4 if len(column) < _LARGE else 2), _most_rows())
    larger: Any = np.empty((rows, *column.shape[1:]), column.dtype)
    larger[:used] = column[:used]
    return table._replace(**{name: larger})


def _most_rows() -> int:
    """In each of the three tables, whose rows are numbered in 32 bits."""
    return int(min(limits.chart // 2, 2**31 - 1))
