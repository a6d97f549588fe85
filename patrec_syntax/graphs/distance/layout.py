"""Graphs laid end to end in flat arrays, with parallel edges gathered into bundles.

A bundle is all the edges between two nodes, in both directions, as seen from one of the two. With bundles
for edges, every graph is simple and undirected, and the matching kernels know of no other sort.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from patrec_base import Array


class Shape(NamedTuple):
    """One graph. Nodes are numbered from 0, and a symbol is a row or column of a table of costs."""

    node_symbol: Array
    edge_symbol: Array
    ends: Array
    """Shape (edges, 2): source and target."""


class Layout(NamedTuple):
    """Nodes, edges and bundles are numbered through all the graphs, except in `neighbour`."""

    node_start: Array
    edge_start: Array
    node_symbol: Array
    edge_symbol: Array
    first: Array
    """The bundles of a node, loops apart, run from `first[node]` to `first[node + 1]`."""
    neighbour: Array
    """The far end of each bundle, counted within its graph."""
    loops: Array
    """The bundle of each node's loops, or -1."""
    kind: Array
    """Bundles of one kind hold the same symbols, in the same directions."""
    example: Array
    """One bundle of each kind."""
    member_start: Array
    member: Array
    """The edges of each bundle."""
    is_outward: Array
    """For each member. Always true where direction does not count."""


def lay_out(shapes: Sequence[Shape], is_directed: bool) -> Layout:
    node_start = np.cumsum([0] + [len(shape.node_symbol) for shape in shapes])
    edge_start = np.cumsum([0] + [len(shape.edge_symbol) for shape in shapes])
    nothing = Shape(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros((0, 2), np.int64))
    joined = Shape(*(np.concatenate(parts).astype(np.int64) for parts in zip(nothing, *shapes, strict=True)))
    return lay_out_joined(joined, node_start, edge_start, is_directed)


def lay_out_joined(joined: Shape, node_start: Array, edge_start: Array, is_directed: bool) -> Layout:
    """The same for graphs whose arrays lie end to end already. Each still numbers its own nodes."""
    node_symbol, edge_symbol, ends = joined
    # Every edge is seen from its source, and all but loops from the target too.
    (links,) = (ends[:, 0] != ends[:, 1]).nonzero()
    edge = np.concatenate([np.arange(len(ends)), links])
    near, far = np.concatenate([ends, ends[links, ::-1]]).T
    is_loop = near == far
    is_outward = (np.arange(len(edge)) < len(ends)) | (not is_directed)
    near = near + node_start[:-1].repeat(np.diff(edge_start))[edge]
    content = 2 * edge_symbol[edge] + is_outward
    order = np.lexsort((content, far, near, is_loop))
    near, far, is_loop = near[order], far[order], is_loop[order]
    is_first = np.ones(len(edge) + 1, bool)
    is_first[1:-1] = (near[1:] != near[:-1]) | (far[1:] != far[:-1])
    (member_start,) = is_first.nonzero()
    starts = member_start[:-1]
    near, far, is_loop = near[starts], far[starts], is_loop[starts]
    loops = np.full(len(node_symbol), -1)
    loops[near[is_loop]] = is_loop.nonzero()[0]
    _, example, kind = np.unique(_keys(content[order], member_start), return_index=True, return_inverse=True)
    first = near[~is_loop].searchsorted(np.arange(len(node_symbol) + 1))
    graphs = node_start, edge_start, node_symbol, edge_symbol
    return Layout(*graphs, first, far, loops, kind, example, member_start, edge[order], is_outward[order])


def _keys(content: Array, member_start: Array) -> Array:
    """A number for each bundle, which is equal where the contents are."""
    keys: Array = content[member_start[:-1]]
    seen: dict[bytes, int] = {}
    for bundle in (np.diff(member_start) > 1).nonzero()[0]:
        members = content[member_start[bundle] : member_start[bundle + 1]]
        keys[bundle] = seen.setdefault(members.tobytes(), -1 - len(seen))
    return keys
