import random
from unicodedata import normalize

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from patrec_syntax import Edits, Grammar, Lattice, Primitive, Rule
from tests.syntax import naive


@pytest.mark.parametrize("seed", range(30))
def test_best_path_and_pruning_equal_enumeration(kernels, seed):
    lattice, arcs = naive.random_lattice(random.Random(seed), 5)
    scores = [score for _, score in naive.spelled(arcs)]
    assert lattice.logps[lattice.best_path()].sum() == approx(max(scores))
    close = {
        arc
        for path, score in zip(naive.paths(arcs), scores, strict=True)
        if score > max(scores) - 1
        for arc in path
    }
    assert sorted(lattice.pruned(1).logps) == approx(sorted(arc[3] for arc in close))


def test_nodes_are_any_numbers_and_leaves_keep_them():
    lattice = Lattice.from_arcs([(10, 25, "a", -1), (25, 40, " ", -2), (40, 90, "b", -3), (10, 90, "c", 0)])
    parse = Grammar.from_text("S -> a b").parse(lattice)
    assert parse.logp == -6
    assert [(leaf.start_pos, leaf.end_pos) for leaf in parse.tree.children] == [(10, 25), (40, 90)]


def test_a_zero_gives_no_arc_and_integer_classes_become_text():
    grammar = Grammar.from_text("S -> 10 2 | ε")
    assert grammar.parse(Lattice.from_probs([[0.5, 0.5], [1, 0]], np.array([2, 10]))).symbols == ["10", "2"]
    assert not grammar.parse(Lattice.from_probs([[0.5, 0.5], [0, 0]], [2, 10]))
    assert grammar.parse(Lattice.from_probs([], "ab"))
    assert grammar.parse(Lattice.from_arcs([]))


@pytest.mark.parametrize("written", ["NFC", "NFD"])
@pytest.mark.parametrize("typed", ["NFC", "NFD"])
def test_composed_and_decomposed_letters_are_the_same(written, typed):
    grammar = Grammar.from_text(normalize(written, 'S -> "café" "한글" "ệ"'))
    words = normalize(typed, "café 한글 ệ").split()
    text = f" {words[0]}{words[1]} {words[2]}"
    assert [text[leaf.start : leaf.end] for leaf in grammar.parse(text).leaves] == words
    for x in (text, words, Lattice.from_probs(np.eye(3), words)):
        assert grammar.parse(x).symbols == list(grammar.primitives)
        assert grammar.parse(x, edits=True).logp == 0
    assert grammar.parse(text + "?").failure.position == len(text)


def test_a_very_long_primitive():
    assert not Grammar([Rule("S", [Primitive("a" * 200_000), Primitive("b")])]).parse("a")


@pytest.mark.parametrize(
    ("text", "x", "count"),
    [
        ('S -> "sin" "(" /[0-9]+/ ")"', "sin( 12 )", 1),
        ('S -> "sin" "(" /[0-9]+/ ")"', "sin(12)", 1),
        ('S -> "sin" "(" /[0-9]+/ ")"', "s in(12)", 0),
        ('S -> ("a" | "aa")+', "aaa", 3),
        ('S -> ("a" | "aa")+', "aa", 1),
        ('S -> ("a" | "aa")+', "aa\taaa\n", 3),
        ('S -> ("a" | "aa")+', ["aaa"], 0),
        ('S -> "a" " " "b"', "a b", 1),
        ('S -> "a" " " "b"', "ab", 0),
        ('S -> "a" " " "b"', "a  b", 0),
        ('S -> "to" "New York"', "to New York", 1),
        ('%words\nS -> "a" "b"', "ab", 0),
        ('%words\nS -> "a" "b"', " a  b", 1),
    ],
)
def test_text_is_cut_in_every_way(text, x, count):
    assert Grammar.from_text(text).parse(x).count() == count


@pytest.mark.parametrize(
    ("text", "x", "edits"),
    [
        ("S -> the dog barks", "the dgo barks", ['substitute "dog" for "dgo" at 4']),
        ('S -> "sin" "(" /[0-9]/ ")"', "sni(1)", ['substitute "sin" for "sni" at 0']),
        (
            'S -> "go" "A1" "stop"',
            "go C3 stop 2027",
            ['substitute "A1" for "C3" at 3', 'delete "2027" at 11'],
        ),
        ("S -> a b", "axyb", ['delete "x" at 1', 'delete "y" at 2']),
    ],
)
def test_what_no_primitive_matches_can_be_repaired(text, x, edits):
    assert list(map(str, Grammar.from_text(text).parse(x, edits=True).edits)) == edits


def test_substitution_costs_go_by_pair_then_by_symbol_seen_then_by_default():
    edits = Edits(substitute={"x": {"a": 0.5}, "y": 2, ("y", "b"): 3, None: 4})
    assert edits.substitutions("xyb", {"a": 0, "b": 1}).tolist() == [[0.5, 4], [2, 3], [4, 0]]
