import math
import random
import re
from itertools import product

import pytest

from patrec_syntax import Grammar
from patrec_syntax.budget import Budget
from patrec_syntax.lint import check
from patrec_syntax.lint.diagrams import EMPTY_STRING, Diagrams, Overlap
from patrec_syntax.lint.search import LONGEST, find_ambiguity
from patrec_syntax.strings.network import build_network

ITEMS = ['"a"', '"b"', '"a"', '"b"', "/[ab]/", "S", "A", "B", "A?", '"b"*', '("a" | B)']
ENUMERATED = 5


def ambiguity_in(text):
    return next((found for found in Grammar.from_text(text).check() if found.code == "ambiguous"), None)


def random_grammar(rng):
    def side():
        return " ".join(rng.choices(ITEMS, k=rng.choice([0, 1, 2, 2, 3, 3, 3])))

    return Grammar.from_text(
        "%primitives a b\n" + "\n".join(f"{name} -> {side()} | {side()}" for name in "SAB")
    )


def search(grammar, steps):
    network = build_network(
        grammar.rules, grammar.start, list(grammar.primitives), False, grammar.nonterminals
    )
    return find_ambiguity(network, Budget(steps))


def shortest_ambiguous_length(grammar):
    strings = (string for length in range(ENUMERATED + 1) for string in product("ab", repeat=length))
    return next((len(string) for string in strings if grammar.parse(list(string)).count() > 1), None)


@pytest.mark.parametrize("seed", range(120))
def test_the_search_agrees_with_parsing_every_short_string(seed):
    grammar = random_grammar(random.Random(seed))
    finding, expected = search(grammar, 3000), shortest_ambiguous_length(grammar)
    if expected is None:
        assert finding.cleared is None or finding.cleared >= ENUMERATED
    else:
        assert len(finding.pattern) == expected == finding.cleared + 1
    if finding.pattern is not None:
        symbols = re.search("`(.*)`|$", ambiguity_in(grammar.to_text()).message)[1] or ""
        assert grammar.parse(symbols).count() > 1
        assert len(symbols.split()) == len(finding.pattern)


@pytest.mark.parametrize("seed", range(20))
def test_a_diagram_is_the_same_however_its_strings_are_added(seed):
    rng, diagrams = random.Random(seed), Diagrams(Budget())

    def diagram_of(strings):
        united = None
        for string in strings:
            one = EMPTY_STRING
            for terminal in string:
                one = diagrams.concatenate(one, diagrams.terminal(terminal))
            united = one if united is None else diagrams.disjoint_union(united, one)
        return united

    strings = rng.sample(list(product(range(3), repeat=3)), 12)
    assert diagram_of(strings) == diagram_of(sorted(strings)) != diagram_of(strings[1:])
    with pytest.raises(Overlap) as overlap:
        diagrams.disjoint_union(diagram_of(strings[:7]), diagram_of(strings[6:]))
    assert overlap.value.pattern == tuple(1 << terminal for terminal in strings[6])


def test_both_trees_are_shown_side_by_side():
    assert str(ambiguity_in("E -> x | E + E")) == "\n".join(
        [
            "warning[ambiguous]: the grammar is ambiguous: `x + x + x` has 2 trees",
            " --> <text>:1:10",
            "1 | E -> x | E + E",
            "  |          ^^^^^",
            "  = help: compare",
            "      E             and   E",
            '      ├─ E "x"            ├─ E',
            '      ├─ "+"              │  ├─ E "x"',
            '      └─ E                │  ├─ "+"',
            '         ├─ E "x"         │  └─ E "x"',
            '         ├─ "+"           ├─ "+"',
            '         └─ E "x"         └─ E "x"',
        ]
    )


@pytest.mark.parametrize(
    ("text", "witness"),
    [
        ("S -> if S | if S else S | x", "`if if x else x` has 2"),
        ("S -> a A b\nA -> B | x\nB -> A", "`a x b` has infinitely many"),
        ("S -> S S | a | ε", "the empty string has infinitely many"),
        ('S -> "x" A*\nA -> "a"?', "`x` has infinitely many"),
        ("S -> A | B\nA -> ε\nB -> ε", "the empty string has 2"),
        ("S -> A | B\nA -> /[a-z\\u4e00-\\u9fff]{12}/\nB -> /x[^y]{10}q/", f"`x {'a ' * 10}q` has 2"),
        ("S -> A | B\nA -> /./\nB -> /[^a]/", "`0` has 2"),
        ("%check luhn\nS -> A | B\nA -> /1/\nB -> /[12]/", "`1` has 2"),
    ],
)
def test_the_witness_is_a_shortest_one(text, witness):
    assert witness in ambiguity_in(text).message


def test_the_caret_is_where_the_trees_part():
    assert ambiguity_in("S -> ( L )\nL -> x\nL -> L , L").place.line == 3


@pytest.mark.parametrize(
    "text",
    [
        'S -> "a"? "a"?',
        "S -> a | a",
        "S -> a\nA -> A | A A | a",
        "S -> a | A B\nA -> A | a\nB -> b B",
        "%closed\nS -> a b a b",
    ],
)
def test_a_finite_language_is_proved_unambiguous(text):
    report = check(Grammar.from_text(text))
    assert report.unambiguous_up_to is None
    assert "ambiguous" not in [found.code for found in report.diagnostics]


def test_the_search_stops_at_its_budget_and_says_how_far_it_got():
    palindromes = Grammar.from_text("S -> a S a | b S b | c S c | ε")
    short, long = search(palindromes, 100), search(palindromes, 10_000)
    assert short.pattern is long.pattern is None
    assert 0 < short.cleared < long.cleared < LONGEST


@pytest.mark.parametrize(
    "text",
    [
        'S -> "a"*',
        f'S -> "b" | A | B\nA -> "a"{{{LONGEST + 1}}}\nB -> "a"{{{LONGEST + 1}}}',
        "\n".join([*(f"A{n} -> A{n + 1} A{n + 1}" for n in range(80)), "A80 -> a"]),
    ],
)
def test_nothing_is_claimed_of_inputs_too_long_to_try(text):
    assert search(Grammar.from_text(text), math.inf).cleared == LONGEST
