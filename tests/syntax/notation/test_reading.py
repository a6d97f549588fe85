import random
import re

import pytest

from patrec_base import InputError
from patrec_syntax import Check, Grammar, GrammarError, Rule
from tests.syntax import naive


def accepts(text, *inputs):
    grammar = Grammar.from_text(text)
    return [bool(grammar.parse(x)) for x in inputs]


@pytest.mark.parametrize(
    ("text", "primitives", "member"),
    [
        ("E -> E + T | T\nT -> T * F | T / F | F\nF -> ( E ) | id", "+ * / ( ) id", "(id+id)/id"),
        ("E -> E+T | T/T | T/E\nT -> (E) | id", "+ / ( ) id", "(id/id)/id+id"),
        ("S -> 0 S 1 | ε", "0 1", "0011"),
        ("S -> [ S ] | < S > | { S } | {1} |", "[ ] < > { } 1", "[<{}>]"),
        ("E -> T E'\nE' -> + T E’ | ε\nT -> x", "+ x", "x+x"),
        ("stmt -> id := expr\nexpr -> id <= id", "id := <=", "id:=id<=id"),
        ("<a list> ::= <PRP$> | <PRP$> , <a list>\n<PRP$> ::= my", ", my", "my,my"),
        ("S ->\n  | a |\n  # between\n  | b", "a b", ""),
        ("S -> NP VP\nNP -> Det N\nVP -> V | V NP\nDet -> a\nN -> b\nV -> λ c", "a b λ c", "a b λ c"),
        ("वाक्य -> संज्ञा है\nसंज्ञा -> किताब", "है किताब", "किताब है"),
        ("%primitives id + ( )\ne -> e + t | t\nt -> ( e ) | id+", "id + ( )", "(id id)+id"),
    ],
)
def test_textbook_symbols_are_primitives(text, primitives, member):
    grammar = Grammar.from_text(text)
    assert list(grammar.primitives) == primitives.split()
    assert grammar.parse(member)


def test_a_backslash_escapes_only_a_quote_or_itself():
    grammar = Grammar.from_text(r'''S -> "\theta" "\"" '\'' "\\" "#" "|"''')
    assert list(grammar.primitives) == ["\\theta", '"', "'", "\\", "#", "|"]


def test_groups_and_repetition_leave_no_helper_names():
    tree = Grammar.from_text('S -> ("a" | B "c")+ "d"{2} "e"{,1}\nB -> "b"').parse("abcdd").tree
    assert [getattr(child, "data", child) for child in tree.children] == ["a", "B", "c", "d", "d"]


def test_classes_range_over_the_declared_alphabet():
    assert accepts("%primitives α β 1 word\nS -> /[^α]/ /\\w/ /./", "βα1", "αα1", "βx1") == [
        True,
        False,
        False,
    ]
    assert len(Grammar.from_regex(".").primitives) == 95


@pytest.mark.parametrize("seed", range(60))
def test_regexes_agree_with_re(seed):
    rng = random.Random(seed)

    def pattern(depth):
        if not depth:
            return rng.choice(["a", "b", "1", ".", r"\d", r"\W", "[^a]", "[a-b1]", "(?i:A)", r"\/", ""])
        first, second = pattern(depth - 1), pattern(rng.randrange(depth))
        return rng.choice(
            [
                first + second,
                f"({first}|{second})",
                f"(?:{first}){rng.choice(['*', '+?', '?', '{2}', '{1,3}'])}",
            ]
        )

    source = f"^{pattern(3)}$"
    grammars = Grammar.from_regex(source), Grammar.from_text(f"S -> /{source}/")
    for string in rng.sample(naive.strings(4, "ab1/"), 60):
        assert [grammar.parse(string).count() for grammar in grammars] == [
            bool(re.fullmatch(source, string))
        ] * 2


@pytest.mark.parametrize(
    ("text", "code", "place", "words"),
    [
        ('sum -> summ "+" "1"', "undefined-name", (1, 8), "did you mean `sum`?"),
        ("S -> aSb | ab", "glued-symbols", (1, 6), "`a S b`"),
        ("S -> 0S1 | ε", "glued-symbols", (1, 6), "`0 S 1`"),
        ("S -> aSBC | aBC\nCB -> BC\naB -> ab", "glued-symbols", (1, 6), "`a S B C`"),
        ("S -> AB\nA -> a\nB -> b", "glued-symbols", (1, 6), "`A B`"),
        ("S -> C B\nCB -> B C\nB -> b\nC -> c", "glued-symbols", (2, 1), "`C B`"),
        ("S -> a S B c | c\ncB -> B c", "glued-symbols", (2, 1), "`c B`"),
        ("S -> a S b | λ", "syntax", (1, 14), "the empty string is ε"),
        ("S -> a [ S ] | a [ 1 ]", "syntax", (1, 18), "weight or three primitives"),
        ("S -> a S 0.3 | b 0.7", "syntax", (1, 10), "[0.3]"),
        ("1. S -> a", "syntax", (1, 1), "not numbered"),
        ('digit = "0" | "1" ;', "syntax", (1, 7), "the arrow is `->`"),
        ("S -> NP VPP\nNP -> n\nVP -> V\nV -> v", "undefined-name", (1, 9), "`VP`"),
        ("%start T\nS -> a", "undefined-name", (1, 8), "`T`"),
        ("%strat S\nS -> a", "unknown-directive", (1, 1), "`%start`"),
        ("%check lunh\nS -> a", "unknown-check", (1, 8), "`luhn`"),
        ("%edits insert -1\nS -> a", "syntax", (1, 15), "a cost"),
        ("%import nowhere\nS -> a", "missing-import", (1, 9), "`nowhere`"),
        ('S -> "a"\n\nT "b"', "syntax", (3, 6), "expected `->`"),
        ('S -> "a" T -> "b"', "syntax", (1, 12), "line of its own"),
        ('S -> "a', "syntax", (1, 6), "never closed"),
        ('S -> ("a" ("b")', "syntax", (1, 6), "never closed"),
        ('S -> "a" = "b"', "syntax", (1, 10), 'the primitive is "="'),
        ('S -> ""', "syntax", (1, 6), "ε"),
        ("S -> a [0.5] b", "syntax", (1, 8), "stands last"),
        ("S -> a [0,5]", "bad-weight", (1, 8), "[0.25]"),
        ("S -> a [0]", "bad-weight", (1, 6), "positive"),
        ("S -> a [1e999]", "bad-weight", (1, 6), "not inf"),
        ("S -> a [1e999/1e999]", "bad-weight", (1, 6), "not nan"),
        ("S -> a [NaN] | b", "bad-weight", (1, 8), "not a weight"),
        ("S -> a [1e–3]", "bad-weight", (1, 8), "not a weight"),
        ("S -> /x[0–9]/", "bad-regex", (1, 10), "hyphen"),
        ("S -> /" + "[a]" * 60 + ' "b"', "syntax", (1, 6), "`/` has no meaning"),
        ("%check os.path\nS -> a", "unknown-check", (1, 8), "`os.path`"),
        ("%check util\nS -> a", "unknown-check", (1, 8), "`util`"),
        ("%check " + "a." * 2000 + "b\nS -> a", "unknown-check", (1, 8), "no check"),
        ("%kind tree\n%closed\nS -> a", "wrong-kind", (2, 1), "for strings"),
        ("D -> 0 | ... | 9", "syntax", (1, 10), "/[0-9]/"),
        ("S -> a S a | #", "syntax", (1, 15), "comment"),
        ("S -> /ab(/", "bad-regex", (1, 9), "missing )"),
        ("S -> /a(?=b)/", "bad-regex", (1, 7), "look around"),
        ('S -> "a"{3,2}', "syntax", (1, 9), "greater"),
        ("S -> a\na b -> c", "no-nonterminal", (2, 8), "capital"),
        ("A B -> a", "no-start", (1, 8), "%start"),
        ("S -> " + "(" * 500 + '"a"' + ")" * 500, "too-large", (1, 106), "limits.nesting"),
    ],
)
def test_errors_are_located_and_say_what_to_do(text, code, place, words):
    with pytest.raises(GrammarError) as caught:
        Grammar.from_text(text)
    assert (caught.value.diagnostics[0].code, (caught.value.line, caught.value.column)) == (code, place)
    assert words in str(caught.value)


def test_a_caret_stands_under_wide_characters(tmp_path):
    (tmp_path / "wide.grammar").write_text('S -> "长"\tmissing', encoding="utf-8")
    with pytest.raises(GrammarError) as caught:
        Grammar.load(tmp_path / "wide.grammar")
    where, source, carets = str(caught.value).splitlines()[1:4]
    assert where.endswith("wide.grammar:1:10")
    assert (source, carets) == ('1 | S -> "长" missing', "  |           ^^^^^^^")


def test_rules_built_in_python_read_as_a_textbook_would():
    grammar = Grammar([Rule("sum", ["sum", "+", "T"], 0.5), Rule("sum", "T"), Rule("T", ["x"])], "sum")
    assert grammar == Grammar.from_text("sum -> sum + T [0.5] | T\nT -> x")
    assert (grammar.nonterminals, grammar.primitives) == ({"sum", "T"}, {"+", "x"})


@pytest.mark.parametrize(
    ("text", "chomsky_type", "culprit"),
    [
        ('S -> /a+/ S? | ("b" S | "c")', 3, None),
        ("S -> S a | A\nA -> b", 3, None),
        ("S -> a A\nA -> S b | ε", 2, 'A -> S "b"'),
        ('S -> "a" S*', 2, 'S -> "a" S*'),
        ("S -> ε | A\nA -> a A | a\na A -> a b", 1, '"a" A -> "a" "b"'),
        ("S -> ε | a S\na S -> a b", 0, "S -> ε"),
        ("S -> A B\nA B -> a", 0, 'A B -> "a"'),
    ],
)
def test_the_type_and_the_rule_that_decides_it(text, chomsky_type, culprit):
    found = Grammar.from_text(text).classification
    assert (found.type, found.rule and str(found.rule)) == (chomsky_type, culprit)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Grammar("S -> a"),
        lambda: Grammar(["S -> a"]),
        lambda: Grammar(None),
        lambda: Rule("S", [0, 1]),
        lambda: Rule("S", [""]),
        lambda: Grammar.from_text(b"S -> a"),
        lambda: Grammar.from_regex(re.compile("a")),
        lambda: Grammar.from_text("S -> a").sample(-1),
        lambda: Grammar.from_text("S -> a").shortest(1.5),
    ],
)
def test_an_argument_of_the_wrong_kind_is_refused(make):
    with pytest.raises(InputError):
        make()


def test_a_check_of_thousands_of_digits_fails():
    assert not Check("br.cpf").passes("1" * 5000)
