"""Plain text under `.lark` files, with Lark's default parser as the oracle."""

import json
import pickle
from pathlib import Path

import lark
import pytest

from patrec_syntax import Grammar, GrammarError
from patrec_syntax.trees.tree import walk

JSON = Path(__file__).with_name("json.lark")
SHAPES = r"""
start: _statement+ [END]
_statement: assign | call ";" | skip
skip: "pass"i ";" -> nothing
assign: NAME [":" NAME] "=" sum _END
call: NAME "(" [_listed{sum, ","}] ")" | "@" NAME~2..3 "@"
_listed{item, comma}: item (comma item)*
?sum: power | sum sign power -> binary
?power: atom ("^" power)?
!sign: "+" | "-"
?atom: NAME | NUMBER | STRING | "(" sum ")"
NAME: /[^\W\d]\w*/
_END: ";"
END: /\.\n/
%import common (NUMBER, WS, C_COMMENT, SH_COMMENT)
%import common.ESCAPED_STRING -> STRING
%ignore WS
%ignore C_COMMENT
%ignore SH_COMMENT
"""
PLACE = ("type", "start_pos", "end_pos", "line", "column", "end_line", "end_column")


def tokens(tree):
    return [
        [getattr(node, field) for field in PLACE] for _, node in walk(tree) if isinstance(node, lark.Token)
    ]


@pytest.mark.parametrize(
    "text",
    [
        "x = 1;",
        '  größe: int = a ^ b ^ 2 - ("a\\"b\\\\" + 2.5e3) ;\n/* one\n*/ f(); /* two */ g(1, x); # end',
        "PASS; @ a b c @; .\n",
    ],
)
def test_trees_and_tokens_are_those_of_lark(load, text):
    parse, expected = load(SHAPES).parse(text), lark.Lark(SHAPES).parse(text)
    assert parse.tree == expected
    assert tokens(parse.tree) == tokens(expected)
    assert ("".join(parse.symbols), parse.count(), parse.logp, parse.total()) == (text, 1, 0, 0)


@pytest.mark.parametrize(
    "text", ["x = 1 +  ;", "x = 1;\n  $", "@ ab @;", 'x = "a" b";', "/* a */ b */ x = 1;"]
)
def test_a_rejection_is_where_lark_stops(load, text):
    with pytest.raises(lark.UnexpectedCharacters) as caught:
        lark.Lark(SHAPES).parse(text)
    parse = load(SHAPES).parse(text)
    assert (parse.verdict, parse.count(), parse.tree) == ("rejected", 0, None)
    assert parse.failure.position == caught.value.pos_in_stream


def test_a_rejection_names_terminals():
    grammar = Grammar.load(JSON)
    assert (
        str(grammar.parse("{ nope: 1}").failure)
        == 'at 2: unexpected "nope"; expected "ESCAPED_STRING" or "}"'
    )
    assert str(grammar.parse("[1 ").failure) == 'at 3: the input ends too early; expected "," or "]"'


def test_depth_is_no_limit():
    parse = Grammar.load(JSON).parse("[" * 4000 + "]" * 4000)
    assert max(depth for depth, _ in walk(parse.tree)) == 4000
    assert pickle.loads(pickle.dumps(parse)).tree == parse.tree


def test_json_is_read_as_lark_reads_it():
    text = json.dumps(
        {"a": [1, -2.5e-9, {}, [], None], 'é\\"': {"b": [True, False]}}, indent=1, ensure_ascii=False
    )
    assert Grammar.load(JSON).parse(text).tree == lark.Lark(JSON.read_text()).parse(text)


def test_lark_reads_its_own_grammar_alike():
    path = Path(lark.__file__).parent / "grammars" / "lark.lark"
    text = JSON.read_text().partition("\n")[2]
    trees = [one.tree for one in Grammar.load(path).parse(text).derivations(200)]
    assert lark.Lark(path.read_text()).parse(text) in trees


def test_ambiguous_text_has_every_tree_once(load):
    text = 'start: e\ne: e "+" e | "1"\n%ignore " "\n%ignore / +/'
    parse = load(text).parse("1 +  1 + 1+1  ")
    assert parse.count() == len({one.tree for one in parse.derivations(9)}) == 5
    assert len(parse.readings(9)) == 1


@pytest.mark.parametrize("text", ["start: a | b\na: /x/\nb.2: /x/", "start: A | B\nA.-1: /x/\nB: /x+/"])
def test_priority_chooses_among_trees(load, text):
    parse = load(text).parse("x")
    assert (parse.tree, parse.count(), parse.logp) == (lark.Lark(text).parse("x"), 2, 0)


def test_a_cycle_of_priorities_still_parses(load):
    assert load('start.2: start | "x"').parse("x").count() == float("inf")


def test_a_tree_can_be_one_token(load):
    parse = load("?start: /[a-z]+/").parse("abc")
    assert parse.tree == "abc"
    assert ">abc</text>" in parse._repr_svg_()


def test_a_grammar_without_strings_says_so(load):
    assert str(load('start: start "x"').parse("x").failure) == "the grammar derives no string at all"


def test_imports_are_found_beside_the_file_in_any_encoding(tmp_path):
    (tmp_path / "words.lark").write_text('word: LETTER+\nLETTER: "é" | "a"', encoding="utf-16")
    text = 'line: word "!" | INDENT\n%import .words.word\n%extend word: "?"\n%declare INDENT'
    (tmp_path / "main.Lark").write_text(text, encoding="utf-8-sig")
    grammar = Grammar.load(tmp_path / "main.Lark")
    assert (grammar.start, grammar.name) == ("line", "main")
    assert grammar.parse("éa!").tree == lark.Tree("line", [lark.Tree("word", ["é", "a"])])
    assert grammar.parse("?!")


@pytest.mark.parametrize(
    ("text", "code", "place"),
    [
        ('start: "a"\nother: ("b"', "syntax", (2, 12)),
        ('start: "a" $', "syntax", (1, 12)),
        ('start: "a"\nno colon', "syntax", (2, 4)),
        ('// missing\nstart: "a" missing', "undefined-name", (2, 12)),
        ('start: A\nA: "a" B', "undefined-name", (2, 8)),
        ("start: A\nA: /a*/", "bad-regex", (2, 1)),
        ("start: /a(/", "bad-regex", (1, 8)),
        ("start: a\n%import .absent.a", "missing-import", (2, 10)),
        ("start: a\n%import .sample.a", "circular-import", (2, 1)),
    ],
)
def test_errors_are_located(load, text, code, place):
    with pytest.raises(GrammarError) as caught:
        load(text)
    assert (caught.value.diagnostics[0].code, caught.value.line, caught.value.column) == (code, *place)


def test_an_error_in_an_import_is_located_there(tmp_path):
    (tmp_path / "part.lark").write_text('\na: "a" ]')
    (tmp_path / "main.lark").write_text("start: a\n%import .part.a")
    with pytest.raises(GrammarError) as caught:
        Grammar.load(tmp_path / "main.lark")
    assert (Path(caught.value.file).name, caught.value.line) == ("part.lark", 2)
