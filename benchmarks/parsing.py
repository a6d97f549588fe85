"""Context-free and regular parsing beside Lark, with compiled kernels.

    python benchmarks/parsing.py

Times include building the result and exclude loading the grammar.
"""

import random
from collections.abc import Iterator

import lark
import numpy as np
from timing import print_table, print_versions, seconds, shown

import patrec
from patrec_base import kernel_mode
from patrec_syntax import Grammar, Lattice

LARK_ARITHMETIC = """
line: sum ("=" sum)*
sum: product (("+" | "-") product)*
product: factor (("×" | "÷" | "/") factor)*
factor: number | "(" sum ")" | "-" factor
number: DIGIT+ (("." | ",") DIGIT+)? | "." DIGIT+
DIGIT: /[0-9]/
"""


def a_sum(length: int) -> str:
    rng, terms = random.Random(0), []
    while len(terms) * 6 < length:
        terms.append(rng.choice(["12×34", "(5-6)", "7.5÷8"]))
    return "+".join(terms)


def beside_lark() -> Iterator[list[str]]:
    arithmetic, pairs = patrec.grammar("arithmetic"), Grammar.from_text("S -> S S | a")
    lalr = lark.Lark(LARK_ARITHMETIC, start="line", parser="lalr", keep_all_tokens=True)
    earley = lark.Lark(LARK_ARITHMETIC, start="line", lexer="basic", keep_all_tokens=True)
    ambiguous = lark.Lark('start: start start | "a"', lexer="basic")
    assert arithmetic.parse(a_sum(600)).tree.pretty() == lalr.parse(a_sum(600)).pretty()
    for work, grammar, text, peer, name in [
        ("`S -> S S \\| a`, 200 symbols", pairs, "a" * 200, ambiguous, "Earley"),
        ("arithmetic, 10,000 symbols", arithmetic, a_sum(10_000), earley, "Earley"),
        ("arithmetic, 100,000 symbols", arithmetic, a_sum(100_000), lalr, "LALR"),
        ("arithmetic, 11 symbols", arithmetic, a_sum(11), lalr, "LALR"),
    ]:
        rounds = 1000 if len(text) < 100 else 5
        verdict = seconds(lambda grammar=grammar, text=text: grammar.parse(text), rounds)
        tree = seconds(lambda grammar=grammar, text=text: grammar.parse(text).tree, rounds)
        theirs = seconds(lambda peer=peer, text=text: peer.parse(text), 1 if name == "Earley" else rounds)
        yield [work, shown(verdict), shown(tree), f"{name}, {shown(theirs)}", f"{theirs / tree:.3g}×"]


def alone() -> Iterator[list[str]]:
    arithmetic, regular = patrec.grammar("arithmetic"), Grammar.from_regex(r"\d+([-+×÷]\d+)*")
    alphabet, rng = list(arithmetic.primitives), np.random.default_rng(0)
    dense = {length: rng.dirichlet(np.ones(len(alphabet)), length) for length in (31, 101, 1000)}
    noise, mistyped = "".join(rng.choice(alphabet, 1000)), a_sum(500) + "+×" + a_sum(500)
    for work, run in {
        "dense lattice under arithmetic, 31 positions": lambda: arithmetic.parse(
            Lattice.from_probs(dense[31], alphabet)
        ),
        "the same, 101 positions": lambda: arithmetic.parse(Lattice.from_probs(dense[101], alphabet)),
        "dense lattice under a regex, 1,000 positions": lambda: regular.parse(
            Lattice.from_probs(dense[1000], alphabet)
        ),
        "repair of 1,000 random symbols under a regex": lambda: regular.parse(noise, edits=True),
        "repair of one error in 1,000 symbols of arithmetic": lambda: arithmetic.parse(mistyped, edits=True),
        "repair of 200 random symbols under arithmetic": lambda: arithmetic.parse(noise[:200], edits=True),
        "a million symbols under a regex": lambda: regular.parse("12+" * 333_333 + "1"),
    }.items():
        yield [work, shown(seconds(lambda run=run: run().symbols))]


if __name__ == "__main__":
    print_versions("lark", "numba", "numpy")
    with kernel_mode("compiled"):
        print_table(["work", "verdict", "tree", "Lark's tree", "speed-up"], beside_lark())
        print()
        print_table(["work", "best reading"], alone())
