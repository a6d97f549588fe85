"""Where to draw the nodes of a graph: at their own coordinates, or else by stress majorization."""

import math
from typing import Any

import networkx as nx
import numpy as np

from patrec_base import Array

_PIVOTS = 50
_MOST_REFINED = 1500
"""Past this many nodes, the first estimate stands."""
_WORK = 4e7
_FARTHEST = 1e50


def placed(graph: Any) -> Array:
    """One row (x, y) for each node, with y upwards and a typical edge of length 1."""
    if len(graph) < 2:
        return np.zeros((len(graph), 2))
    number = {node: index for index, node in enumerate(graph)}
    edges = np.array([(number[start], number[end]) for start, end in graph.edges()], int).reshape(-1, 2)
    points = _given(graph)
    if points is None:
        points = _laid_out(len(number), edges)
    lengths = np.linalg.norm(points[edges[:, 0]] - points[edges[:, 1]], axis=1)
    if lengths.any():
        return points / float(np.median(lengths[lengths > 0]))
    return points / (float(np.ptp(points, axis=0).max()) / math.sqrt(len(points)))


def _given(graph: Any) -> Array | None:
    """From `pos`, or `x` and `y`, if every node has them."""
    try:
        rows = [
            data["pos"] if "pos" in data else (data["x"], data["y"]) for _, data in graph.nodes(data=True)
        ]
        points = np.array([row.split(",") if isinstance(row, str) else row for row in rows], float)[:, :2]
    except (KeyError, TypeError, ValueError, IndexError, OverflowError):
        return None
    is_usable = points.shape[1:] == (2,) and (abs(points) < _FARTHEST).all()
    return points if is_usable and np.ptp(points, axis=0).max() > 1 / _FARTHEST else None


def _laid_out(size: int, edges: Array) -> Array:
    """Distances on paper follow those in the graph (Gansner, Koren and North). The longest way is across."""
    sources = np.arange(size) if size <= _MOST_REFINED else np.linspace(0, size - 1, _PIVOTS).astype(int)
    distances = _distances(size, edges, sources)
    points = _scaled(distances[:: max(1, len(sources) // _PIVOTS)])
    if size <= _MOST_REFINED:
        # Nodes with the same neighbours start at one point, and must be told apart.
        points += np.random.default_rng(0).normal(0, 0.05, points.shape)
        weights = 1 / np.maximum(distances, 1) ** 2 - np.eye(size)
        solver = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1)
        for _ in range(min(300, int(_WORK / size**2))):
            complex_ = points @ [1, 1j]
            pulls = weights * distances / (np.abs(complex_[:, None] - complex_) + 1e-9)
            points = solver @ (pulls.sum(axis=1)[:, None] * points - pulls @ points)
    points -= points.mean(axis=0)
    turned: Array = points @ np.linalg.svd(points, full_matrices=False)[2].T
    # In a directed graph, most edges then point to the right.
    turned[:, 0] *= -1 if (turned[edges[:, 1], 0] - turned[edges[:, 0], 0]).sum() < 0 else 1
    return turned


def _distances(size: int, edges: Array, sources: Array) -> Array:
    graph = nx.empty_graph(size)
    graph.add_edges_from(edges.tolist())
    distances = np.full((len(sources), size), -1.0)
    for row, source in zip(distances, sources.tolist(), strict=True):
        lengths = nx.single_source_shortest_path_length(graph, source)
        row[list(lengths)] = list(lengths.values())
    return np.where(distances < 0, 0.6 * distances.max() + 1.5, distances)


def _scaled(distances: Array) -> Array:
    """Classical scaling, from the distances of a few nodes to all (Brandes and Pich)."""
    squares = distances**2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()
    _, values, axes = np.linalg.svd(centred, full_matrices=False)
    points: Array = axes[:2].T * np.sqrt(values[:2])
    return points
