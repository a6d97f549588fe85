"""Whatever a grammar holds, `from_text` reads back what `to_text` writes."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from patrec_syntax import Check, Edits, Grammar, Nonterminal, Primitive, Rule
from patrec_syntax.library import library
from patrec_syntax.rules.directives import Example
from patrec_syntax.rules.expressions import AnyOf, Group, Repeat

characters = st.sampled_from("aAn0_ \n\t\r\\\"'“”’<>/[]^-|#%$ε*(){}.→\0\xa0\ufeff\u0301\ud800é😀\U000e0001")
names = st.lists(characters, min_size=1, max_size=3).map("".join) | st.sampled_from(
    ["->", "%start", "S'", "..."]
)
symbols = st.builds(Primitive, names) | st.builds(Nonterminal, names)
sets = st.sets(characters).filter(lambda members: len(members) != 1).map(sorted).map(tuple).map(AnyOf)
bounds = st.sampled_from([(0, 1), (0, None), (1, None), (2, None), (2, 2), (0, 0), (1, 3)])


def compounds(inner):
    options = st.lists(st.lists(inner, max_size=2).map(tuple), min_size=1, max_size=2)
    return options.map(tuple).map(Group) | st.builds(lambda item, both: Repeat(item, *both), inner, bounds)


items = st.recursive(symbols | sets, compounds, max_leaves=4)
costs = st.sampled_from([0, 0.1, 1, 2e-7, math.inf])
tables = costs | st.dictionaries(st.none() | names, costs, max_size=2)
pairs = st.dictionaries(st.none() | names | st.tuples(names, names), costs, max_size=2)


@st.composite
def grammars(draw):
    heads = draw(st.lists(st.builds(Nonterminal, names), min_size=1, max_size=3))
    context = st.lists(symbols, max_size=1) if draw(st.booleans()) else st.just([])
    weights = st.sampled_from([1, 1, 0.3, 1e-300, 1 / 3])
    rules = [Rule([*draw(context), head], draw(st.lists(items, max_size=3)), draw(weights)) for head in heads]
    parts = [None, heads[0].name] if all(len(rule.left) == 1 for rule in rules) else [None]
    return Grammar(
        rules,
        draw(st.sampled_from(heads)),
        primitives=draw(st.lists(names | st.just(heads[0].name), max_size=2)),
        closed=draw(st.booleans()),
        whole_words=draw(st.booleans()),
        edits=draw(st.none() | st.builds(Edits, tables, tables, pairs)),
        checks=draw(
            st.lists(st.builds(Check, st.just("iso7064.mod_11_2"), st.sampled_from(parts)), max_size=1)
        ),
        examples=draw(st.lists(st.builds(Example, st.just("") | names, st.booleans()), max_size=2)),
        allow_undefined=True,
    )


@given(grammars())
@settings(max_examples=200)
def test_any_grammar_comes_back_from_a_file(load, grammar):
    again = load(grammar.to_text(), ".grammar")
    assert again == grammar
    assert (again.examples, again.declared) == (grammar.examples, grammar.declared)


@pytest.mark.parametrize("name", library())
def test_the_library_comes_back(name):
    grammar = Grammar.load(library()[name])
    assert Grammar.from_text(grammar.to_text()) == grammar


def test_a_choice_among_nothing_still_matches_nothing():
    grammar = Grammar([Rule("S", [Group(())]), Rule("S", "a", 1e20)])
    again = Grammar.from_text(grammar.to_text())
    assert not again.parse("")
    assert again.parse("a").logp == pytest.approx(math.log(1e20))


def test_escapes_count_only_after_a_dollar():
    grammar = Grammar.from_text(r'S -> "\n" $"\n\x41\u00e9\\\"\q"')
    assert list(grammar.primitives) == ["\\n", '\nAé\\"\\q']
