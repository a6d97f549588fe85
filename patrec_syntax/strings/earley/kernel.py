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
from patrec_syntax.strings.earley.agenda import gains, meets, offer, pop
from patrec_syntax.strings.earley.records import (
    AGENDA,
    BITS,
    DONE,
    EDGES,
    FIRST_NODE,
    FULL,
    GOAL,
    GROUPS,
    NEW,
    NODES,
    NONE,
    POSITION,
    WAITING,
    WORK,
    Chart,
    Input,
    Layout,
    Positions,
    Scratch,
    Waiting,
)

_UNSIGNED = 0x7FFFFFFF
"""Masking an index with this spares Numba the test for a negative one."""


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
        while counts[AGENDA] and counts[FULL] == NONE:
            _complete(layout, arcs, chart, waiting, at, scratch, pop(counts, scratch))
        _predict(layout, chart, waiting, at, scratch, position)
        if counts[FULL] != NONE:
            counts[NODES], counts[EDGES], counts[WAITING], counts[GROUPS] = before
            counts[AGENDA] = 0
            return
        counts[POSITION] += 1


@helper
def _link_arcs(arcs: Input, at: Positions) -> None:
    for position in range(len(at.floor)):
        at.first_in[position] = at.unread[position] = NONE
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
        if arcs.terminal[arc] != NONE:
            scratch.lookahead[arcs.terminal[arc] // BITS % words] |= 1 << (arcs.terminal[arc] % BITS)
        arc += 1


@helper
def _scan(layout: Layout, arcs: Input, chart: Chart, at: Positions, scratch: Scratch, position: int) -> None:
    """Bring in what the arcs that end here carry."""
    if position == 0:
        offer(layout, chart, at, scratch, layout.symbols, 0, 0.0, NONE, NONE, 0, True)
        if arcs.has_skips:
            offer(layout, chart, at, scratch, 2 * layout.labels, 0, 0.0, NONE, NONE, 0, True)
    arc = at.first_in[position]
    while arc != NONE:
        start, terminal, score = arcs.start[arc], arcs.terminal[arc], arcs.score[arc]
        tag, unread = arc << KIND_BITS | READ, at.unread[start]
        if terminal == NONE:
            chart.counts[WORK] += (at.first_node[start + 1] - at.first_node[start]) >> 2
            for node in range(at.first_node[start], at.first_node[start + 1]):
                label, total = chart.label[node], chart.score[node] + score
                if label >= layout.labels:
                    offer(layout, chart, at, scratch, label, chart.origin[node], total, node, NONE, tag, True)
        elif at.behind[start] > -np.inf:
            offer(layout, chart, at, scratch, terminal, start, score, NONE, NONE, tag, True)
        if terminal != NONE and start > 0 and unread != NONE:
            total = chart.score[unread] + score
            offer(layout, chart, at, scratch, terminal, 0, total, unread, NONE, tag, True)
        arc = at.next_in[arc]


@helper
def _complete(
    layout: Layout, arcs: Input, chart: Chart, waiting: Waiting, at: Positions, scratch: Scratch, node: int
) -> None:
    """Use a node: advance the items that wait for it, and take its label's steps."""
    label, origin, score = chart.label[node], chart.origin[node], chart.score[node]
    new = chart.status[node] == NEW
    chart.status[node] = DONE
    if label == 2 * layout.labels:
        at.unread[chart.counts[POSITION]] = node
        return
    if label >= layout.labels:
        offer(layout, chart, at, scratch, label - layout.labels, origin, score, node, NONE, 0, new)
        return
    mark = layout.labels if arcs.has_skips and 0 < label < layout.terminals else 0
    entry = _first_waiting(chart, waiting, at, origin, label) if label < layout.symbols else NONE
    while entry != NONE:
        if not len(chart.edges):
            entry = _first_gaining(chart, waiting, scratch.latest, entry, mark, score)
            if entry == NONE:
                break
        item, target = waiting.item[entry], waiting.target[entry] + mark
        total = chart.score[item] + score
        offer(layout, chart, at, scratch, target, chart.origin[item], total, item, node, 0, new)
        entry = waiting.next[entry]
    chart.counts[WORK] += (layout.first_step[label + 1] - layout.first_step[label]) >> 1
    for step in range(layout.first_step[label], layout.first_step[label + 1]):
        target, left, right = layout.step_target[step], layout.step_left[step], layout.step_right[step]
        if label >= layout.symbols:
            left = node
        elif at.predicted[origin, layout.owner[target] // BITS] >> (layout.owner[target] % BITS) & 1:
            right = node
        else:
            continue
        total, tag = score + layout.step_score[step], layout.step_tag[step]
        offer(layout, chart, at, scratch, target + mark, origin, total, left, right, tag, new)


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
        if chart.origin[node] != origin or gains(chart.score[item] + score, chart.score[node]):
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
        counts[WORK] += (layout.first_move[state + 1] - layout.first_move[state]) >> 1
        for move in range(layout.first_move[state], layout.first_move[state + 1]):
            symbol = layout.move_symbol[move]
            if not meets(layout.begins, symbol, scratch.lookahead):
                continue
            entry, group = counts[WAITING], scratch.group_of[symbol]
            if entry == len(waiting.item):
                counts[FULL] = WAITING
                return
            if not first_group <= group < counts[GROUPS] or waiting.group_symbol[group] != symbol:
                group = scratch.group_of[symbol] = counts[GROUPS]
                counts[GROUPS] += 1
                waiting.group_symbol[group], waiting.group_head[group] = symbol, NONE
                if symbol >= layout.terminals:
                    _predict_corners(layout, counts, at, scratch, symbol)
            waiting.item[entry], waiting.target[entry] = node, layout.move_target[move]
            waiting.next[entry], waiting.group_head[group] = waiting.group_head[group], entry
            counts[WAITING] += 1
            behind = max(behind, chart.score[node] + at.behind[chart.origin[node]])
    at.first_group[position + 1] = counts[GROUPS]
    if position > 0:
        at.behind[position] = behind


@helper
def _predict_corners(layout: Layout, counts: Array, at: Positions, scratch: Scratch, symbol: int) -> None:
    """Predict a nonterminal, and all that can begin where it does with the terminals that come next."""
    position, depth = counts[POSITION], 0
    if _is_news(at, position, layout.owner[symbol]):
        scratch.pending[0], depth = symbol, 1
    while depth:
        depth -= 1
        parent = scratch.pending[depth]
        counts[WORK] += layout.first_corner[parent + 1] - layout.first_corner[parent]
        for corner in layout.corner[layout.first_corner[parent] : layout.first_corner[parent + 1]]:
            if meets(layout.begins, corner, scratch.lookahead) and _is_news(
                at, position, layout.owner[corner]
            ):
                scratch.pending[depth] = corner
                depth += 1


@helper
def _is_news(at: Positions, position: int, bit: int) -> bool:
    """Note a prediction, and tell whether it is the first of its kind here."""
    before = at.predicted[position, bit // BITS]
    at.predicted[position, bit // BITS] = before | 1 << bit % BITS
    return not before >> bit % BITS & 1


@helper
def _first_waiting(chart: Chart, waiting: Waiting, at: Positions, position: int, symbol: int) -> int:
    first, end = at.first_group[position], at.first_group[position + 1]
    chart.counts[WORK] += (end - first) >> 3
    for group in range(first, end):
        if waiting.group_symbol[group] == symbol:
            return int(waiting.group_head[group])
    return NONE
