"""The quick reader against the full one."""

import random

import pytest

from patrec_syntax import Grammar, GrammarError
from patrec_syntax.library import library
from patrec_syntax.notation import reader, skimming
from patrec_syntax.rules.expressions import atoms

TEXTS = [
    '%primitives "c"\nS -> "a" S [0.5] | (T | c "\\"")* ε  # why\n\n'
    "  | /[0-9]x/{1,2} <a b>?\nT -> ε\n<a b> -> T+",
    '%kind tree\nS -> "f"(S* "g"(_ | T) (S S)?) [2e-1] | T\nT -> /a|b/(_{2}) | "x"() [1/4]\n%accept "x"',
    '%kind graph\nS -> P(a b)\nP(a b) -> "R"(a b) ("x"(a) | "y"(b))? [0.5]\n    | P(a m) P(m b) | ε',
    "# A textbook's\nS -> a S B1 [0.5] | np 0\n  | ε\nB1 → b [1/4] | S np\nnp -> a\n%accept a",
    "%primitives a B\nS -> a S | B t\nt -> a",
]


def outcome(text):
    try:
        grammar = Grammar.from_text(text)
    except GrammarError as fault:
        return [(found.code, found.place) for found in fault.diagnostics]
    own = [(rule.place, rule.left[0].place) for rule in grammar.rules]
    uses = [getattr(atom, "place", None) for rule in grammar.rules for atom in atoms(rule.right)]
    return grammar, grammar.examples, own, uses


def assert_read_alike(texts, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(reader, "skim", lambda *_: None)
        expected = list(map(outcome, texts))
    for text, full in zip(texts, expected, strict=True):
        monkeypatch.setattr(skimming, "_LONG_FILE", 10**9)
        assert outcome(text) == full, text
        monkeypatch.setattr(skimming, "_LONG_FILE", 0)
        assert outcome(text)[:3] == full[:3], text


@pytest.mark.parametrize("text", TEXTS)
def test_damaged_files_are_read_alike(text, monkeypatch):
    rng, texts = random.Random(0), []
    for _ in range(150):
        at = rng.randrange(len(text))
        new = rng.choice([*" \n\t()|*?,\"'#%/[]_Sε", "", "", "->", " eps ", " aSb "])
        texts.append(text[:at] + new + text[at + rng.randrange(3) :])
    assert_read_alike(texts, monkeypatch)


def test_a_fault_is_located_where_it_is_and_not_at_the_first_use_of_its_symbol(monkeypatch):
    faults = ['%kind graph\nS -> "R"(a b)\nS -> "R"', '%kind graph\nS -> "R"(a b)\nS -> a']
    faults += ["%primitives a\nS -> a/a/", 'S -> "a" "b | c']
    assert_read_alike([*faults, '%kind tree\nS -> "f"(S) | "x"\nS -> S("x")'], monkeypatch)


@pytest.mark.parametrize("mark", ["\ufeff", "\ufeff ", "\u200b\t"])
def test_an_invisible_mark_hides_no_directive(mark, monkeypatch):
    text = f'{mark}%start B\nA -> "a"\nB -> "b"'
    assert Grammar.from_text(text).start == "B"
    assert_read_alike([text], monkeypatch)


def test_library_files_are_read_alike(monkeypatch):
    assert_read_alike([path.read_text(encoding="utf-8") for path in library().values()], monkeypatch)


@pytest.mark.parametrize("text", TEXTS)
def test_plain_rules_never_reach_the_full_reader(text, monkeypatch):
    expected = Grammar.from_text(text)
    monkeypatch.delattr(reader, "read_statements")
    assert Grammar.from_text(text) == expected == Grammar.from_text(expected.to_text())
