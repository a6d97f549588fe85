"""Long texts, lattices and repairs that no peer takes on: the best reading, each in a fresh process.

    python -m benchmarks.long_inputs

Times are of the processor, with kernels compiled. The peak memory includes Python and Numba, about 170 MB.
"""

import random
import resource
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import patrec
from benchmarks.timing import print_table, print_versions, seconds, shown
from patrec.training.labels.grammar import label_grammar
from patrec_base import kernel_mode
from patrec_syntax import Grammar, Lattice, Rule

REGULAR = r"\d+([-+]\d+)*"
AMBIGUOUS = "S -> a S [0.5] | b S [0.3] | a A \n A -> a B | b B | a S [0.1] \n B -> a | b"
NESTED = """
value -> "{" (pair ("," pair)*)? "}" [0.2] | "[" (value ("," value)*)? "]" [0.2] | /[0-9]+/ [0.6]
pair -> /[a-z]+/ ":" value
"""

Job = tuple[Grammar, object, bool]


def noise(rows: int, columns: int) -> np.ndarray:
    return np.random.default_rng(0).dirichlet(np.ones(columns), rows)


def a_sum(length: int) -> Job:
    half = "+".join(random.Random(0).choices(["12×34", "(5-6)", "7.5÷8"], k=length // 12))
    return patrec.grammar("arithmetic"), f"{half}+({half}", True


def a_list(length: int) -> Job:
    half = "{a:[1,{b:[3,[4]]}]}," * (length // 40)
    return Grammar.from_text(NESTED), f"[{half}[{half}1]", True


def frames(count: int) -> Job:
    grammar = patrec.grammar("arithmetic")
    names = ["", *grammar.primitives]
    return grammar, Lattice.from_ctc(noise(count, len(names)), names), False


def states(columns: int = 0) -> Job:
    """An automaton with two moves for each state and symbol, on text or on a matrix of so many columns."""
    rng, symbols = random.Random(0), "abcdefghij"[: columns or 2]
    rules = [
        Rule(f"S{state}", [symbol, f"S{target}"], rng.uniform(0.1, 0.9))
        for state in range(30)
        for symbol in symbols
        for target in rng.sample(range(30), 2)
    ]
    x = (
        Lattice.from_probs(noise(10**6, columns), symbols)
        if columns
        else "".join(rng.choices(symbols, k=10**6))
    )
    return Grammar([*rules, *(Rule(f"S{state}", []) for state in range(30))]), x, False


def strokes() -> Job:
    """A reader's grammar of labels, and every group of up to four of 17 strokes as each of 100 symbols."""
    names, rng = [f"s{number}" for number in range(100)], random.Random(0)
    labels = [tuple(rng.choices(names, [1 / rank for rank in range(1, 101)], k=9)) for _ in range(2700)]
    spans = [(start, end) for start in range(17) for end in range(start + 1, min(start + 5, 18))]
    lattice = Lattice.from_spans(spans, np.log(noise(len(spans), len(names))), names)
    return label_grammar(labels, dict.fromkeys(names, 1.0)), lattice, False


JOBS: dict[str, Callable[[], Job]] = {
    "a million symbols, regular": lambda: (Grammar.from_regex(REGULAR), "12+" * 333_333 + "1", False),
    "a million symbols, regular and ambiguous": lambda: (
        Grammar.from_text(AMBIGUOUS),
        "aab" * 333_333,
        False,
    ),
    "the same with 30 states": states,
    "a million positions of 4 symbols each, with 30 states": lambda: states(4),
    "repair of a million symbols, regular": lambda: (Grammar.from_regex(REGULAR), "12+" * 333_333, True),
    "an unclosed bracket in 10,000 symbols of `arithmetic`": lambda: a_sum(10_000),
    "the same in 100,000": lambda: a_sum(100_000),
    "an unclosed bracket in 1,000 symbols, two kinds of bracket": lambda: a_list(1_000),
    "the same in 10,000": lambda: a_list(10_000),
    "300 CTC frames of noise under `arithmetic`": lambda: frames(300),
    "6,200 arcs under an ink reader's grammar of labels": strokes,
}


def row(work: str) -> list[str]:
    grammar, x, edits = JOBS[work]()
    return measured(work, grammar, lambda: grammar.parse(x, edits).symbols)


def readings_row(positions: int = 200) -> list[str]:
    grammar = patrec.grammar("arithmetic")
    lattice = Lattice.from_probs(noise(positions, len(grammar.primitives)), grammar.primitives)
    work = f"ten readings of {positions} positions of noise under `arithmetic`"
    return measured(work, grammar, lambda: grammar.parse(lattice).readings(10))


def measured(work: str, grammar: Grammar, run: Callable[[], object]) -> list[str]:
    with kernel_mode("compiled"):
        assert run()
        taken = seconds(run, 2)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return [work, f"{len(grammar.rules):,}", shown(taken), f"{peak / 1024:,.0f} MB"]


if __name__ == "__main__":
    print_versions("numba", "numpy")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        rows = [*pool.map(row, JOBS), pool.submit(readings_row).result()]
    print_table(["work", "rules", "time", "peak memory"], rows)
