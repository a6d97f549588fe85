"""Lattices and repairs under `.lark` files, against enumeration with Lark and Python's `re` as oracles."""

import itertools
import json
import math
import random
from functools import cache
from pathlib import Path

import lark
import numpy as np
import pytest

from patrec_syntax import Edits, Grammar, GrammarError, Lattice, OutOfBudget

JSON = Path(__file__).with_name("json.lark")
LETTERS = "ab "
TEXTS = ["".join(letters) for size in range(5) for letters in itertools.product(LETTERS, repeat=size)]
REGEXES = [
    *[
        "a",
        "b",
        "ab",
        "a+",
        "[ab]+",
        "a|ab",
        "ab|a",
        "a(ba)?",
        "a.*?b",
        "a+?",
        "b[^b]*",
        "(?i:A)b?",
        r"\w{1,2}",
    ],
    *[
        "a(?!b)",
        "a(?=b).",
        "(?<!a)b",
        ".(?<!a)b*",
        r"a\b",
        r"(.)\1",
        "a++",
        "(?>a|ab)b",
        "(a|)+b",
        "a$",
        "(?!ab).+",
    ],
]
RULES = ["A B", "(A | B)+", "A start B | B", "A? x\nx: B x |", "x x\nx: A | B |", "A B* A"]
IGNORED = ["", '%ignore " "', "%ignore / +/", "%ignore / a*/\n%ignore / b/", "%ignore B"]


def random_file(seed):
    rng = random.Random(seed)
    first, second = rng.sample(REGEXES[:13] if seed % 2 else REGEXES, 2)
    return f"start: {rng.choice(RULES)}\nA: /{first}/\nB: /{second}/\n{rng.choice(IGNORED)}"


def oracle(text):
    parser = lark.Lark(text)

    @cache
    def accepts(sample):
        try:
            parser.parse(sample)
        except lark.UnexpectedInput:
            return False
        except RuntimeError as fault:  # Lark accepts some ambiguous texts twice, and then gives up.
            return "multiple start symbol items" in str(fault)
        return True

    return accepts


def neighbours(text):
    """Every text within one edit."""
    cuts = [(text[:at], text[at + gone :]) for at in range(len(text) + 1) for gone in (0, 1)]
    return {before + letter + after for before, after in cuts for letter in ["", *LETTERS, "c", "A", "-"]}


@pytest.mark.parametrize("seed", range(30))
def test_every_way_in_agrees_with_lark(load, seed):
    grammar, accepts = load(random_file(seed)), oracle(random_file(seed))
    counts = {text: grammar.parse(text).count() for text in TEXTS}
    assert {text for text in TEXTS if counts[text]} == set(filter(accepts, TEXTS))

    # Whitespace that no rule names is skipped in a lattice.
    letters = LETTERS if " " in grammar.primitives else "ab"
    matrix = np.random.default_rng(seed).random((4, len(letters)))
    chances = {
        text: math.prod(row[letters.index(letter)] for row, letter in zip(matrix, text, strict=True))
        for text in map("".join, itertools.product(letters, repeat=4))
        if counts[text]
    }
    parse = grammar.parse(Lattice.from_probs(matrix, letters))
    assert ["".join(one.symbols) for one in parse.readings(99)] == sorted(chances, key=chances.get)[::-1]
    assert parse.count() == sum(map(counts.get, chances))
    assert math.exp(parse.total()) == pytest.approx(sum(counts[text] * chances[text] for text in chances))

    for text in TEXTS[seed % 10 : 40 : 10]:
        repair = grammar.parse(text, edits=True, budget=50_000)
        cost = 0 if accepts(text) else 1 if any(map(accepts, neighbours(text))) else 2
        assert min(-repair.logp, 2) == cost
        assert not repair or accepts("".join(repair.symbols))

    assert Grammar.from_text(grammar.to_text()) == grammar


def test_json_is_repaired_at_the_least_cost():
    text = json.dumps({"name": "café ☕", "rows": [[1, 2.5, None, True, {"a": []}]] * 3}, ensure_ascii=False)
    broken = text.replace("null", "nul", 1)[:-1]
    parse = Grammar.load(JSON).parse(broken, edits=True)
    assert ("".join(parse.symbols), parse.logp) == (text, -2)
    assert parse.tree == lark.Lark(JSON.read_text()).parse(text)
    assert [edit.kind for edit in parse.edits] == ["insert", "insert"]
    true = next(parse.tree.scan_values(lambda token: token == "true"))
    assert (broken[true.start_pos : true.end_pos], true.column) == ("true", broken.index("true") + 1)


def test_names_that_touch_are_one_name(load):
    grammar = load('start: (NAME NAME ";")+\n%import common.CNAME -> NAME\n%ignore " "')
    parse = grammar.parse("alpha; beta; int x; gamma;", edits=Edits(delete=9, substitute=9), budget=0)
    assert [(edit.kind, edit.meant) for edit in parse.edits] == [("insert", " ")] * 3


def test_whitespace_that_is_not_ignored_is_an_error(load):
    grammar = load('start: "a" "b"')
    assert not grammar.parse("a b")
    assert list(map(str, grammar.parse("a b", edits=True).edits)) == ['delete " " at 1']


def test_repairs_reach_beyond_ascii(load):
    grammar = load(r"start: /[\u4e00-\u9fff]/ /[^\x00-\x7f\W]/")
    assert grammar.parse("中", edits=True).logp == -1
    assert grammar.parse("xé", edits=Edits(substitute={("x", "文"): 0.25})).symbols == ["文", "é"]
    assert "中" in grammar.primitives


def test_a_dense_lattice_is_counted_without_listing_it():
    parse = Grammar.load(JSON).parse(Lattice.from_probs(np.ones((30, 10)), "0123456789"), budget=0)
    assert parse.count() == 10**30
    assert parse.posteriors()[0, 1, "7"] == pytest.approx(0.1)


def test_a_count_that_cannot_be_exact_is_refused(load):
    grammar = load(r"start: /(\d)\d*\1/")
    parse = grammar.parse(Lattice.from_probs(np.ones((30, 2)), "01"), budget=50_000)
    assert parse.symbols[0] == parse.symbols[-1]
    with pytest.raises(OutOfBudget):
        parse.count()
    with pytest.raises(GrammarError, match="cannot express"):
        grammar.to_nltk()
    assert grammar.to_text().startswith("# These rules may also derive")


@pytest.mark.parametrize("regex", ["[ab]*a[ab]{12}", "(a{200}){200}|a[ab]+"])
def test_a_regex_too_large_for_an_automaton_still_decides(load, regex):
    lattice = Lattice.from_probs([[0.4, 0.6]] + [[0.01, 0.99]] * 12, "ab")
    assert "".join(load(f"start: /{regex}/").parse(lattice).symbols) == "a" + "b" * 12


def test_longer_symbols_are_spelled_out():
    arcs = [
        (0, 1, "[", 0),
        (1, 2, "true", -2),
        (1, 2, "nil", -1),
        (1, 3, "12", -3),
        (2, 3, None, 0),
        (3, 4, "]", 0),
    ]
    grammar = Grammar.load(JSON)
    parse = grammar.parse(Lattice.from_arcs(arcs))
    assert [("".join(one.symbols), one.logp) for one in parse.readings(5)] == [("[true]", -2), ("[12]", -3)]
    assert [one.tree for one in parse.derivations(5)] == [
        grammar.parse(text).tree for text in ["[true]", "[12]"]
    ]
    assert [(token.start_pos, token.end_pos) for token in parse.tree.scan_values(bool)] == [(1, 2)]
    assert grammar.parse(["[", "true", "false"]).failure.position == 2


def test_where_picks_among_the_readings():
    lattice = Lattice.from_probs([[0.7, 0.3]] * 2, "12")
    parse = Grammar.load(JSON).parse(lattice, where=lambda symbols: symbols[-1] == "2")
    assert (parse.symbols, parse.count()) == (["1", "2"], 2)
    assert not Grammar.load(JSON).parse("11", where=lambda symbols: symbols[-1] == "2")


def test_rules_that_would_grow_too_large_let_names_touch_but_answers_do_not(load, monkeypatch):
    monkeypatch.setattr("patrec_syntax.dialects.lark.spelling._MOST_VERSIONS", 0)
    grammar = load('start: NAME NAME\nNAME: /[ab]+/\n%ignore " "')
    assert Grammar.from_text(grammar.to_text()).parse("ab")
    assert "".join(grammar.parse("ab", edits=True).symbols) == "a b"
    assert grammar.parse(Lattice.from_probs(np.ones((3, 3)), LETTERS)).count() == 4
