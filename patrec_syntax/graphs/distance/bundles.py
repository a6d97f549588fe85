"""Pairing the edges of two bundles, which is an assignment problem of its own."""

from patrec_base import Array, Kernel, helper
from patrec_syntax.graphs.distance.assignment import NONE, Assignment, assign
from patrec_syntax.graphs.distance.layout import Layout


@Kernel
def price_bundles(a: Layout, b: Layout, edge_change: Array, task: Assignment, change: Array) -> None:
    """For each two kinds of bundle, what the cost changes by when one is laid on the other: 0 or less."""
    for ours in range(len(a.example)):
        for theirs in range(len(b.example)):
            change[ours, theirs] = _pair(a, a.example[ours], b, b.example[theirs], edge_change, task)


@Kernel
def map_edges(
    a: Layout, b: Layout, edge_change: Array, task: Assignment, images: Array, edges: Array
) -> None:
    """From the image of each node of `a` in each graph of `b`, fill in the image of each edge."""
    for graph in range(len(b.node_start) - 1):
        for node in range(len(a.node_symbol)):
            if images[graph, node] == NONE:
                continue
            image = b.node_start[graph] + images[graph, node]
            # The turn before the node's first bundle is for its loops.
            for turn in range(a.first[node] - 1, a.first[node + 1]):
                ours, theirs = a.loops[node], b.loops[image]
                if turn >= a.first[node]:
                    far = a.neighbour[turn]
                    ours, theirs = turn, bundle_to(b, image, images[graph, far]) if far > node else NONE
                if ours != NONE and theirs != NONE:
                    _pair(a, ours, b, theirs, edge_change, task)
                    for row in range(a.member_start[ours + 1] - a.member_start[ours]):
                        if task.column_of[row] != NONE:
                            edge = b.member[b.member_start[theirs] + task.column_of[row]]
                            edges[graph, a.member[a.member_start[ours] + row]] = edge - b.edge_start[graph]


@helper
def bundle_to(layout: Layout, node: int, neighbour: int) -> int:
    for bundle in range(layout.first[node], layout.first[node + 1]):
        if layout.neighbour[bundle] == neighbour:
            return bundle
    return NONE


@helper
def _pair(a: Layout, ours: int, b: Layout, theirs: int, edge_change: Array, task: Assignment) -> float:
    top, left = a.member_start[ours], b.member_start[theirs]
    rows, columns = a.member_start[ours + 1] - top, b.member_start[theirs + 1] - left
    for row in range(rows):
        for column in range(columns):
            change = edge_change[a.edge_symbol[a.member[top + row]], b.edge_symbol[b.member[left + column]]]
            task.cost[row, column] = change if a.is_outward[top + row] == b.is_outward[left + column] else 0.0
    if rows == columns == 1:
        task.column_of[0] = 0 if task.cost[0, 0] < 0 else NONE
        return min(float(task.cost[0, 0]), 0.0)
    return assign(task, rows, columns)
