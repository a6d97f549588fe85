import pytest

from patrec_syntax.lint import check_file
from patrec_syntax.lint.misreadings import misreadings
from patrec_syntax.notation.tokens import Source


def underlined(text):
    found = [(one.code, one.place) for one in misreadings(Source(text, "<text>"))]
    return [(code, place.source[place.column - 1 :][: place.length]) for code, place in found]


@pytest.mark.parametrize(
    ("text", "code", "marked"),
    [
        ('E -> E + T | T\nT -> "x"', "unquoted-operator", "+"),
        ('E -> E "+" T | T * "x"', "unquoted-operator", "*"),
        ("%primitives id\nE -> id + E | id", "unquoted-operator", "+"),
        ('F -> ( E ) | "id"', "unquoted-brackets", "( E )"),
        ('F -> (E) | "id"', "unquoted-brackets", "(E)"),
        ('F -> "f" ( E "," E )', "unquoted-brackets", '( E "," E )'),
        ('S -> () | "x"', "unquoted-brackets", "()"),
        ("S -> a S a | b # S", "cut-rule", "# S"),
        ("S -> A#B\nA -> a", "cut-rule", "#B"),
        ("S -> a\n | # | id\nA -> id", "cut-rule", "# | id"),
        ('%primitives foo bar\nS -> foo "baar" "baar"', "undeclared-primitive", '"baar"'),
        ('%primitives "×" "1"\nS -> "1" "*" "1"', "undeclared-primitive", '"*"'),
        ("S -> a S b | ab", "glued-primitives", "ab"),
        ("S -> a S a,\nS -> b.", "pasted-sign", ","),
        ("<list> ::= x { , x }", "pasted-sign", "{"),
        ("S -> a S | c // base", "pasted-sign", "//"),
        ('S -> "a" "\\n"', "idle-escape", '"\\n"'),
        ("date -> digit+\ndigit -> 0 | 1", "idle-operator", "+"),
        ("S ->\n  | a", "empty-alternative", "->"),
    ],
)
def test_a_likely_misreading_is_underlined(text, code, marked):
    assert underlined(text) == [(code, marked)]


@pytest.mark.parametrize(
    "text",
    [
        "E -> E + T | ( E )",
        "R -> R* | sum+term\nsum -> a\nterm -> b",
        r'S -> "\\n" $"\t" "\theta"',
        'E -> T+ T | T +\nT -> "x" T* T',
        'E -> "+" digit + ";"',
        'E -> ( "a" | "b" ) * "c"',
        "%primitives + ( ) id\nE -> E + E | ( E ) | id",
        'S -> ( A B )* ( A | B ) ("a" "b") ( A ){2}',
        'S -> "(" ( A B ) ")"',
        "S -> a S b # the recursive case",
        "S -> a S b  # S",
        "S -> 0 S 1 # 1",
        "S -> a S b # S -> b",
        'S -> "a" # S',
        '%primitives id number\nS -> id "+" number',
        '%primitives x\n%import "number"\nS -> x "1"',
        "NP -> N P | a",
        "%start NP\nS -> N P\nNP -> S",
        "S -> NP\nNP -> N P\nPP -> P NP",
        "S -> a\nSpare -> a",
        "S -> A1\nA1 -> a\nA2 -> a",
    ],
)
def test_what_is_probably_meant_raises_no_alarm(text):
    assert underlined(text) == []


def test_a_misreading_explains_a_file_that_does_not_load(tmp_path):
    path = tmp_path / "unquoted.grammar"
    path.write_text('E -> E + T | "x"')
    report = check_file(path)
    assert report.grammar is None
    assert {found.code for found in report.diagnostics} == {"undefined-name", "unquoted-operator"}
