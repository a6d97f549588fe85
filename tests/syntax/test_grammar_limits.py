"""Small grammars that stand for huge ones are refused, with the name of the limit."""

import sys
from functools import partial

import pytest

from patrec_base import LimitError, limits
from patrec_syntax import Grammar, GrammarError


def lines(template, count):
    return "".join(template.format(at=at, next=at + 1) + "\n" for at in range(count))


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ('S -> ("a"{100000}){100000}', "states"),
        ("S -> /(a{60000}){60000}/", "states"),
        ('S -> "a" (ε{100000}){100000}', "states"),
        ('S -> "a"{' + "9" * 9000 + "}", "states"),
        (lines('N{at} -> "a"{{400000}}', 1000), "states"),
        ('%kind tree\nS -> "f"("a"{1000000})', "states"),
        ('%kind graph\nS -> "e"(a b){1000000}', "states"),
        ("S -> " + "(" * 50 + '"a"' + ")*****" * 50, "nesting"),
        ("S -> " + "(" * 90 + "/" + "(a" * 20 + ")*" * 20 + "/" + ")" * 90, "nesting"),
        ("S -> /" + "(" * 2000 + "a" + ")" * 2000 + "/", "nesting"),
        (r"S -> /[\x00-\U0010ffff]/", "grammar"),
        ("S -> a + a\n" * 30_000, "grammar"),
        ("S -> a #" + "." * 10**6, "grammar"),
    ],
    ids=range(13),
)
def test_loading_names_the_limit(text, limit, monkeypatch):
    monkeypatch.setattr(limits, "grammar", 10**6)
    with pytest.raises(GrammarError, match=rf"limits\.{limit}") as caught:
        Grammar.from_text(text)
    assert isinstance(caught.value, LimitError)


def test_a_count_keeps_its_value_behind_zeros():
    assert Grammar.from_text('S -> "a"{' + "0" * 5000 + "2}").shortest(2) == [["a", "a"]]


def test_a_long_file_is_not_read_to_its_end(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "grammar", 1000)
    with (tmp_path / "long.cfg").open("wb") as sparse:
        sparse.truncate(10**9)
    with pytest.raises(GrammarError, match=r"limits\.grammar"):
        Grammar.load(tmp_path / "long.cfg")


@pytest.mark.parametrize("use", [lambda grammar: grammar.parse("a"), Grammar.check, Grammar.to_nltk])
def test_the_subsets_of_all_nonterminals_count_together(use, monkeypatch):
    monkeypatch.setattr(limits, "states", 1000)
    use(Grammar.from_text(lines("N{at} -> /[ab]*a[ab]{{6}}/", 1)))
    with pytest.raises(GrammarError, match=r"limits\.states"):
        use(Grammar.from_text(lines("N{at} -> /[ab]*a[ab]{{6}}/", 100)))


@pytest.mark.parametrize("depth", [100, 300])
def test_everything_works_at_the_deepest_nesting(depth, monkeypatch, request):
    request.addfinalizer(partial(sys.setrecursionlimit, sys.getrecursionlimit()))
    monkeypatch.setattr(limits, "nesting", depth)
    grammar = Grammar.from_text("S -> " + '("b" ' * depth + '"a"' + ")?" * depth)
    assert Grammar.from_text(grammar.to_text()) == grammar
    assert grammar.parse(grammar.sample(1)[0])
    assert grammar.to_lark().count("(") == depth


@pytest.mark.parametrize("last", ["a", "ε"])
def test_a_derivation_that_doubles_is_not_written_out(last, monkeypatch):
    monkeypatch.setattr(limits, "budget", 5000)
    grammar = Grammar.from_text(lines("A{at} -> A{next} A{next}", 1100) + f"A1100 -> {last}")
    for generate in (grammar.sample, grammar.shortest):
        with pytest.raises(LimitError, match="budget"):
            generate(1)


@pytest.mark.parametrize(
    "text",
    [
        "start: " + " ".join(f'"{at}"?' for at in range(40)),
        "start: A0\n" + lines("A{at}: A{next} A{next}", 60) + 'A60: "a"',
        'start: t{"a"}\nt{x}: x | t{p{x}}\np{x}: x',
        'start: t{"a"}\nt{x}: x | t{p{x,x}}\np{x,y}: x y',
    ],
    ids=range(4),
)
def test_larks_loader_is_stopped(text, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "budget", 40_000)
    (tmp_path / "wide.lark").write_text(text)
    with pytest.raises(GrammarError, match=r"limits\.budget"):
        Grammar.load(tmp_path / "wide.lark")
    assert sys.getprofile() is None


def test_an_error_lists_only_its_first_findings():
    with pytest.raises(GrammarError, match=r"and 80 more$") as caught:
        Grammar.from_text(lines('S -> "a" N{at}', 100))
    assert len(caught.value.diagnostics) == 100
