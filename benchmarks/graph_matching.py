"""Accuracy of the graph classifier, and speed of the graph edit distance, on the IAM graph database.

    python benchmarks/graph_matching.py IAM_FOLDER [accuracy | validation | speed]

`accuracy` trains on each `train.cxl` under the folder and reports on its `test.cxl`. `validation` reports
on the validation list, and is the one to choose settings by.
"""

import math
import sys
import time
from pathlib import Path

import networkx as nx
import numpy as np
from timing import print_table, print_versions, seconds, shown

import patrec
from patrec_syntax import Edits, GraphSet, graph_distance, graph_distances
from patrec_syntax.graphs.files import read_graphs

SCALES = {"x": 0.01, "y": 0.01}


def accuracy(folder: Path, pattern: str):
    for training in sorted(folder.rglob("train.cxl")):
        started = time.process_time()
        model = patrec.train(training)
        trained = time.process_time()
        graphs = read_graphs(next(training.parent.glob(pattern)))
        results = [patrec.recognize(graph, model=model) for graph in graphs]
        each = (time.process_time() - trained) / len(graphs)
        right = sum(bool(r) and r.label == g.graph["class"] for r, g in zip(results, graphs, strict=True))
        name, rejected = str(training.parent.relative_to(folder)), sum(not result for result in results)
        correct = f"{right / len(graphs):.1%} ({right} of {len(graphs)})"
        yield name, correct, str(rejected), shown(trained - started), shown(each)


def first_bound(a: nx.Graph, b: nx.Graph) -> float:
    """networkx's, under the same costs."""

    def apart(ours: dict, theirs: dict) -> float:
        return math.hypot(*(scale * (ours[name] - theirs[name]) for name, scale in SCALES.items()))

    return next(nx.optimize_graph_edit_distance(a, b, node_subst_cost=apart))


def speed(folder: Path):
    graphs = read_graphs(folder / "GREC/data/train.cxl")
    pairs = [(graphs[a], graphs[b]) for a, b in np.random.default_rng(0).integers(len(graphs), size=(200, 2))]

    def all_pairs() -> None:
        others = GraphSet(graphs)
        for graph in graphs:
            assert len(graph_distances(graph, others, Edits(), 0, SCALES).costs)

    ways = {
        "`graph_distance`, `budget=0`": lambda a, b: graph_distance(a, b, budget=0, scales=SCALES).cost,
        "`graph_distance`": lambda a, b: graph_distance(a, b, scales=SCALES).cost,
        "networkx's first bound": first_bound,
    }
    rate = len(graphs) ** 2 / seconds(all_pairs, 2)
    costs = {name: np.array([way(a, b) for a, b in pairs]) for name, way in ways.items()}
    exact = sum(graph_distance(a, b, scales=SCALES).is_exact for a, b in pairs)
    excess = {
        name: f"{found.sum() / costs['`graph_distance`'].sum() - 1:.1%}" for name, found in costs.items()
    }
    yield "`graph_distances`, `budget=0`, all pairs", f"{rate:,.0f}", excess["`graph_distance`, `budget=0`"]
    for name, way in ways.items():
        duration = seconds(lambda way=way: [way(a, b) for a, b in pairs], 1)
        yield name, f"{len(pairs) / duration:,.0f}", excess[name]
    print(f"\n`graph_distance` proved {exact} of {len(pairs)} exact.")


if __name__ == "__main__":
    data, task = Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else "accuracy"
    print_versions("numpy", "numba", "networkx")
    if task == "speed":
        print_table(["method", "pairs a second", "cost above the best found"], speed(data))
    else:
        rows = accuracy(data, "test.cxl" if task == "accuracy" else "valid*.cxl")
        print_table(["set", "correct", "rejected", "training", "a graph"], rows)
