"""The nodes that end at the position at hand: a hash table that finds them, and a heap that orders them."""

import numpy as np

from patrec_base import Array, helper
from patrec_syntax.strings.earley.records import (
    AGENDA,
    DONE,
    EDGES,
    FIRST_NODE,
    FULL,
    GAIN,
    NEW,
    NODES,
    POSITION,
    QUEUED_AGAIN,
    WORK,
    Bound,
    Chart,
    Layout,
    Positions,
    Scratch,
)

_STEPS_AN_OFFER = 4


@helper
def offer(
    layout: Layout,
    chart: Chart,
    at: Positions,
    scratch: Scratch,
    label: int,
    origin: int,
    score: float,
    left: int,
    right: int,
    tag: int,
    new: bool,
) -> None:
    """Derive a node that ends at the position at hand. `new` is false if this edge was offered before."""
    counts = chart.counts
    counts[WORK] += _STEPS_AN_OFFER
    # What follows a terminal may lie beyond arcs with no symbol, where the lookahead does not see it.
    if layout.terminals <= label < layout.labels and not meets(layout.expects, label, scratch.lookahead):
        return
    shortfall = at.floor[counts[POSITION]] - at.behind[origin] - score
    if len(at.bound.state) and layout.terminals <= label < 2 * layout.labels:
        around = _around(at.bound, label % layout.labels, origin, counts[POSITION])
        shortfall = max(shortfall, at.bound.floor - around - score)
    if shortfall > 0:
        at.shortfall[0] = min(at.shortfall[0], shortfall)
        return
    slot = _slot(chart, scratch.slots, label, origin)
    node = scratch.slots[slot]
    if node < counts[FIRST_NODE]:
        node = counts[NODES]
        if node == len(chart.label) or node - counts[FIRST_NODE] == len(scratch.heap):
            counts[FULL] = NODES if node == len(chart.label) else AGENDA
            return
        counts[NODES] += 1
        scratch.slots[slot] = node
        chart.label[node], chart.origin[node], chart.score[node] = label, origin, -np.inf
        chart.status[node] = NEW
        if not _only_waits(layout, label):
            _push(layout, chart, scratch, node)
    scratch.latest[origin & (len(scratch.latest) - 1)] = node
    if gains(score, chart.score[node]):
        chart.score[node], chart.left[node], chart.right[node], chart.tag[node] = score, left, right, tag
        if chart.status[node] == DONE:
            chart.status[node] = QUEUED_AGAIN
            _push(layout, chart, scratch, node)
    # An edge that is offered again may have been dropped the first time, if anything was.
    if len(chart.edges) and (new or at.shortfall[0] < np.inf):
        edge = counts[EDGES]
        if edge == len(chart.edges):
            counts[FULL] = EDGES
            return
        chart.edges[edge, 0], chart.edges[edge, 1], chart.edges[edge, 2] = node if new else ~node, left, right
        chart.edges[edge, 3] = tag
        counts[EDGES] += 1


@helper
def gains(score: float, best: float) -> bool:
    return score > best and score - best > GAIN * (1 + abs(score))


@helper
def _only_waits(layout: Layout, label: int) -> bool:
    """Whether a label is a state with no steps, which need not pass through the agenda."""
    return (
        layout.symbols <= label < layout.labels and layout.first_step[label] == layout.first_step[label + 1]
    )


@helper
def _around(bound: Bound, label: int, origin: int, position: int) -> float:
    """The most that the rest of a derivation can add to a node's score."""
    ahead: float = bound.score[label] + bound.ahead[position, bound.state[label]]
    behind: float = bound.behind[origin, bound.begin[label]]
    return behind + ahead


@helper
def meets(sets: Array, row: int, lookahead: Array) -> bool:
    for word in range(len(lookahead)):  # noqa: SIM110 (Numba cannot compile `any` over a generator)
        if sets[row, word] & lookahead[word]:
            return True
    return False


@helper
def _slot(chart: Chart, slots: Array, label: int, origin: int) -> int:
    """Where the node is, or would go. A slot that holds a node of an earlier position is free."""
    mask = len(slots) - 1
    slot = (((origin * 40_503 + label * 1_000_003) & 0x7FFFFFFF) * 2_654_435_761 >> 24) & mask
    while slots[slot] >= chart.counts[FIRST_NODE]:
        if chart.label[slots[slot]] == label and chart.origin[slots[slot]] == origin:
            break
        slot = (slot + 1) & mask
    return slot


@helper
def _push(layout: Layout, chart: Chart, scratch: Scratch, node: int) -> None:
    label = chart.label[node]
    rank = layout.rank[label] if label < layout.labels else layout.rank[label % layout.labels] - 1
    key = rank + 1 - chart.origin[node] * (layout.labels + 1)
    hole = chart.counts[AGENDA]
    chart.counts[AGENDA] += 1
    while hole and scratch.keys[(hole - 1) >> 1] > key:
        parent = (hole - 1) >> 1
        scratch.heap[hole], scratch.keys[hole] = scratch.heap[parent], scratch.keys[parent]
        hole = parent
    scratch.heap[hole], scratch.keys[hole] = node, key


@helper
def pop(counts: Array, scratch: Scratch) -> int:
    first = scratch.heap[0]
    counts[AGENDA] -= 1
    size = counts[AGENDA]
    node, key = scratch.heap[size], scratch.keys[size]
    hole, child = 0, 1
    while child < size:
        if child + 1 < size and scratch.keys[child + 1] < scratch.keys[child]:
            child += 1
        if scratch.keys[child] >= key:
            break
        scratch.heap[hole], scratch.keys[hole] = scratch.heap[child], scratch.keys[child]
        hole, child = child, 2 * child + 1
    scratch.heap[hole], scratch.keys[hole] = node, key
    return int(first)
