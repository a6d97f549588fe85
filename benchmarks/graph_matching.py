"""Accuracy of the graph classifier on the IAM graph database.

    python -m benchmarks.graph_matching IAM_FOLDER [accuracy | validation]

`accuracy` trains on each `train.cxl` under the folder and reports on its `test.cxl`. `validation` reports
on the validation list, and is the one to choose settings by.
"""

import sys
import time
from pathlib import Path

import patrec
from benchmarks.timing import print_table, print_versions, shown
from patrec_syntax.graphs.files import read_graphs


def accuracy(folder: Path, pattern: str):
    for training in sorted(folder.rglob("train.cxl")):
        started = time.process_time()
        model = patrec.train(training, jobs=1)
        trained = time.process_time()
        graphs = read_graphs(next(training.parent.glob(pattern)))
        results = [patrec.recognize(graph, model=model) for graph in graphs]
        each = (time.process_time() - trained) / len(graphs)
        right = sum(bool(r) and r.label == g.graph["class"] for r, g in zip(results, graphs, strict=True))
        name, rejected = str(training.parent.relative_to(folder)), sum(not result for result in results)
        correct = f"{right / len(graphs):.1%} ({right} of {len(graphs)})"
        yield name, correct, str(rejected), shown(trained - started), shown(each)


if __name__ == "__main__":
    data, task = Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else "accuracy"
    print_versions("numpy", "numba", "networkx")
    rows = accuracy(data, "test.cxl" if task == "accuracy" else "valid*.cxl")
    print_table(["set", "correct", "rejected", "training", "a graph"], rows)
