"""Exports are loaded by the real Lark and NLTK, and must have the same language there."""

import itertools
import math
import random

import lark
import nltk
import pytest
from click.testing import CliRunner

from patrec.cli import cli
from patrec_syntax import Grammar, GrammarError, Nonterminal, Primitive, Rule

ATOMS = ['"a"', '"b"', "/[ab]/", '"a"', '"b"', "<Start>", "<a b>", "start", "ε"]
TEXTS = ["".join(letters) for size in range(5) for letters in itertools.product("ab", repeat=size)]
ODD_WORDS = [
    "\\",
    '\\"',
    "a\\",
    "\\\\n",
    '"',
    "'",
    "//",
    "#",
    "/",
    "^",
    "[]",
    "a.b",
    "é",
    "'''",
    "\x7f",
    "x|y",
]


def random_sequence(rng, depth):
    def item():
        if depth and rng.random() < 0.25:
            return f"({random_sequence(rng, depth - 1)} | {random_sequence(rng, depth - 1)})"
        return rng.choice(ATOMS)

    suffixes = ["", "", "", "", "", "?", "*", "+", "{2}", "{1,2}", "{2,}"]
    return " ".join(item() + rng.choice(suffixes) for _ in range(rng.randint(1, 2)))


def random_grammar(seed):
    rng = random.Random(seed)
    heads = rng.sample(["<Start>", "<a b>", "start"], 3)[: rng.choice([2, 3, 3])]
    lines = [f"{head} -> {random_sequence(rng, 1)} | {rng.choice(ATOMS[:3])}" for head in heads]
    return Grammar.from_text("\n".join(["%partial", *lines]))


def lark_accepts(parser, text):
    try:
        parser.parse(text)
    except lark.UnexpectedInput:
        return False
    return True


def nltk_accepts(grammar, words):
    try:
        chart = nltk.ChartParser(grammar).chart_parse(words)
    except ValueError:  # Its answer to a word that it does not know.
        return False
    return any(chart.select(start=0, end=len(words), lhs=grammar.start(), is_complete=True))


@pytest.mark.parametrize("seed", range(15))
def test_lark_has_the_same_language(seed):
    grammar = random_grammar(seed)
    parser = lark.Lark(grammar.to_lark(), ambiguity="forest")
    for text in [*TEXTS, " a\nb "]:
        assert lark_accepts(parser, text) == bool(grammar.parse(text)), text


@pytest.mark.parametrize("seed", range(15))
def test_nltk_has_the_same_language_and_as_many_trees(load, seed):
    grammar = random_grammar(seed)
    theirs, again = nltk.CFG.fromstring(grammar.to_nltk()), load(grammar.to_nltk(), ".cfg")
    for text in TEXTS[:15]:
        assert nltk_accepts(theirs, list(text)) == bool(grammar.parse(text)), text
        assert again.parse(list(text)).count() == grammar.parse(text).count()


@pytest.mark.parametrize("whole_words", [False, True])
def test_odd_primitives_reach_lark_whole(whole_words):
    grammar = Grammar([Rule("S", map(Primitive, ODD_WORDS))], whole_words=whole_words)
    parser = lark.Lark(grammar.to_lark())
    assert parser.parse(" ".join(ODD_WORDS)).children == ODD_WORDS
    assert lark_accepts(parser, "".join(ODD_WORDS)) != whole_words


def test_named_whitespace_is_not_ignored_by_lark():
    parser = lark.Lark(Grammar.from_text('S -> "a" /\\n/ /["\\\\\\]^]/').to_lark())
    assert [lark_accepts(parser, text) for text in ["a \n\\", 'a\n"', "a\n\n]", "a^"]] == [
        True,
        True,
        False,
        False,
    ]


def test_odd_names_reach_nltk_apart():
    names = ["A$", "A_", "A'", "NP/x"]
    rules = [Rule(Nonterminal(name), map(Primitive, ODD_WORDS[index::4])) for index, name in enumerate(names)]
    theirs = nltk.CFG.fromstring(Grammar(rules).to_nltk())
    assert [one.lhs().symbol() for one in theirs.productions()] == ["A__2", "A_", "A__3", "NP/x"]
    assert [one.rhs() for one in theirs.productions()] == [tuple(ODD_WORDS[index::4]) for index in range(4)]


def test_probabilities_reach_nltk():
    grammar = Grammar.from_text("S -> a S [0.00001] | b [0.99999]")
    (tree,) = nltk.ViterbiParser(nltk.PCFG.fromstring(grammar.to_nltk())).parse(["a", "b"])
    assert math.log(tree.prob()) == pytest.approx(grammar.parse("ab").logp)


def test_other_weights_are_left_out_only_openly():
    grammar = Grammar.from_text("S -> a S [0.5] | b [3]")
    with pytest.raises(GrammarError, match="sum to 1"):
        grammar.to_nltk()
    assert grammar.to_nltk(weights=False) == "# The grammar's weights are left out.\nS -> 'a' S\nS -> 'b'\n"
    assert "// weight 3" in grammar.to_lark()
    assert lark_accepts(lark.Lark(grammar.to_lark()), "aab")


@pytest.mark.parametrize("export", [Grammar.to_lark, Grammar.to_nltk])
@pytest.mark.parametrize(
    ("text", "words"),
    [("S -> a B\na B -> a b", "type 1"), ("%closed\nS -> a b", "%closed"), ("%check luhn\nS -> 0", "%check")],
)
def test_what_cannot_be_expressed_is_refused(export, text, words):
    with pytest.raises(GrammarError, match=words):
        export(Grammar.from_text(text))


def test_nltk_cannot_write_both_quotes_in_one_word():
    with pytest.raises(GrammarError, match="no way to write"):
        Grammar([Rule("S", [Primitive("'\"")])]).to_nltk()


@pytest.mark.parametrize("name", ["out.grammar", "out.LARK", "out.cfg", "out.pcfg"])
def test_the_command_writes_what_the_extension_names(tmp_path, name):
    (tmp_path / "in.grammar").write_text("S -> é S b [0.5] | ε [0.5]", encoding="utf-8")
    result = CliRunner().invoke(cli, ["export", str(tmp_path / "in.grammar"), "-o", str(tmp_path / name)])
    assert result.exit_code == 0
    grammar = Grammar.load(tmp_path / name)
    assert grammar.parse("é b").logp == pytest.approx(
        0 if name in ("out.LARK", "out.cfg") else math.log(0.25)
    )
    assert not grammar.parse("é b b")


def test_the_command_prints_or_refuses():
    printed = CliRunner().invoke(cli, ["export", "anbn", "--to", "lark"])
    assert lark_accepts(lark.Lark(printed.stdout), "aabb")
    refused = CliRunner().invoke(cli, ["export", "anbncn", "--to", "nltk"])
    assert (refused.exit_code, refused.stdout) == (2, "")
    assert "type 1" in refused.stderr
