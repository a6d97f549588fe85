"""A line drawing as a graph of straight edges: thinning, and then Douglas and Peucker's simplification."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import networkx as nx
import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial import KDTree
from skimage.measure import approximate_polygon

from patrec.shapes.finding import without_specks
from patrec.shapes.ground import marks_in
from patrec.shapes.thinning import Pixels, thinned
from patrec_base import limits, past_limit

# Shares of the drawing's size: how far a straight line may stray, and the longest overshoot.
_STRAY, _OVERSHOOT = 0.015, 0.06
# In degrees: the least turn that is a corner, and how far a level or upright line may lean.
_CORNER, _LEAN = 22, 15
_FORKS_A_MARK = 4


def skeleton(x: Any) -> nx.Graph:
    r"""The middle lines of all that is drawn in an image or in ink. Raises Unreadable if there is nothing.

    A node is an end, a corner, a junction or a blot, and has `x` and `y`. An edge has its `length`, and as
    its `label` its slope: `-` level, `|` upright, `/` rising or `\` falling.

    >>> graph = skeleton([[[0, 0], [0, 100], [60, 100]]])
    >>> sorted(label for _, _, label in graph.edges(data="label"))
    ['-', '|']
    """
    page = without_specks(marks_in(x))
    pen = float(np.average(page.blobs.thicknesses, weights=page.blobs.areas))
    stray = _STRAY * page.size + 1
    graph = nx.Graph()
    pixels = thinned(page.mask)
    if (forks := np.count_nonzero(pixels.degrees > 2)) > _FORKS_A_MARK * limits.marks:
        raise past_limit(f"the drawing's lines fork {forks:,} times", "marks")
    graph.add_nodes_from(pixels.points[pixels.degrees == 0].tolist())
    for branch in _branches(pixels):
        corners = approximate_polygon(pixels.points[branch].view(float).reshape(-1, 2), stray)
        graph.add_edges_from(pairwise((corners @ [1, 1j]).tolist()))
    graph = _merged(graph, min(stray + 1.5 * pen, _OVERSHOOT * page.size))
    spurs = [
        end
        for end, near in graph.adjacency()
        if len(near) == 1
        and all(len(graph[one]) > 2 and abs(one - end) < _OVERSHOOT * page.size for one in near)
    ]
    graph.remove_nodes_from(spurs)
    _straighten(graph)
    return _labelled(nx.relabel_nodes(graph, lambda point: page.origin + page.scale * (point + 0.5 + 0.5j)))


def _branches(pixels: Pixels) -> Iterator[list[int]]:
    """The runs of pixels between ends and forks, and then the plain loops."""
    near = [row.tolist() for row in np.split(pixels.links.indices, pixels.links.indptr[1:-1])]
    is_plain = (pixels.degrees == 2).tolist()
    for start in np.argsort(is_plain, kind="stable").tolist():
        while near[start]:
            branch = [start]
            while near[branch[-1]] and (len(branch) == 1 or is_plain[branch[-1]]):
                branch.append(near[branch[-1]].pop())
                near[branch[-1]].remove(branch[-2])
            yield branch


def _merged(graph: nx.Graph, reach: float) -> nx.Graph:
    """Nodes that are close become one, at their mean. Thinning splits a crossing, and a hand leaves gaps."""
    points = np.array(list(graph), complex)
    groups = DisjointSet(points.tolist())
    pairs = sorted(KDTree(points.view(float).reshape(-1, 2)).query_pairs(reach))
    for this, that in sorted(points[np.array(pairs, int)].tolist(), key=lambda pair: abs(pair[0] - pair[1])):
        if groups.connected(this, that):
            continue
        # Without a bound, a row of close nodes would shrink to one, however long it is.
        if all(abs(one - other) <= 3 * reach for one in groups.subset(this) for other in groups.subset(that)):
            groups.merge(this, that)
    means = {point: complex(np.mean(list(group))) for group in groups.subsets() for point in group}
    merged = nx.Graph((means[this], means[that]) for this, that in graph.edges if means[this] != means[that])
    merged.add_nodes_from(means[point] for point in graph)
    return merged


def _straighten(graph: nx.Graph) -> None:
    for node in list(graph):
        if len(graph[node]) == 2:
            before, after = graph[node]
            turn = abs(np.angle((after - node) / (node - before), deg=True))
            if turn < _CORNER and not graph.has_edge(before, after):
                graph.remove_node(node)
                graph.add_edge(before, after)


def _labelled(graph: nx.Graph) -> nx.Graph:
    for point, attributes in graph.nodes.items():
        attributes.update(x=round(point.real, 2), y=round(point.imag, 2))
    for (this, that), attributes in graph.edges.items():
        slope = np.angle(that - this, deg=True) % 180
        label = "-\\|/-"[np.searchsorted([_LEAN, 90 - _LEAN, 90 + _LEAN, 180 - _LEAN], slope)]
        attributes.update(label=label, length=round(abs(that - this), 2))
    return nx.convert_node_labels_to_integers(graph)
