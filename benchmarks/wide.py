"""Every command and the main functions, on a tiny input, a usual one, and one ten times as large.

    python -m benchmarks.wide [WORDS]...

Words choose the rows whose names hold one; a model's rows need its `train` row, as in "of ink". Each cell is
the processor time of a fresh process on one core, starting up included. The first run may have to compile
kernels. On Linux, no memory figure can be less than this script's own. Needs a POSIX system.
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from benchmarks import wide_inputs as inputs
from benchmarks.timing import print_table, print_versions, run_fresh, shown

PREAMBLE = """
import sys, pathlib, numpy, patrec; from patrec_syntax import *
N, X = int(sys.argv[1]), pathlib.Path(sys.argv[2])
def sums(n): return Grammar.from_text("S -> S + S | a").parse("a" + "+a" * (n // 2))
def fan(n, leaf): return "(f" + f" (g a (h b {leaf}))" * (n // 5) + ")"
def noise(n):
    matrix = numpy.random.default_rng(0).dirichlet([0.1] * 8, n)
    return patrec.grammar("arithmetic").parse(Lattice.from_probs(matrix, "0123+×()"))
"""
GRAPHS = "import networkx as nx; graph_distance(nx.cycle_graph(N), nx.star_graph(N))"

# The work, the tiny and the usual size, the maker of the input X, and a command or a line of Python.
ROWS = [
    ("check: rules", 6, 300, inputs.grammar, "patrec check {X}"),
    ("export: rules", 6, 1000, inputs.grammar, "patrec export {X} --to lark"),
    ("generate: rules", 6, 300, inputs.grammar, "patrec generate {X}"),
    ("generate: strings", 1, 100, None, "patrec generate arithmetic -n {N}"),
    ("generate --shortest: strings", 1, 300, None, "patrec generate arithmetic --shortest -n {N}"),
    ("sample: trees", 1, 300, None, "patrec.grammar('expression-tree').sample(N)"),
    ("sample: graphs", 1, 100, None, "patrec.grammar('circuit').sample(N)"),
    ("parse --draw: symbols", 8, 1000, inputs.expression, "patrec parse arithmetic -f {X} --draw {X}.svg"),
    ("count: symbols", 5, 20, None, "sums(N).count()"),
    ("derivations: k", 1, 300, None, "sums(40).derivations(N)"),
    ("10 readings of noise: positions", 3, 10, None, "noise(N).readings(10)"),
    ("posteriors of noise: positions", 3, 10, None, "noise(N).posteriors()"),
    ("tree_mapping: nodes", 5, 200, None, "tree_mapping(fan(N, 'x'), fan(N, 'y'))"),
    ("graph_distance: nodes", 4, 20, None, GRAPHS),
    ("infer: dates", 3, 100, inputs.dates, "patrec infer {X}"),
    ("infer: trees", 3, 300, inputs.bracketed, "patrec infer {X}"),
    ("read a data set: rows", 3, 10_000, inputs.strings, "import patrec.datasets as d; d.read_examples(X)"),
    ("recognize: class grammars", 2, 300, inputs.classes, "patrec.recognize('a0b', sorted(X.iterdir()))"),
    ("evaluate: photos", 1, 3, inputs.photos, "patrec evaluate {X} -g arithmetic --report {X}.html"),
]
USUAL = {inputs.strings: 60, inputs.trees: 45, inputs.graphs: 12, inputs.ink: 9, inputs.shapes: 12}
ROWS += [
    (f"{name}: examples of {maker.__name__}", 6, usual, maker, command)
    for maker, usual in USUAL.items()
    for name, command in [
        ("train", "patrec train {X} -o {X}.patrec"),
        ("model", "patrec model {X}.patrec"),
        ("recognize one, trained on", "patrec recognize {FIRST} -m {X}.patrec"),
        ("evaluate --report", "patrec evaluate {X} -m {X}.patrec --report {X}.html"),
    ]
]


def arguments(command: str, size: int, path: Path | None) -> list[str]:
    if not command.startswith("patrec "):
        return ["-c", PREAMBLE + command, str(size), str(path)]
    first = "{FIRST}" in command and inputs.first_pattern(path)
    words = [word.format(N=size, X=path, FIRST=first) for word in command.split()[1:]]
    jobs = ["--jobs", "1"] if words[0] in ("train", "evaluate") else []
    return [str(Path(__file__).parents[1] / "cli.py"), *words, *jobs]


def rows(folder: Path, words: list[str]) -> Iterator[list[str]]:
    @cache
    def made(maker, size):
        return maker and maker(folder / f"{maker.__name__}{size}", size)

    for work, tiny, usual, maker, command in ROWS:
        if not words or any(word in work for word in words):
            sizes = tiny, usual, 10 * usual
            runs = [run_fresh([sys.executable, *arguments(command, n, made(maker, n))]) for n in sizes]
            cells = [f"{size:,}: {shown(run.processor)}" for size, run in zip(sizes, runs, strict=True)]
            yield [work, *cells, f"{runs[-1].megabytes:.0f} MB"]


if __name__ == "__main__":
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    print_versions("numpy", "numba")
    with tempfile.TemporaryDirectory() as scratch:
        print_table(
            ["work: what is counted", "tiny", "usual", "large", "its memory"],
            rows(Path(scratch), sys.argv[1:]),
        )
