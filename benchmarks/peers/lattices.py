"""Lattices and repairs beside pynini, whose transducers and pushdown transducers do the same jobs.

The peer's machines are built, composed and sorted before the clock starts. Lattices are seeded noise,
the hardest case: no path stands out, and the best one is far from grammatical.
"""

import math
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.peers.contest import Contest
from patrec_syntax import Edits, Grammar, Lattice

ALPHABET = "0123456789+-*/()"
LABEL = {symbol: label for label, symbol in enumerate(ALPHABET, 1)}
DIGITS, OPERATORS = ALPHABET[:10], ALPHABET[10:14]
REGULAR = r"[0-9]+([-+*/][0-9]+)*"
ARITHMETIC = """
sum -> sum "+" product | sum "-" product | product
product -> product "*" factor | product "/" factor | factor
factor -> /[0-9]+/ | "(" sum ")"
"""
LATTICES_A_ROW = 10


def contests(data: Path) -> Iterator[Contest]:
    import pynini

    def machine(arcs, final):
        """From (source, input, output, cost, target)."""
        fst = pynini.Fst()
        fst.add_states(1 + max(arc[4] for arc in arcs))
        fst.set_start(0)
        fst.set_final(final)
        for source, *rest in arcs:
            fst.add_arc(source, pynini.Arc(*rest))
        return fst

    def chain(matrix):
        fst, arc = pynini.Fst(), pynini.Arc
        fst.add_states(len(matrix) + 1)
        fst.set_start(0)
        fst.set_final(len(matrix))
        for row, costs in enumerate((-np.log(matrix)).tolist()):
            for label, cost in enumerate(costs, 1):
                fst.add_arc(row, arc(label, label, cost, row + 1))
        return fst

    def reads(symbols, source, target):
        return [(source, LABEL[symbol], LABEL[symbol], 0, target) for symbol in symbols]

    def result(path):
        paths = path.paths()
        return "".join(ALPHABET[label - 1] for label in paths.olabels() if label), -float(paths.weight())

    flat = reads(DIGITS, 0, 1) + reads(DIGITS, 1, 1) + reads(OPERATORS, 1, 0)
    regular, acceptor = Grammar.from_regex(REGULAR), machine(flat, 1).arcsort("ilabel")
    matrix = noise(1000, 0)
    yield Contest(
        "dense lattice under a regular grammar, 1,000 positions × 16, from the matrix",
        "pynini",
        20,
        lambda: ours(regular, Lattice.from_probs(matrix, ALPHABET)),
        lambda: result(pynini.shortestpath(pynini.compose(chain(matrix), acceptor))),
        same_score,
    )

    labels = range(len(ALPHABET) + 1)
    editor = machine([(0, seen, meant, int(seen != meant), 0) for seen in labels for meant in labels][1:], 0)
    repairer, text = pynini.compose(editor, acceptor).arcsort("ilabel"), damaged(1000)
    coded = "".join(chr(LABEL[symbol]) for symbol in text)
    yield Contest(
        "cheapest repair under a regular grammar, 1,000 symbols",
        "pynini",
        4,
        lambda: ours(regular, text, Edits()),
        lambda: result(pynini.shortestpath(pynini.compose(pynini.accep(coded), repairer))),
        same_score,
    )

    # The smallest pushdown transducer, written by hand. Expanding it is pynini's quickest way to the best
    # path: `pdt_replace` gives a larger one, and `pdt_shortestpath` aborts on either.
    push, pop, parentheses = 101, 102, pynini.PdtParentheses()
    parentheses.add_pair(push, pop)
    opening = [*reads("(", 0, 3), (3, push, push, 0, 0)]
    closing = [*reads(")", 1, 4), *reads(")", 2, 4), (4, pop, pop, 0, 2), *reads(OPERATORS, 2, 0)]
    pushdown = machine(flat + opening + closing, 1).set_final(2).arcsort("ilabel")
    arithmetic = Grammar.from_text(ARITHMETIC)

    def nested(lattice):
        composed = pynini.pdt_compose(lattice, pushdown, parentheses, left_pdt=False)
        return result(pynini.shortestpath(pynini.pdt_expand(composed, parentheses)))

    for positions, target in ((31, 4), (101, 2)):
        matrices = [noise(positions, seed) for seed in range(LATTICES_A_ROW)]
        lattices = [Lattice.from_probs(matrix, ALPHABET) for matrix in matrices]
        chains = [chain(matrix).arcsort("olabel") for matrix in matrices]
        yield Contest(
            f"{LATTICES_A_ROW} dense lattices under arithmetic, {positions} positions × 16",
            "pynini, pushdown",
            target,
            lambda lattices=lattices: [ours(arithmetic, lattice) for lattice in lattices],
            lambda chains=chains: [nested(lattice) for lattice in chains],
            lambda first, second: all(map(same_score, first, second)),
        )


def ours(grammar: Grammar, x: str | Lattice, edits: Edits | None = None) -> tuple[str, float]:
    parse = grammar.parse(x, edits)
    return parse.text, parse.logp


def same_score(first: tuple[str, float], second: tuple[str, float]) -> bool:
    """Readings may tie, and pynini adds in single precision."""
    return math.isclose(first[1], second[1], rel_tol=1e-5)


def noise(positions: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).dirichlet(np.ones(len(ALPHABET)), positions)


def damaged(length: int) -> str:
    """A sum without brackets, in which one symbol in twenty is replaced at random."""
    rng = random.Random(0)
    clean = [rng.choice(OPERATORS if at % 3 == 1 else DIGITS) for at in range(length)]
    return "".join(rng.choice(ALPHABET) if rng.random() < 0.05 else symbol for symbol in clean)
