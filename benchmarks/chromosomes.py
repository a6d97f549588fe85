"""Classify the Copenhagen chromosomes: train on each half, and test on the other.

    python -m benchmarks.chromosomes DATA [METHOD ...]

DATA holds `chromosomes/a.tsv` and `b.tsv`, or is that folder. A rejection counts as an error. Times are
processor time.
"""

import argparse
import time
from pathlib import Path

import patrec


def crossed(training: Path, test: Path, method: str) -> float:
    started = time.process_time()
    model = patrec.train(training, method=method, jobs=1)
    trained = time.process_time()
    result = patrec.evaluate(test, model=model, jobs=1)
    print(
        f"{training.stem} → {test.stem}: {result.accuracy:.2%} right, {result.rejected:.2%} rejected, "
        f"{trained - started:.0f} s to train, {time.process_time() - trained:.1f} s to test ({model.summary})"
    )
    return result.accuracy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("methods", nargs="*", default=["auto"])
    arguments = parser.parse_args()
    folder = arguments.data / "chromosomes" if (arguments.data / "chromosomes").is_dir() else arguments.data
    a, b = folder / "a.tsv", folder / "b.tsv"
    for method in arguments.methods:
        print(f"{method}: {(crossed(a, b, method) + crossed(b, a, method)) / 2:.2%} on average")


if __name__ == "__main__":
    main()
