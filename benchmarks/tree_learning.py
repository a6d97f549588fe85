"""Classifying trees with default options.

    python -m benchmarks.tree_learning DATA

DATA holds `questions` and `glycans`, each with `train.tsv` and `test.tsv`. Times are processor time.
"""

import sys
import time
from pathlib import Path

import patrec
from benchmarks.timing import print_table, print_versions, shown
from patrec.datasets import read_examples


def accuracy_row(folder: Path) -> list[str]:
    started = time.process_time()
    model = patrec.train(folder / "train.tsv", jobs=1)
    training, tests = time.process_time() - started, read_examples(folder / "test.tsv")
    started = time.process_time()
    results = [model.classify(test.pattern) for test in tests]
    each = (time.process_time() - started) / len(tests)
    right = sum(
        bool(result) and result.label == test.label for result, test in zip(results, tests, strict=True)
    )
    return [folder.name, f"{right / len(tests):.1%}", shown(training), shown(each), model.summary]


if __name__ == "__main__":
    print_versions("numpy", "numba")
    rows = (accuracy_row(Path(sys.argv[1], name)) for name in ("questions", "glycans"))
    print_table(["set", "right", "training", "one tree", "model"], rows)
