"""Reading, writing and checking the rules of tree and graph grammars."""

import pytest
from lark import Tree

from patrec_base import InputError
from patrec_syntax import Grammar, GrammarError, Nonterminal, Primitive, Rule
from patrec_syntax.rules.expressions import AnyLabel, Branch, Group, Hyperedge, Repeat

TREES = '%kind tree\nSum -> "+"(Sum Sum) | "list"(Sum*) [0.5] | "x" | _(("a" | <_>)+ /[0-9]+/)\n<_> -> "y"\n'
GRAPHS = """%kind graph
Circuit -> Part(a b)
Part(a b) -> "R"(a b) "hot"(a)? | Part(a m) Part(m b) | Part(a b) Part(a b) [0.5] | "loop"(a a)
"""


@pytest.mark.parametrize(("text", "kind"), [(TREES, "tree"), (GRAPHS, "graph")])
def test_text_is_written_as_it_was_read(text, kind):
    grammar = Grammar.from_text("# How it was made.\n#\n#   Indented.\n" + text)
    assert (grammar.kind, grammar.comment) == (kind, "How it was made.\n\n  Indented.")
    assert grammar.to_text().endswith(text)
    assert Grammar.from_text(grammar.to_text()) == grammar


def test_only_a_bracket_that_touches_holds_children():
    (rule,) = Grammar.from_text('%kind tree\nS -> "f"("g"(S) "h" (S) "k"()*)').rules
    tree = Nonterminal("S")
    children = (
        Branch(Primitive("g"), (tree,)),
        Primitive("h"),
        Group(((tree,),)),
        Repeat(Primitive("k"), 0, None),
    )
    assert rule.right == (Branch(Primitive("f"), children),)


def test_textbook_style_needs_no_quotes():
    assert Grammar.from_text("%kind tree\nE -> +(E, E) | *(E E) | f(E*) | x") == Grammar.from_text(
        '%kind tree\nE -> "+"(E E) | "*"(E E) | "f"(E*) | "x"'
    )
    assert Grammar.from_text("%kind graph\nP(x, y) -> e(x, y)").rules == (
        Rule(Nonterminal("P"), [Hyperedge(Primitive("e"), ("x", "y"))], nodes="xy"),
    )


@pytest.mark.parametrize(
    ("kind", "rules", "code", "line", "column"),
    [
        ("tree", 'S -> "a" "b"', "not-one-tree", 2, 6),
        ("tree", 'S -> "a" (S)', "not-one-tree", 2, 6),
        ("tree", 'S -> "a"*', "not-one-tree", 2, 6),
        ("tree", 'S -> "a" | ε', "not-one-tree", 2, 12),
        ("tree", 'S -> "a"(S("b"))', "not-one-tree", 2, 10),
        ("tree", 'S -> "a"(S', "syntax", 2, 9),
        ("tree", 'S -> "a"(T)', "undefined-name", 2, 10),
        ("tree", 'S(x) -> "a"', "wrong-kind", 2, 9),
        ("tree", 'S -> "a"\nS S -> "a"', "wrong-kind", 3, 3),
        ("tree", "S -> /(/", "bad-regex", 2, 7),
        ("tree", '%import arithmetic\nS -> "a"', "wrong-kind", 2, 9),
        ("graph", 'S -> P(a)\nP(a b) -> "e"(a b)', "wrong-rank", 2, 6),
        ("graph", 'P(a b) -> "e"(a b)\nP(a) -> "x"(a)', "wrong-rank", 3, 1),
        ("graph", 'S -> "e"(a b c)', "wrong-rank", 2, 6),
        ("graph", 'S -> "e" (S)', "wrong-rank", 2, 6),
        ("graph", 'P(a a) -> "e"(a a)', "repeated-node", 2, 1),
        ("graph", 'S -> "e"(a "b")', "syntax", 2, 12),
        ("graph", "S -> /e/(a b)", "syntax", 2, 6),
        ("forest", 'S -> "a"', "syntax", 1, 7),
    ],
)
def test_errors_are_located(kind, rules, code, line, column):
    with pytest.raises(GrammarError) as caught:
        Grammar.from_text(f"%kind {kind}\n{rules}")
    assert (caught.value.diagnostics[0].code, caught.value.line, caught.value.column) == (code, line, column)


def test_a_rule_of_another_kind_is_refused():
    with pytest.raises(GrammarError, match="no rule of a string grammar"):
        Grammar([Rule("S", [Branch(Primitive("f"), (Primitive("x"),))])], kind="string")


@pytest.mark.parametrize(
    ("rules", "codes"),
    [
        ('S -> "f"(S S) | "g"(("x" | S) S) | "y"', []),
        ('S -> "f"(S) | "f"("x") | "x"', ["ambiguous"]),
        ('S -> A | B\nA -> /[a-c]/\nB -> "b"', ["ambiguous"]),
        ('S -> "x" | _', []),
        ('S -> "f"(S)', ["empty-language"]),
        ('S -> "x" | "x"\nT -> _', ["duplicate-rule", "unreachable"]),
        ('%accept "(x y)" "(x"\nS -> "x"', ["failed-example", "failed-example"]),
    ],
)
def test_check_of_a_tree_grammar(rules, codes):
    assert [found.code for found in Grammar.from_text(f"%kind tree\n{rules}").check()] == codes


@pytest.mark.parametrize("text", [TREES, GRAPHS])
def test_other_notations_refuse(text):
    grammar = Grammar.from_text(text)
    for export in (grammar.to_lark, grammar.to_nltk):
        with pytest.raises(GrammarError, match="strings only"):
            export()


def test_a_regex_may_hold_a_slash():
    grammar = Grammar([Rule("S", [AnyLabel(r"1/[2/]\.")])], kind="tree")
    assert Grammar.from_text(grammar.to_text()) == grammar
    assert grammar.parse("1/2.")


@pytest.mark.parametrize("text", [TREES, GRAPHS, "%kind graph\n%primitives\nS(a) -> ε", "S -> a S | ε"])
def test_rules_alone_tell_their_kind(text):
    grammar = Grammar.from_text(text)
    assert Grammar(grammar.rules, grammar.start) == grammar


def test_a_forgotten_kind_is_named():
    with pytest.raises(GrammarError, match="%kind graph"):
        Grammar.from_text(GRAPHS.removeprefix("%kind graph"))
    with pytest.raises(InputError, match="%kind tree"):
        Grammar.from_text('Sum -> "+"(Sum Sum) | "x"').parse(Tree("x", []))
    (found,) = Grammar.from_text('Sum -> "+"(Sum Sum) | "x"').check()
    assert "%kind tree" in found.hint


def test_a_space_before_the_nodes_is_named():
    with pytest.raises(GrammarError, match="touches the symbol"):
        Grammar.from_text('%kind graph\nS -> P (a b)\nP(a b) -> "R"(a b)')


def test_a_string_rule_with_no_arrow_is_refused_at_its_regex():
    with pytest.raises(GrammarError, match="expected `->`") as fault:
        Grammar.from_text('digit /[0-9]/ -> "a"')
    assert fault.value.column == 7
