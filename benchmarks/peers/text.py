"""Plain text beside Lark. Times include building the result, and exclude loading the grammar."""

import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import patrec
from benchmarks.peers.contest import Contest
from patrec_syntax import Grammar

ARITHMETIC = """
line: sum ("=" sum)*
sum: product (("+" | "-") product)*
product: factor (("×" | "÷" | "/") factor)*
factor: number | "(" sum ")" | "-" factor
number: DIGIT+ (("." | ",") DIGIT+)? | "." DIGIT+
DIGIT: /[0-9]/
"""
TEXTBOOK = 'e: e "+" t | t\nt: t "*" f | f\nf: "(" e ")" | "id"\n%ignore " "'


def contests(data: Path) -> Iterator[Contest]:
    from lark import Lark

    pairs, ambiguous = Grammar.from_text("S -> S S | a"), Lark('start: start start | "a"', lexer="basic")
    yield Contest(
        "`S -> S S | a`, 200 symbols, a tree",
        "lark, Earley",
        500,
        lambda: pairs.parse("a" * 200).tree,
        lambda: ambiguous.parse("a" * 200),
        lambda ours, theirs: len(list(ours.iter_subtrees())) == len(list(theirs.iter_subtrees())),
    )
    ours = patrec.grammar("arithmetic")
    theirs = Lark(ARITHMETIC, start="line", parser="lalr", keep_all_tokens=True)
    long, short = a_sum(100_000, 0), [a_sum(11, seed) for seed in range(2000)]
    yield trees("arithmetic, 100,000 symbols, the tree", ours, theirs.parse, [long])
    yield Contest(
        "the same, the verdict alone",
        "lark, LALR",
        15,
        lambda: ours.parse(long).verdict,
        lambda: theirs.parse(long),
        lambda verdict, _: verdict == "accepted",
    )
    yield trees("arithmetic, 11 symbols, the tree, in a loop", ours, theirs.parse, short)
    yield trees(
        "a textbook's expressions, 100,000 words, the tree",
        Grammar.from_text("e -> e + t | t\nt -> t * f | f\nf -> ( e ) | id"),
        Lark(TEXTBOOK, start="e", parser="lalr", keep_all_tokens=True).parse,
        ["id" + " + ( id + id ) * id" * 12_500],
    )


def trees(work: str, grammar: Grammar, peer: Callable[[str], Any], texts: list[str]) -> Contest:
    def last_of_all(parse: Callable[[str], Any]) -> Any:
        for text in texts:
            tree = parse(text)
        return tree

    return Contest(
        work,
        "lark, LALR",
        2,
        lambda: last_of_all(lambda text: grammar.parse(text).tree),
        lambda: last_of_all(peer),
        lambda ours, theirs: outline(ours) == outline(theirs),
        items=len(texts),
    )


def outline(tree: Any) -> list[tuple[str, list[str]]]:
    """The tree without the types of its tokens."""
    return [
        (str(node.data), [str(getattr(child, "data", child)) for child in node.children])
        for node in tree.iter_subtrees_topdown()
    ]


def a_sum(length: int, seed: int) -> str:
    return "+".join(random.Random(seed).choices(["12×34", "(5-6)", "7.5÷8"], k=length // 6 + 1))
