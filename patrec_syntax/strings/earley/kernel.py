"""Earley's algorithm over a lattice, with weights. This is the kernel; chart.py drives it.

A node of the chart is a label over a stretch of the lattice. If the label is a state, the node is an Earley
item. If it is a symbol, the node is a constituent, so scanning a terminal is completing one. Predictions are
not stored as items: each position has the set of nonterminals predicted there, and a constituent starts the
rules that it is a left corner of.

At each position, nodes are taken latest origin first, so that a node has its best score before it is used.
Only cycles of unit rules break that order, and a node that improves afterwards is taken again.

An arc with no symbol belongs to the primitive before it, or to the first one if there is none before. That
gives each path through the lattice one derivation. An item that has just read a primitive is labelled
`state + labels`, and only such items cross these arcs. A path that has read nothing is `2 * labels`.
"""

import numpy as np

from patrec_base import Array, Kernel, helper
from patrec_syntax.parsing.events import KIND_BITS, READ
from patrec_syntax.strings.earley.records import (
    AGENDA,
    BITS,
    EDGES,
    FIRST_NODE,
    FULL,
    GAIN,
    GOAL,
    GROUPS,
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

_NONE = -1
_UNSIGNED = 0x7FFFFFFF
"""Masking an index with this spares Numba the test for a negative one."""
_NEW, _QUEUED_AGAIN, _DONE = range(3)


@Kernel
def advance(
    layout: Layout, arcs: Input, chart: Chart, waiting: Waiting, at: Positions, scratch: Scratch, work: int
) -> None:
    """Fill positions until the end, until `work` is done, or until a table is full.

    In the last case `counts[FULL]` says which, and the position at hand is left to be done again.
    """
    counts = chart.counts
    if counts[POSITION] == 0:
        _link_arcs(arcs, at)
    work += counts[WORK]
    while counts[POSITION] < len(at.floor) and counts[WORK] < work:
        position = counts[POSITION]
        before = counts[NODES], counts[EDGES], counts[WAITING], counts[GROUPS]
        at.first_node[position] = counts[FIRST_NODE] = counts[NODES]
        _look_ahead(arcs, at, scratch, position)
        _scan(layout, arcs, chart, at, scratch, position)
        while counts[AGENDA] and counts[FULL] == _NONE:
            _complete(layout, arcs, chart, waiting, at, scratch, _pop(counts, scratch))
        _predict(layout, chart, waiting, at, scratch, position)
        if counts[FULL] != _NONE:
            counts[NODES], counts[EDGES], counts[WAITING], counts[GROUPS] = before
            counts[AGENDA] = 0
            return
        counts[POSITION] += 1


@helper
def _link_arcs(arcs: Input, at: Positions) -> None:
    for position in range(len(at.floor)):
        at.first_in[position] = at.unread[position] = _NONE
        at.first_out[position] = len(arcs.start)
    for arc in range(len(arcs.start) - 1, -1, -1):
        at.next_in[arc] = at.first_in[arcs.end[arc]]
        at.first_in[arcs.end[arc]] = at.first_out[arcs.start[arc]] = arc


@helper
def _look_ahead(arcs: Input, at: Positions, scratch: Scratch, position: int) -> None:
    """Note which terminals can come next."""
    words = len(scratch.lookahead)
    anything = not arcs.look_ahead or position == len(at.floor) - 1 or (position == 0 and arcs.has_skips)
    for word in range(words):
        scratch.lookahead[word] = -1 if anything else 0
    arc = at.first_out[position]
    while arc < len(arcs.start) and arcs.start[arc] == position:
        if arcs.terminal[arc] != _NONE:
            scratch.lookahead[arcs.terminal[arc] // BITS % words] |= 1 << (arcs.terminal[arc] % BITS)
        arc += 1


@helper
def _scan(layout: Layout, arcs: Input, chart: Chart, at: Positions, scratch: Scratch, position: int) -> None:
    """Bring in what the arcs that end here carry."""
    if position == 0:
        _offer(layout, chart, at, scratch, layout.symbols, 0, 0.0, _NONE, _NONE, 0, True)
        if arcs.has_skips:
            _offer(layout, chart, at, scratch, 2 * layout.labels, 0, 0.0, _NONE, _NONE, 0, True)
    arc = at.first_in[position]
    while arc != _NONE:
        start, terminal, score = arcs.start[arc], arcs.terminal[arc], arcs.score[arc]
        tag, unread = arc << KIND_BITS | READ, at.unread[start]
        if terminal == _NONE:
            for node in range(at.first_node[start], at.first_node[start + 1]):
                label, total = chart.label[node], chart.score[node] + score
                if label >= layout.labels:
                    _offer(
                        layout, chart, at, scratch, label, chart.origin[node], total, node, _NONE, tag, True
                    )
        elif at.behind[start] > -np.inf:
            _offer(layout, chart, at, scratch, terminal, start, score, _NONE, _NONE, tag, True)
        if terminal != _NONE and start > 0 and unread != _NONE:
            _offer(
                layout, chart, at, scratch, terminal, 0, chart.score[unread] + score, unread, _NONE, tag, True
            )
        arc = at.next_in[arc]


@helper
def _complete(
    layout: Layout, arcs: Input, chart: Chart, waiting: Waiting, at: Positions, scratch: Scratch, node: int
) -> None:
    """Use a node: advance the items that wait for it, and take its label's steps."""
    label, origin, score = chart.label[node], chart.origin[node], chart.score[node]
    new = chart.status[node] == _NEW
    chart.status[node] = _DONE
    if label == 2 * layout.labels:
        at.unread[chart.counts[POSITION]] = node
        return
    if label >= layout.labels:
        _offer(layout, chart, at, scratch, label - layout.labels, origin, score, node, _NONE, 0, new)
        return
    mark = layout.labels if arcs.has_skips and 0 < label < layout.terminals else 0
    entry = _first_waiting(waiting, at, origin, label) if label < layout.symbols else _NONE
    while entry != _NONE:
        if not len(chart.edges):
            entry = _first_gaining(chart, waiting, scratch.latest, entry, mark, score)
            if entry == _NONE:
                break
        item, target = waiting.item[entry], waiting.target[entry] + mark
        _offer(
            layout,
            chart,
            at,
            scratch,
            target,
            chart.origin[item],
            chart.score[item] + score,
            item,
            node,
            0,
            new,
        )
        entry = waiting.next[entry]
    for step in range(layout.first_step[label], layout.first_step[label + 1]):
        target, left, right = layout.step_target[step], layout.step_left[step], layout.step_right[step]
        if label >= layout.symbols:
            left = node
        elif at.predicted[origin, layout.owner[target] // BITS] >> (layout.owner[target] % BITS) & 1:
            right = node
        else:
            continue
        total, tag = score + layout.step_score[step], layout.step_tag[step]
        _offer(layout, chart, at, scratch, target + mark, origin, total, left, right, tag, new)


@helper
def _first_gaining(chart: Chart, waiting: Waiting, latest: Array, entry: int, mark: int, score: float) -> int:
    """Pass over items that would only give their origin's latest node again, as most do under ambiguity."""
    passed, first_node, mask = 0, chart.counts[FIRST_NODE], (len(latest) - 1) & _UNSIGNED
    while entry >= 0:
        item = waiting.item[entry] & _UNSIGNED
        origin = chart.origin[item]
        node = latest[origin & mask] & _UNSIGNED
        if node < first_node or chart.label[node] != waiting.target[entry] + mark:
            break
        if chart.origin[node] != origin or chart.score[item] + score > chart.score[node]:
            break
        entry, passed = waiting.next[entry], passed + 1
    chart.counts[WORK] += passed
    return entry


@helper
def _predict(
    layout: Layout, chart: Chart, waiting: Waiting, at: Positions, scratch: Scratch, position: int
) -> None:
    """List the position's items under the symbols that they wait for, and predict those symbols."""
    counts = chart.counts
    first_group = at.first_group[position] = counts[GROUPS]
    behind = -np.inf
    for node in range(counts[FIRST_NODE], counts[NODES]):
        state = chart.label[node]
        if state == layout.symbols + 2:
            counts[GOAL] = node
        if state < layout.symbols or state >= layout.labels:
            continue
        for move in range(layout.first_move[state], layout.first_move[state + 1]):
            symbol = layout.move_symbol[move]
            if not _meets(layout.begins, symbol, scratch.lookahead):
                continue
            entry, group = counts[WAITING], scratch.group_of[symbol]
            if entry == len(waiting.item):
                counts[FULL] = WAITING
                return
            if not first_group <= group < counts[GROUPS] or waiting.group_symbol[group] != symbol:
                group = scratch.group_of[symbol] = counts[GROUPS]
                counts[GROUPS] += 1
                waiting.group_symbol[group], waiting.group_head[group] = symbol, _NONE
                for word in range(at.predicted.shape[1]):
                    at.predicted[position, word] |= layout.predicts[symbol, word]
            waiting.item[entry], waiting.target[entry] = node, layout.move_target[move]
            waiting.next[entry], waiting.group_head[group] = waiting.group_head[group], entry
            counts[WAITING] += 1
            behind = max(behind, chart.score[node] + at.behind[chart.origin[node]])
    at.first_group[position + 1] = counts[GROUPS]
    if position > 0:
        at.behind[position] = behind


@helper
def _offer(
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
    counts[WORK] += 1
    # What follows a terminal may lie beyond arcs with no symbol, where the lookahead does not see it.
    if layout.terminals <= label < layout.labels and not _meets(layout.expects, label, scratch.lookahead):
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
        chart.status[node] = _NEW
        if not _only_waits(layout, label):
            _push(layout, chart, scratch, node)
    scratch.latest[origin & (len(scratch.latest) - 1)] = node
    if score - chart.score[node] > GAIN * (1 + abs(score)):
        chart.score[node], chart.left[node], chart.right[node], chart.tag[node] = score, left, right, tag
        if chart.status[node] == _DONE:
            chart.status[node] = _QUEUED_AGAIN
            _push(layout, chart, scratch, node)
    if new and len(chart.edges):
        edge = counts[EDGES]
        if edge == len(chart.edges):
            counts[FULL] = EDGES
            return
        chart.edges[edge, 0], chart.edges[edge, 1], chart.edges[edge, 2] = node, left, right
        chart.edges[edge, 3] = tag
        counts[EDGES] += 1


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
def _meets(sets: Array, row: int, lookahead: Array) -> bool:
    for word in range(len(lookahead)):  # noqa: SIM110 (Numba cannot compile `any` over a generator)
        if sets[row, word] & lookahead[word]:
            return True
    return False


@helper
def _first_waiting(waiting: Waiting, at: Positions, position: int, symbol: int) -> int:
    for group in range(at.first_group[position], at.first_group[position + 1]):
        if waiting.group_symbol[group] == symbol:
            return int(waiting.group_head[group])
    return _NONE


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
def _pop(counts: Array, scratch: Scratch) -> int:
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
