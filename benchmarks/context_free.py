"""Learning context-free languages from 200 positive strings, drawn in three ways.

    python -m benchmarks.context_free [--method chunk-merge] [LANGUAGE]...

A grammar is exact if it agrees with the true one on longer members, on strings one edit away from members,
and on strings that it generates itself. Times are processor time.
"""

import argparse
import time
from functools import cache
from random import Random

from benchmarks.timing import print_table, print_versions
from patrec_syntax import Grammar, Primitive, infer

DIGIT = "D -> " + " | ".join("0123456789")
LANGUAGES = {
    "anbn": "S -> a S b | a b",
    "anb2n": "S -> a S b b | a b b",
    "brackets": "S -> P S | P \n P -> ( S ) | ( )",
    "three-brackets": "S -> P S | P \n P -> ( S ) | ( ) | [ S ] | [ ] | { S } | { }",
    "sums": f"S -> S + T | T \n T -> T * F | F \n F -> ( S ) [0.25] | D [0.75] \n {DIGIT}",
    "numbers": "S -> S O F | F [2] \n O -> + | - | * | / \n F -> ( S ) | N [2] \n N -> D N | D [2] \n"
    + DIGIT,
    "palindromes": "S -> a S a | b S b | a a | b b",
    "lists": "S -> [ ] | [ I ] [2] \n I -> V | V , I \n V -> S | x | y",
    "english": """
        S -> NP VP
        NP -> Det Nom [2] | Name | Det Nom Prep NP
        Nom -> Noun [2] | Adj Nom
        VP -> Verb NP [2] | Rests | Says that S
        Det -> the | a
        Noun -> dog | cat | man | park
        Adj -> big | old
        Name -> john | mary
        Prep -> in | near
        Verb -> saw | likes
        Rests -> runs | sleeps
        Says -> thinks | says
    """,
}
SAMPLES = 200


class ByLength:
    """Draws a length, and then one of the derivations of that length, all equally likely."""

    def __init__(self, grammar: Grammar, random: Random) -> None:
        self.grammar, self.random = grammar, random
        self.ways = cache(self._ways)

    def draw(self, shortest: int, longest: int) -> list[str]:
        start = self.grammar.rules[0].left
        lengths = [length for length in range(shortest, longest + 1) if self.ways(start, length)]
        return self._drawn(start, self.random.choice(lengths))

    def _options(self, symbols: tuple, length: int) -> list[list[tuple[tuple, int]]]:
        """The first steps of a derivation, each as the parts that it leaves with their lengths."""
        if len(symbols) > 1:
            return [[(symbols[:1], cut), (symbols[1:], length - cut)] for cut in range(1, length)]
        return [[(rule.right, length)] for rule in self.grammar.rules if rule.left == symbols]

    def _product(self, parts: list[tuple[tuple, int]]) -> int:
        return self.ways(*parts[0]) * (self.ways(*parts[1]) if len(parts) > 1 else 1)

    def _ways(self, symbols: tuple, length: int) -> int:
        if len(symbols) == 1 and isinstance(symbols[0], Primitive):
            return int(length == 1)
        return sum(map(self._product, self._options(symbols, length)))

    def _drawn(self, symbols: tuple, length: int) -> list[str]:
        if length == 1 and isinstance(symbols[0], Primitive):
            return [symbols[0].name]
        options = self._options(symbols, length)
        (parts,) = self.random.choices(options, [float(self._product(option)) for option in options])
        return [name for part in parts for name in self._drawn(*part)]


def samples(truth: Grammar, seed: int) -> dict[str, list]:
    by_length = ByLength(truth, Random(seed))
    many = truth.sample(10 * SAMPLES, seed, max_length=30)
    return {
        "by weight": many[:SAMPLES],
        "without repeats": list(dict.fromkeys(map(tuple, many)))[:SAMPLES],
        "by length": [by_length.draw(1, 20) for _ in range(SAMPLES)],
    }


def errors(learned: Grammar, truth: Grammar) -> int:
    random, alphabet = Random(0), list(truth.primitives)
    by_length = ByLength(truth, random)
    members = [by_length.draw(31, 60) for _ in range(30)]
    strings = members + learned.sample(50, max_length=60)
    for member in members + truth.sample(60, max_length=20):
        place, symbol = random.randrange(len(member)), random.choice(alphabet)
        before, after = member[:place], member[place:]
        strings += [before + after[1:], [*before, symbol, *after], [*before, symbol, *after[1:]]]
    return sum(bool(learned.parse(string)) != bool(truth.parse(string)) for string in strings)


def row(name: str, method: str, seed: int) -> list[str]:
    truth, cells = Grammar.from_text(LANGUAGES[name]), [name]
    for strings in samples(truth, seed).values():
        started = time.process_time()
        learned = infer(strings, method=method)
        took, wrong = time.process_time() - started, errors(learned, truth)
        cells.append(f"{f'{wrong} wrong' if wrong else 'exact'}, {took:.1f} s")
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("languages", nargs="*", default=list(LANGUAGES))
    parser.add_argument("--method", default="auto")
    parser.add_argument("--seed", type=int, default=100)
    options = parser.parse_args()
    print_versions("numba")
    rows = (row(name, options.method, options.seed) for name in options.languages)
    print_table(["language", "by weight", "without repeats", "by length"], rows)


if __name__ == "__main__":
    main()
