"""Learning automata from labelled strings: the Abbadingo One problems, and fresh ones made the same way.

    python -m benchmarks.abbadingo --data DATA
    python -m benchmarks.abbadingo --states 64 --strings 1521 --count 20

DATA holds `A.train.a`, `A.test.a` and their like, or a folder that does. Times are processor time.
"""

import argparse
import math
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.timing import print_table, print_versions
from patrec_syntax import infer, read_samples

Split = tuple[list[list[str]], list[list[str]]]
"""Positives and negatives."""

TEST_STRINGS = 1800


def random_automaton(states: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """What state 0 reaches in a random graph of 5n/4 nodes, drawn again until its depth is 2 log2 n - 2."""
    size = 5 * states // 4
    while True:
        table, accepting = random.integers(size, size=(size, 2)), random.random(size) < 0.5
        seen, frontier, depth = {0}, {0}, -1
        while frontier:
            frontier = set(table[list(frontier)].ravel().tolist()) - seen
            seen |= frontier
            depth += 1
        if depth == 2 * round(math.log2(states)) - 2:
            return table, accepting


def random_problem(states: int, strings: int, seed: int) -> tuple[Split, Split]:
    """Training and test strings, drawn without replacement from all of up to 2 log2 n + 3 bits."""
    random = np.random.default_rng([states, seed])
    table, accepting = random_automaton(states, random)
    numbers = (random.choice(16 * states**2 - 1, strings + TEST_STRINGS, replace=False) + 1).tolist()
    splits: tuple[Split, Split] = ([], []), ([], [])
    for place, number in enumerate(numbers):
        string, state = list(f"{number:b}"[1:]), 0
        for bit in string:
            state = table[state, int(bit)]
        splits[place >= strings][not accepting[state]].append(string)
    return splits


def problems(options: argparse.Namespace) -> Iterator[tuple[str, Split, Split]]:
    if options.data:
        for path in sorted(options.data.glob("**/*.train.a")):
            name = path.name.partition(".")[0]
            yield name, read_samples(path), read_samples(path.with_name(f"{name}.test.a"))
    else:
        for seed in range(options.seed, options.seed + options.count):
            yield f"seed {seed}", *random_problem(options.states, options.strings, seed)


def row(name: str, train: Split, test: Split, method: str) -> list[str]:
    started = time.process_time()
    grammar = infer(*train, method=method)
    took = time.process_time() - started
    right = [
        bool(grammar.parse(string)) != is_negative for is_negative in (0, 1) for string in test[is_negative]
    ]
    size = sum(map(len, train))
    return [name, f"{size:,}", str(len(grammar.nonterminals)), f"{np.mean(right):.2%}", f"{took:.2f} s"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--method", default="auto")
    for name, default in ("states", 64), ("strings", 4456), ("count", 5), ("seed", 1000):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    print_versions("numba")
    infer(*random_problem(64, 4456, 0)[0], method=options.method)  # Loads the kernels.
    rows = (row(*problem, options.method) for problem in problems(options))
    print_table(["problem", "strings", "nonterminals", "right", "time"], rows)


if __name__ == "__main__":
    main()
