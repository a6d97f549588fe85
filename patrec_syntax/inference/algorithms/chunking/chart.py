"""Parsing a sample under thousands of small grammars: a sparse CKY chart for all its strings, in one call.

The chart is a list of edges in which tails come before heads, so inside, outside and Viterbi are one loop
each. The chart parser proper would spend far longer on building its tables than this takes.
"""

from typing import NamedTuple

from patrec_base import Array, Kernel, helper

HEAD, LEFT, RIGHT, RULE = range(4)
"""The columns of a step, which holds labels, and of an edge, which holds nodes. Node 0 is no node."""
WHOLE, LOOSE, PIECE = range(3)
"""The labels of a whole string, of a prefix that is a mere row of pieces, and of one such piece."""
FIRST_FREE = 3


class Steps(NamedTuple):
    """Rules with at most two symbols on the right. Rule 0 weighs 1."""

    pairs: Array
    singles: Array
    """Each follows those that make its right side. The last makes WHOLE of LOOSE, if nothing else does."""
    labels: int


class Strings(NamedTuple):
    labels: Array
    bounds: Array
    goals: Array
    """Filled with each string's node for WHOLE."""


class Chart(NamedTuple):
    """Room to work in."""

    edges: Array
    starts: Array
    earlier: Array
    """For each node, the one before it that has the same label and end."""
    by_start: Array
    by_end: Array
    """By position and label: the latest node that starts there, and the latest that ends there."""
    inside: Array
    outside: Array
    sizes: Array
    """Nodes, edges, and the first node that ends at the current position."""


@Kernel
def parse(steps: Steps, strings: Strings, chart: Chart) -> int:
    """Fill the chart. Gives the number of edges, or -1 if they do not fit."""
    chart.sizes[0], chart.sizes[1] = 1, 0
    for string in range(len(strings.goals)):
        length = strings.bounds[string + 1] - strings.bounds[string]
        for cell in range((length + 1) * steps.labels):
            chart.by_start[cell] = chart.by_end[cell] = 0
        for end in range(1, length + 1):
            chart.sizes[2] = chart.sizes[0]
            label = strings.labels[strings.bounds[string] + end - 1]
            _add(chart, steps.labels, label, end - 1, end, (0, 0, 0))
            for start in range(end - 1, -1, -1):
                if chart.sizes[1] + (start + 1) * steps.labels + len(steps.singles) > len(chart.edges):
                    return -1
                if _is_touched(chart, steps.labels, start):
                    _close(steps, chart, start, end, end == length)
        strings.goals[string] = chart.by_end[length * steps.labels + WHOLE]
    return int(chart.sizes[1])


@helper
def _is_touched(chart: Chart, labels: int, start: int) -> bool:
    """Whether anything spans from `start` to the current position. A last label is kept to say so."""
    return bool(chart.by_start[(start + 1) * labels - 1] >= chart.sizes[2])


@helper
def _close(steps: Steps, chart: Chart, start: int, end: int, is_last: bool) -> None:
    """Apply every step to what spans from `start` to `end`."""
    singles, pairs, row, current = steps.singles, steps.pairs, start * steps.labels, chart.sizes[2]
    for step in range(len(singles)):
        head, right = singles[step, HEAD], chart.by_start[row + singles[step, RIGHT]]
        if right < current or (head <= LOOSE and start) or (head == WHOLE and not is_last):
            continue
        if step < len(singles) - 1 or chart.by_start[WHOLE] < current:
            _add(chart, steps.labels, head, start, end, (0, right, singles[step, RULE]))
    for step in range(len(pairs)):
        head, right = pairs[step, HEAD], chart.by_start[row + pairs[step, RIGHT]]
        left = chart.by_end[row + pairs[step, LEFT]] if right >= current else 0
        while left:
            if head != WHOLE or (is_last and not chart.starts[left]):
                _add(chart, steps.labels, head, chart.starts[left], end, (left, right, pairs[step, RULE]))
            left = chart.earlier[left]


@helper
def _add(chart: Chart, labels: int, label: int, start: int, end: int, made: tuple[int, int, int]) -> None:
    node = chart.by_start[start * labels + label]
    if node < chart.sizes[2]:
        node = chart.sizes[0]
        chart.sizes[0] += 1
        chart.starts[node], chart.earlier[node] = start, chart.by_end[end * labels + label]
        chart.by_start[start * labels + label] = chart.by_end[end * labels + label] = node
        chart.by_start[(start + 1) * labels - 1] = node
    edge = chart.sizes[1]
    chart.sizes[1] += 1
    chart.edges[edge, HEAD] = node
    chart.edges[edge, LEFT], chart.edges[edge, RIGHT], chart.edges[edge, RULE] = made


@Kernel
def expect(chart: Chart, goals: Array, weights: Array, counts: Array) -> None:
    """Inside-outside: adds each rule's expected uses to `counts`, and drops the edges of no derivation."""
    edges, inside, outside = chart.edges, chart.inside, chart.outside
    for node in range(chart.sizes[0]):
        inside[node] = outside[node] = 0.0
    inside[0] = 1.0
    for edge in range(chart.sizes[1]):
        tails = inside[edges[edge, LEFT]] * inside[edges[edge, RIGHT]]
        inside[edges[edge, HEAD]] += weights[edges[edge, RULE]] * tails
    for string in range(len(goals)):
        outside[goals[string]] = 1 / max(inside[goals[string]], 1e-300)
    for edge in range(chart.sizes[1] - 1, -1, -1):
        left, right, rule = edges[edge, LEFT], edges[edge, RIGHT], edges[edge, RULE]
        above = outside[edges[edge, HEAD]] * weights[rule]
        outside[left] += above * inside[right]
        outside[right] += above * inside[left]
        counts[rule] += above * inside[left] * inside[right]
    kept = 0
    for edge in range(chart.sizes[1]):
        if outside[edges[edge, HEAD]]:
            for column in range(4):
                edges[kept, column] = edges[edge, column]
            kept += 1
    chart.sizes[1] = kept


@Kernel
def cheapest(chart: Chart, costs: Array, best_edge: Array) -> None:
    """Viterbi: the last edge of each node's cheapest derivation. `best_edge` starts at -1."""
    edges, least = chart.edges, chart.inside
    least[0] = 0.0
    for edge in range(chart.sizes[1]):
        head = edges[edge, HEAD]
        cost = costs[edges[edge, RULE]] + least[edges[edge, LEFT]] + least[edges[edge, RIGHT]]
        if best_edge[head] < 0 or cost < least[head]:
            best_edge[head], least[head] = edge, cost


@Kernel
def weigh_lengths(steps: Steps, weights: Array, totals: Array) -> None:
    """By length and label, the summed weight of all derivations. The terminals' are given."""
    pairs, singles = steps.pairs, steps.singles
    for length in range(1, len(totals)):
        for step in range(len(pairs)):
            total = 0.0
            for split in range(1, length):
                total += totals[split, pairs[step, LEFT]] * totals[length - split, pairs[step, RIGHT]]
            totals[length, pairs[step, HEAD]] += weights[pairs[step, RULE]] * total
        for step in range(len(singles)):
            below = totals[length, singles[step, RIGHT]]
            totals[length, singles[step, HEAD]] += weights[singles[step, RULE]] * below
