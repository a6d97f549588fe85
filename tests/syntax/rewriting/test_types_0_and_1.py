import math
import random

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from benchmarks.textbook_grammars import ANBNCN, COPY, POWERS_OF_TWO
from patrec_syntax import Edits, Grammar, GrammarError, Lattice
from patrec_syntax.rewriting import parser
from tests.syntax import naive

SQUARE = """
    S -> a S B C D | a B C D
    C B -> B C
    D B -> B D
    D C -> C D
    a B -> a b
    b B -> b b
    b C -> b c
    c C -> c c
    c D -> c d
    d D -> d d"""


def random_rules(rng, may_shrink):
    def word(length):
        return "".join(rng.choices("abSAB", k=length))

    rules = [("S", word(rng.randint(2, 3))) for _ in range(2)] + [
        (left, word(1).lower().replace("s", "a")) for left in "SAB"
    ]
    for _ in range(rng.randint(2, 5)):
        left = "".join(rng.sample([rng.choice("SAB"), word(rng.choice([1, 1, 2]))], 2))
        rules.append((left, word(rng.randint(0 if may_shrink else len(left), len(left) + 1))))
    return rules


def grammar_of(rules):
    return Grammar.from_text("\n".join(f"{' '.join(left)} -> {' '.join(right)}" for left, right in rules))


def assert_derives(parse, rules):
    form = "S"
    for step in parse.steps:
        left, after = "".join(symbol.name for symbol in step.rule.left), "".join(step.form)
        rewritten = [
            form[: step.position] + right + form[step.position + len(left) :]
            for own, right in rules
            if own == left
        ]
        assert form.startswith(left, step.position)
        assert after in rewritten
        form = after
    assert form == "".join(parse.symbols)


@pytest.fixture(params=[5000, 1], ids=["from the front", "from both ends"])
def turn(request, monkeypatch):
    monkeypatch.setattr(parser, "_TURN", request.param)


@pytest.mark.parametrize("seed", range(60))
def test_type_1_membership_equals_enumeration(seed, turn):
    rules = random_rules(random.Random(seed), may_shrink=False)
    grammar, language = grammar_of(rules), naive.derivable(rules, 5)
    assert grammar.chomsky_type == 1
    for string in naive.strings(5):
        parse = grammar.parse(string)
        assert parse.verdict == ("accepted" if string in language else "rejected")
        if parse:
            assert_derives(parse, rules)


@pytest.mark.parametrize("seed", range(40))
def test_type_0_never_rejects_a_member_and_proves_what_it_accepts(seed, turn):
    rules = random_rules(random.Random(seed), may_shrink=True)
    grammar, language = grammar_of(rules), naive.derivable(rules, 6)
    for string in naive.strings(3):
        parse = grammar.parse(string, budget=1000)
        assert parse.verdict != "rejected" or string not in language
        if parse:
            assert_derives(parse, rules)


@pytest.mark.parametrize("seed", range(30))
def test_lattices_and_edits_equal_enumeration(seed):
    rng = random.Random(seed)
    rules = random_rules(rng, may_shrink=False)
    grammar, language = grammar_of(rules), naive.derivable(rules, 5)
    lattice, arcs = naive.random_lattice(rng, 4)
    spelled = naive.spelled(arcs)
    assert grammar.parse(lattice).logp == approx(
        max([-math.inf] + [own for string, own in spelled if string in language])
    )
    costs = (lambda _: math.inf), (lambda _: 1), (lambda *_: 2)
    best = max(own - naive.distance(seen, meant, *costs) for seen, own in spelled for meant in language)
    assert grammar.parse(lattice, Edits(math.inf, 1, 2)).logp == approx(best)


@pytest.mark.parametrize("text", ANBNCN.values(), ids=ANBNCN)
def test_anbncn(text):
    grammar = Grammar.from_text(text)
    assert {string for string in naive.strings(6, "abc") if string and grammar.parse(string)} == {
        "abc",
        "aabbcc",
    }
    assert grammar.parse("a" * 30 + "b" * 30 + "c" * 30)
    assert grammar.parse("a" * 30 + "b" * 31 + "c" * 29).verdict == "rejected"


@pytest.mark.parametrize("text", COPY.values(), ids=COPY)
def test_the_copy_language(text):
    grammar = Grammar.from_text(text)
    for string in [*naive.strings(6)[1:], "abbabaabbbab" * 2, "abbabaabbbab" + "abbabaabbbba"]:
        half = string[: len(string) // 2]
        assert grammar.parse(string).verdict == ("accepted" if string == 2 * half else "rejected")


@pytest.mark.parametrize("text", POWERS_OF_TWO.values(), ids=POWERS_OF_TWO)
def test_powers_of_two(text):
    grammar = Grammar.from_text(text)
    assert grammar.chomsky_type == 0
    assert [n for n in [*range(2, 20), 255, 256] if grammar.parse("a" * n)] == [2, 4, 8, 16, 256]
    assert grammar.parse("a" * 256, budget=10).verdict == "undecided"


def test_a_lattice_of_an_impossible_length_needs_no_search():
    lattice = Lattice.from_probs([[0.5, 0.5]] * 41, "ab")
    assert Grammar.from_text(COPY["no rule shrinks"]).parse(lattice, budget=0).verdict == "rejected"


def test_short_derivations_come_before_those_through_longer_forms():
    grammar = Grammar.from_text("""
        S -> "a"? ("b" | A "b") (S A)*
        A S -> "a" "a" B?
        B -> (A | "a" A) | "a" B "b"
        "b" A -> ε
        A "a" -> /[ab]/ "b" S""")
    assert grammar.parse("b", budget=5000)
    assert grammar.parse("ab", budget=5000)


def test_a_search_that_cannot_end_is_undecided():
    # Any number of X's may have been erased, so there is always a longer form to try.
    grammar = Grammar.from_text("S -> a S a | b S b | X S X | ε\nX X -> ε")
    assert grammar.parse("abba")
    assert grammar.parse("abab", budget=20_000).verdict == "undecided"


@pytest.mark.parametrize("closed", [False, True])
def test_a_noisy_lattice_of_chain_codes_is_a_square(closed):
    truth = np.roll(np.repeat(np.arange(4), 8), 5 * closed)
    rows = 0.6 * np.eye(4)[truth] + np.random.default_rng(0).dirichlet([0.3] * 4, len(truth))
    lattice = Lattice.from_probs(rows / 1.6, "abcd")
    assert lattice.symbols_of(lattice.best_path()) != ["abcd"[code] for code in truth]
    parse = Grammar.from_text("%closed" * closed + SQUARE).parse(lattice)
    assert "".join(parse.symbols) == "a" * 8 + "b" * 8 + "c" * 8 + "d" * 8
    assert parse.logp == approx(np.log(rows[np.arange(len(truth)), truth] / 1.6).sum())


def test_right_sides_may_be_regular_expressions():
    grammar = Grammar.from_text('S -> "x" A B\n"x" A -> "x" /[0-9]+/ A?\nA B -> B A\nB -> "y"')
    first, _, last = grammar.parse("x123y").steps
    assert (str(first), str(last)) == ("x A B", "x 1 2 3 y")
    assert not grammar.parse("xy")


def test_there_is_no_tree_above_type_2():
    parse = Grammar.from_text(SQUARE).parse("abcd")
    for ask in (lambda: parse.tree, parse.count, parse.total, lambda: parse.derivations(1)):
        with pytest.raises(GrammarError, match="type 1 has no parse trees"):
            ask()
    assert [reading.symbols for reading in parse.readings(3)] == [list("abcd")]
