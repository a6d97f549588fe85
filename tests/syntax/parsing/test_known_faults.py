"""Faults that users of other parsers have reported, each with the right answer."""

import math
import os
import pickle
import subprocess
import sys

import lark
import pytest
from pytest import approx  # noqa: PT013

from patrec_base import InputError
from patrec_syntax import Edit, Edits, Grammar, GrammarError, Lattice
from patrec_syntax.strings.earley.chart import fill
from patrec_syntax.strings.earley.records import (
    NODES,
)

CASES = {
    "a list repeats an empty item": (
        'S -> "k" L\nL -> L I [0.4] | ε [0.6]\nI -> ε [0.5] | "x" [0.5]', "k x", math.inf, 0.12, 0.1875),
    "a ring of unit rules": (
        'S -> P [0.5] | "y" [0.5]\nP -> Q\nQ -> S [0.6] | "x" [0.4]', "x", math.inf, 0.2, 2 / 7),
    "optional parts by empty rules": ('S -> O O "v" O\nO -> "d" | ε', "d v", 2, 1, 2),
    "a right-recursive list": ('S -> "x" "," S | "x"', "x , " * 3000 + "x", 1, 1, 1),
    "a deep tree": ('S -> "[" S "]" | "o"', "[ " * 3000 + "o" + " ]" * 3000, 1, 1, 1),
    "a tie": ('S -> S "and" S [0.25] | "w" [0.75]', "w and w and w", 2, 27 / 1024, 27 / 512),
    "weights above 1": ('S -> "h" S [2.0] | "h" "h" [3.0] | "h"', "h h h", 2, 6, 10),
    "an empty rule with a weight": ('S -> A "c" A\nA -> "c" [0.3] | ε [0.7]', "c c", 2, 0.21, 0.42),
    "the empty string": ('S -> "<" S ">" [0.2] | ε [0.8]', "", 1, 0.8, 0.8),
    "a start that is not first": ('%start S\nW -> "u" | "v"\nS -> W | S "&" W', "u & v", 1, 1, 1),
    "other scripts": ('S -> Größe "=" "λ"\nGröße -> "长" | "ширина"', "长 = λ", 1, 1, 1),
    "24 optional items": ("S ->" + " O" * 24 + '\nO -> "f" | ε', "f f f", 2024, 1, 2024),
    "the same tree twice is one": ('S -> "a"? "a"? [0.5] | "a" [0.25]', "a", 1, 0.5, 0.5),
}  # fmt: skip


@pytest.mark.parametrize(("text", "words", "count", "best", "total"), CASES.values(), ids=CASES)
def test_accepted(kernels, text, words, count, best, total):
    parse = Grammar.from_text(text).parse(words.split())
    assert (parse.verdict, parse.count()) == ("accepted", count)
    assert (parse.logp, parse.total()) == approx((math.log(best), math.log(total)))
    assert list(parse.tree.scan_values(bool)) == words.split()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("cat dog v", 'at 1: unexpected "dog"; expected "v"'),
        ("cat v emu", 'at 2: unexpected "emu"; expected "cat" or "dog"'),
        ("cat v", 'at 2: the input ends too early; expected "cat" or "dog"'),
        ("cat v dog v", 'at 3: unexpected "v"; expected the end'),
    ],
)
def test_a_rejection_says_where_and_what_could_have_come(words, message):
    parse = Grammar.from_text('S -> N "v" N\nN -> "cat" | "dog"').parse(words.split())
    assert (parse.verdict, parse.count(), parse.total(), parse.logp) == ("rejected", 0, -math.inf, -math.inf)
    assert (parse.tree, parse.symbols, parse.derivations(2)) == (None, [], [])
    assert str(parse.failure) == message


def test_a_probability_too_small_for_a_float():
    parse = Grammar.from_text('S -> S "e" [0.01] | S "f" [0.98] | "e" [0.01]').parse("e" * 200)
    assert parse.logp == approx(-400 * math.log(10)) == parse.total()


def test_ties_break_the_same_way_under_every_hash_seed():
    script = """if True:
        from patrec_syntax import Grammar
        grammar = Grammar.from_text('S -> S O S | /[w-z]/ \\n O -> "and" | "or" | ε')
        parse = grammar.parse("w and ? x or", edits=True)
        print(parse.tree, parse.readings(9), parse.derivations(9)[-1].tree, grammar.sample(3))"""
    runs = [os.environ | {"PYTHONHASHSEED": seed, "PATREC_KERNELS": "python"} for seed in "123"]
    assert len({subprocess.check_output([sys.executable, "-c", script], env=env) for env in runs}) == 1


@pytest.mark.parametrize("text", ["S -> a S | a", "S -> S a | a", "S -> a S b | a"])
def test_trees_100_000_deep(text):
    parse = Grammar.from_text(text).parse("a" * 100_000 + "b" * 99_999 * ("b" in text))
    assert len(parse.steps) == sum(1 for _ in parse.tree.iter_subtrees()) == 100_000
    assert pickle.loads(pickle.dumps(parse)).tree == parse.tree


@pytest.mark.parametrize(
    ("text", "edits"),
    [
        ("S -> a S | a", None),
        ("S -> L a a a\nL -> a L | a", None),
        ("S -> A\nA -> X B | X\nB -> X A\nX -> a", None),
        ("S -> a S | B\nB -> a B | a", True),
        ("S -> S a | B\nB -> B a | a", True),
    ],
)
def test_the_chart_grows_linearly(text, edits):
    parser = Grammar.from_text(text).parser

    def nodes(length):
        arcs = parser.prepare("a" * length, edits and Edits())
        return fill(parser.tables(arcs.edits), parser.kernel_input(arcs)).nodes.counts[NODES]

    assert nodes(401) < 2.1 * nodes(201)


def test_small_inputs_never_load_numba():
    script = (
        "import sys, patrec; p = patrec.grammar('arithmetic').parse('12×(3+', edits=True);"
        "p.tree, p.readings(3), patrec.grammar('anbncn').parse('aabbcc'); print('numba' in sys.modules)"
    )
    environment = os.environ | {"PATREC_KERNELS": "auto"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment).strip() == b"False"


def test_lark_transformers_work_on_the_tree():
    class Sum(lark.Transformer):
        def total(self, children):
            return sum(children[::2])

        def number(self, digits):
            return int("".join(digits))

    tree = Grammar.from_text('total -> number ("+" number)*\nnumber -> /[0-9]+/').parse("12 +\n 30").tree
    assert Sum().transform(tree) == 42
    three = tree.children[2].children[0]
    assert (three, three.start_pos, three.end_pos, three.line, three.column) == ("3", 6, 7, 2, 2)


def test_repairs_are_listed_with_their_places():
    grammar = Grammar.from_text('%edits substitute "O" "0" 0.25 insert 2\nS -> "(" /[0-9]/{3} ")"')
    parse = grammar.parse("x(1 O3", edits=True)
    assert (parse.symbols, parse.logp) == (list("(103)"), -3.25)
    assert parse.edits == [
        Edit("delete", 0, "x", None, 1),
        Edit("substitute", 4, "O", "0", 0.25),
        Edit("insert", 6, None, ")", 2),
    ]
    assert not grammar.parse("(1O3)")


@pytest.mark.parametrize(
    "text", ["S -> S [2] | a", "S -> S A | a\nA -> ε [1.5]", 'S -> "a" A*\nA -> ε [3]', "S -> S S [2] | ε"]
)
def test_a_cycle_that_gains_is_refused_on_loading(text):
    with pytest.raises(GrammarError, match="weighs more than 1"):
        Grammar.from_text(text)


def test_a_cycle_of_insertions_that_gains_is_refused_on_parsing():
    grammar = Grammar.from_text("S -> a S [3] | b")
    assert grammar.parse("b", edits=Edits(insert=2)).logp == 0
    with pytest.raises(GrammarError, match="gains more than it costs"):
        grammar.parse("b", edits=Edits(insert=1))


@pytest.mark.parametrize("x", [None, 7, b"a", {"a": 1}, Lattice.from_probs([[1]], "a").spans])
def test_what_is_no_string_is_refused(x):
    with pytest.raises(InputError, match="cannot parse"):
        Grammar.from_text("S -> a").parse(x)
