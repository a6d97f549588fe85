"""Perplexity of what `infer(train, smooth=True)` learns on the PAutomaC problems, beside the true model's.

python -m benchmarks.pautomac FOLDER [PROBLEM]...
"""

import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.timing import print_table, print_versions
from patrec_syntax import Grammar, infer
from patrec_syntax.inputs.files import read_samples


def perplexity(true, logps):
    """The competition's measure: both distributions are normalised over the test strings."""
    return np.exp(-true @ (logps - np.logaddexp.reduce(logps)) / true.sum())


def row(folder, problem):
    train, test = (read_samples(folder / f"{problem}.pautomac.{part}")[0] for part in ("train", "test"))
    true = np.loadtxt(folder / f"{problem}.pautomac_solution.txt", skiprows=1)
    started = time.process_time()
    text = infer(train, smooth=True).to_text()
    learned = time.process_time()
    grammar = Grammar.from_text(text)
    logps = np.array([grammar.parse(string).total() for string in test])
    scored = time.process_time()
    best, ours = perplexity(true, np.log(true.clip(min=1e-300))), perplexity(true, logps)
    chosen = text.splitlines()[0].partition(" by ")[2].rstrip(".")
    figures = f"{best:.3f}", f"{ours:.3f}", f"{ours / best - 1:.2%}"
    times = f"{learned - started:.0f} s", f"{scored - learned:.1f} s"
    return str(problem), *figures, chosen, f"{len(grammar.rules):,}", *times


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    problems = sys.argv[2:] or sorted(int(path.name.split(".")[0]) for path in folder.glob("*.train"))
    print_versions("numpy", "numba")
    header = "problem", "true", "learned", "above", "chosen", "rules", "learning", "loading and scoring"
    print_table(header, (row(folder, problem) for problem in problems))
