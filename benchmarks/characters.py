"""Accuracy and speed on characters and gestures: python -m benchmarks.characters DATA_FOLDER [SET]..."""

import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

import patrec
from benchmarks.timing import print_table, print_versions, shown
from patrec.datasets import read_examples

TRAINING = {"kanji": "reference", "pendigits": "train", "gestures": "train"}
SCRIBBLES = 200


def scribble(random: np.random.Generator) -> list[np.ndarray]:
    """One to six strokes, through 12 to 30 random points in all."""
    points = random.uniform(0, 100, (random.integers(12, 31), 2))
    return np.array_split(points, random.integers(1, 7))


def rows(data: Path, names: Sequence[str]) -> Iterator[list[str]]:
    for name in names:
        started = time.process_time()
        model = patrec.train(data / name / f"{TRAINING[name]}.jsonl.gz", jobs=1)
        training, tests = time.process_time() - started, read_examples(data / name / "test.jsonl.gz")
        started = time.process_time()
        results = [patrec.recognize(test.pattern, model=model) for test in tests]
        deciding = time.process_time() - started
        assert all(result.tree for result in results)
        explaining = time.process_time() - started
        right = np.array([result.label == test.label for result, test in zip(results, tests, strict=True)])
        listed = [
            test.label in dict(result.candidates[:3]) for result, test in zip(results, tests, strict=True)
        ]
        random = np.random.default_rng(0)
        refused = [not patrec.recognize(scribble(random), model=model) for _ in range(SCRIBBLES)]
        shares = right, listed, right & list(map(bool, results)), refused
        times = training, deciding / len(tests), explaining / len(tests)
        yield [name, *(f"{np.mean(share):.2%}" for share in shares), *map(shown, times)]


if __name__ == "__main__":
    print_versions("numpy", "numba")
    header = ["set", "right", "in the best 3", "right and accepted", "scribbles refused"]
    print_table(
        [*header, "training", "one input", "with its tree"],
        rows(Path(sys.argv[1]), sys.argv[2:] or list(TRAINING)),
    )
