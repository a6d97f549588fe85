"""Upper bounds on the edit distance of GREC's training graphs, beside the first that networkx finds.

Costs are the same on both sides. Bounds need not be equal, so the check is that neither lies below patrec's
lower bound, that patrec's is the true cost of its correspondence, and that patrec's are no looser in all.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np

from benchmarks.peers.contest import Contest
from patrec_syntax import GraphSet, graph_distance, graph_distances
from patrec_syntax.graphs.files import read_graphs

SCALES = {"x": 0.01, "y": 0.01}
QUERIES = 10
PAIRS = 200


def contests(data: Path) -> Iterator[Contest]:
    graphs = read_graphs(data / "iam/GREC/data/train.cxl")
    random = np.random.default_rng(0)
    queries = [graphs[place] for place in random.choice(len(graphs), QUERIES, replace=False)]

    def each_with_all(others):
        return np.hstack([graph_distances(one, others, budget=0, scales=SCALES).costs for one in queries])

    pairs, ready = [(one, other) for one in queries for other in graphs], GraphSet(graphs)
    contest, work = (
        one_by_one(pairs),
        f"graph edit distance bound, GREC, {QUERIES} graphs against {len(graphs)}",
    )
    yield replace(contest, work=f"{work} in a `GraphSet`", target=120, ours=lambda: each_with_all(ready))
    yield replace(contest, work=f"{work}, making the set too", ours=lambda: each_with_all(GraphSet(graphs)))
    yield one_by_one([pairs[place] for place in random.choice(len(pairs), PAIRS, replace=False)])


def one_by_one(pairs: list[tuple[nx.Graph, nx.Graph]]) -> Contest:
    def are_bounds(ours, theirs):
        for at in range(0, len(pairs), len(pairs) // PAIRS):
            found = graph_distance(*pairs[at], budget=0, scales=SCALES)
            if not math.isclose(ours[at], cost_of(*pairs[at], found.nodes), abs_tol=1e-9):
                return False
            if min(ours[at], theirs[at]) < found.lower_bound - 1e-9:
                return False
        return sum(ours) <= sum(theirs)

    return Contest(
        "graph edit distance bound, GREC, a call for each pair",
        "networkx, its first bound",
        None,
        lambda: [graph_distance(a, b, budget=0, scales=SCALES).cost for a, b in pairs],
        lambda: [next(nx.optimize_graph_edit_distance(a, b, node_subst_cost=apart)) for a, b in pairs],
        are_bounds,
        items=len(pairs),
        remark=lambda ours, theirs: f"its bounds are {sum(theirs) / sum(ours) - 1:.0%} higher",
    )


def apart(ours: dict, theirs: dict) -> float:
    return math.hypot(*(scale * (ours[name] - theirs[name]) for name, scale in SCALES.items()))


def cost_of(a: nx.Graph, b: nx.Graph, images: dict) -> float:
    """Whatever has no counterpart costs 1."""
    kept = len(images) + sum(b.has_edge(images.get(u), images.get(v)) for u, v in a.edges())
    moved = sum(apart(a.nodes[node], b.nodes[image]) for node, image in images.items())
    return moved + len(a) + a.size() + len(b) + b.size() - 2 * kept
