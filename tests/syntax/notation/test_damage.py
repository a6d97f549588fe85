"""Files damaged at random: each is refused with a place, or is a grammar with which everything works."""

import random
from contextlib import suppress
from pathlib import Path

import pytest
from lark import Lark, UnexpectedToken

from patrec_base import PatrecError, limits
from patrec_syntax import Grammar, GrammarError
from patrec_syntax.lint import ambiguity, check_file
from patrec_syntax.notation import tokens
from patrec_syntax.notation.builder import RuleBuilder, Unexpected
from patrec_syntax.rules.expressions import Nonterminal
from tests.syntax.notation.test_skimming import TEXTS

FILES = [
    *[("grammar", text) for text in TEXTS],
    ("grammar", '%edits insert 2 delete "a" 0.5\n%check luhn N\n%closed\nS -> N "a"\nN -> /[0-9]{2}/'),
    ("grammar", "%accept ab\nS -> a B [2]\na B -> ε | a b"),
    ("cfg", "%start S\nS -> NP VP [1.0]\nNP -> 'a' [0.5] | \"b\" NP [0.5]\nVP -> 'v' \\\n NP [0.7] | [0.3]"),
    ("lark", '?start: A+ t{b}?\nb.2: "x"i | /[a-c]+?d/\nt{x}: "(" x~1..2 ")"\nA: "a".."c"\n%ignore " "'),
]
PIECES = [
    *"SAab()|?*+\"'/\\<>[]{},#%ε\n _.$^-0é\u0301\u200b“’\t\x85",
    *["", "", " -> ", "\nS -> ", "[2]", "[1e308]", "{0}", "(a b)", "/[^\\s\\S]/", '$"\\x00"'],
    *["\n%start ", "\n%edits ", "\n%check ", "\n%primitives ", "\n%partial\n", "\n%accept "],
]


def damaged(text, rng):
    at = rng.randrange(len(text))
    return text[:at] + (rng.choice(PIECES) + text[at + rng.randrange(3) :]) * (rng.random() < 0.9)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(("suffix", "text"), FILES, ids=range(len(FILES)))
def test_a_damaged_file(suffix, text, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "budget", 30_000)
    monkeypatch.setattr(ambiguity, "_STEPS", 500)
    rng, path = random.Random(0), tmp_path / f"damaged.{suffix}"
    for _ in range(40):
        path.write_text(damaged(text, rng), encoding="utf-8")
        report = check_file(path)
        for found in report.diagnostics:
            assert found.code == "no-rules" or str(path) in str(found)
        if grammar := report.grammar:
            assert Grammar.from_text(grammar.to_text()) == grammar
            with suppress(PatrecError):
                assert grammar.parse(grammar.sample(1, max_length=12)[0]).verdict != "rejected"


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_the_builder_follows_the_lark_grammar_of_the_notation(text):
    syntax = Path(tokens.__file__).with_name("syntax.lark").read_text(encoding="utf-8")
    notation, rng, verdicts = Lark(syntax, parser="lalr", lexer="basic"), random.Random(0), set()
    values = {"WEIGHT": 1.0, "REPEAT": (0, 1), "COUNT": (0, 1)}
    for _ in range(100):
        with suppress(GrammarError):
            lines = tokens.Lines(tokens.Source(damaged(text, rng), "damaged"))
            for line in lines.rules:
                words = [(token.type, values.get(token.type, (Nonterminal("A"),))) for token in line]
                built = parsed = False
                with suppress(Unexpected):
                    built = not RuleBuilder(lines.kind.replace("graph", "tree")).add(words, lambda *_: None)
                with suppress(UnexpectedToken):
                    parser = notation.parse_interactive()
                    for token in line:
                        parser.feed_token(token)
                    parsed = bool(parser.feed_eof(line[-1]))
                verdicts.add((built, parsed))
    assert verdicts == {(True, True), (False, False)}
