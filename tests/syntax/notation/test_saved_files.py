"""Grammar files as people save them, in every notation."""

import re
from unicodedata import normalize

import pytest

from patrec_syntax import Grammar, Nonterminal, Primitive, Rule
from patrec_syntax.rules.expressions import AnyOf

CLEAN = {
    "grammar": '# Sums\n%start sum\nterm -> /[0-9é]+/ | "(" sum ")" | \'thé\'\n'
    'sum -> sum "+" term [0.3]\n     | term [0.7]\n',
    "txt": "sum -> sum + term | term\nterm -> ( sum ) | thé | é\n",
    "cfg": "# Sums\nsum -> sum \"+\" term | term\nterm -> 'thé' | 'é'\n",
    "pcfg": "sum -> sum \"+\" term [0.3] | term [0.7]\nterm -> 'thé' [0.5] | 'é' [0.5]\n",
    "lark": '// Sums\nsum: sum "+" term -> add | term\nterm: /[0-9é]+/ | "thé"\n%ignore /[\\x20]/\n',
}
SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "cp1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0").encode(),
    "blank lines": lambda text: text.replace("\n", "  \n\n").strip().encode(),
    "curly quotes": lambda text: re.sub("'(.+?)'", r"‘\1’", re.sub('"(.+?)"', r"“\1”", text)).encode(),
    "wide bars": lambda text: text.replace("|", "｜").encode(),
    "arrows": lambda text: text.replace("->", "→").encode(),
    "dashes": lambda text: text.replace("->", "–>").encode(),
    "zero width": lambda text: (
        text.replace("term", "te\xadrm\u200b", 1).replace("\n", "\u200e\n\ufeff").encode()
    ),
}


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("suffix", CLEAN)
def test_a_file_reads_as_the_clean_one(tmp_path, suffix, way):
    clean, saved = tmp_path / f"clean.{suffix}", tmp_path / f"saved.{suffix.upper()}"
    clean.write_text(CLEAN[suffix], encoding="utf-8")
    saved.write_bytes(SAVED[way](CLEAN[suffix]))
    assert Grammar.load(saved) == Grammar.load(clean)


@pytest.mark.parametrize("suffix", CLEAN)
@pytest.mark.parametrize("of_file", ["NFC", "NFD"])
@pytest.mark.parametrize("of_text", ["NFC", "NFD"])
def test_accents_match_however_they_are_encoded(tmp_path, suffix, of_file, of_text):
    path, text = tmp_path / f"sums.{suffix}", normalize(of_text, "thé + é")
    path.write_text(normalize(of_file, CLEAN[suffix]), encoding="utf-8")
    *_, last = Grammar.load(path).parse(text).tree.scan_values(lambda _: True)
    assert text[last.start_pos : last.end_pos] == normalize(of_text, "é")


def test_a_pattern_is_composed_too():
    assert Grammar.from_regex(normalize("NFD", "[éè]+")).primitives == {"é", "è"}


@pytest.mark.parametrize("regex", ["[0-9é]+", "[éè]", "[a-zé]", "[À-ÿ]", "thé?", "[한글]", "ệ+", "한+"])
def test_a_file_is_composed_if_a_regex_would_part_a_letter(regex):
    text = f'S -> "café" /{regex}/'
    assert Grammar.from_text(normalize("NFD", text)) == Grammar.from_text(text)


@pytest.mark.parametrize(
    ("suffix", "text", "primitives"),
    [
        ("grammar", 'S -> "e\u0301" | "\xe9" | "\u212b\u200d"', {"e\u0301", "\xe9", "\u212b\u200d"}),
        ("grammar", "S -> /[\\-y-z\u0301]+/ /[\u1112\u1161]/", set("-yz\u0301\u1112\u1161")),
        ("grammar", "S -> /[\\d–a]/ /[a-b–c-d]/", set("0123456789–abcd")),
        ("grammar", "S -> a\u200bS\u200bb | c", set("abc")),
        ("grammar", '%kind tree\n_ -> "f"(<_>) | "x"', set("fx")),
        ("cfg", "S -> '\\' '–' | 'e\u0301'", {"\\", "–", "e\u0301"}),
        ("lark", 'start: a"–"\na: /[e\u0301]/', set("–e\u0301")),
    ],
)
def test_stored_files_keep_their_primitives(tmp_path, suffix, text, primitives):
    (tmp_path / f"stored.{suffix}").write_text(text, encoding="utf-8")
    assert Grammar.load(tmp_path / f"stored.{suffix}").primitives == primitives


@pytest.mark.parametrize("name", ["e\u0301", "\u0338", "\u1112\u1161", "\u2126", "\uf900", "a\u200bb", "–"])
def test_a_written_grammar_keeps_its_code_points(tmp_path, name):
    symbol, members = Nonterminal(name), AnyOf(tuple(sorted({*name, "a", "e"})))
    grammar = Grammar([Rule(symbol, [Primitive(name), members]), Rule(symbol, [symbol, symbol])])
    (tmp_path / "kept.grammar").write_text(grammar.to_text(), encoding="utf-8")
    assert Grammar.load(tmp_path / "kept.grammar") == grammar


def test_text_and_quotes_are_taken_as_they_are():
    assert Grammar.from_text('S -> "e\u0301" "a\u200bb"').primitives == {"e\u0301", "a\u200bb"}


def test_other_ways_to_write_a_rule():
    assert Grammar.from_text("S ::= a [3/10]  # why") == Grammar.from_text("S -> a [0.3]")


def test_a_dash_from_a_word_processor_is_pointed_out():
    assert [found.code for found in Grammar.from_text("E -> E – x | x").check()] == ["pasted-sign"]
