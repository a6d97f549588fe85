import random

import pytest

from patrec_syntax import Grammar, Nonterminal, Primitive, Rule
from patrec_syntax.lint.reachability import reachable_symbols
from patrec_syntax.rules.lengths import Lengths

NAMES = "SABC"


def findings(text):
    return [(found.code, found.place.line, found.place.column) for found in Grammar.from_text(text).check()]


def random_rules(rng, wide):
    def symbols(count):
        return rng.choices(NAMES + "ab", k=count)

    rules = [Rule(name, symbols(rng.randint(0, 2))) for name in [*NAMES, *rng.choices(NAMES, k=2)]]
    rules += [Rule([*symbols(1), rng.choice(NAMES)], symbols(rng.randint(1, 2))) for _ in range(wide)]
    return Grammar(rules, "S").rules


def forms_from(name, rules, longest=5):
    """Every sentential form that has a derivation through short forms."""
    forms = [(Nonterminal(name),)]
    seen = set(forms)
    for form in forms:
        for rule in rules:
            for at in range(len(form)):
                if form[at : at + len(rule.left)] == rule.left:
                    new = form[:at] + rule.right + form[at + len(rule.left) :]
                    if len(new) <= longest and new not in seen:
                        seen.add(new)
                        forms.append(new)
    return forms


def is_sentence(form):
    return all(isinstance(symbol, Primitive) for symbol in form)


@pytest.mark.parametrize("seed", range(40))
def test_the_fixed_points_are_exact_for_context_free_rules(seed):
    rules = random_rules(random.Random(seed), wide=0)
    erased = [
        Rule(rule.left, [item for item in rule.right if isinstance(item, Nonterminal)]) for rule in rules
    ]
    assert reachable_symbols(rules, "S") == {symbol for form in forms_from("S", rules) for symbol in form}
    assert Lengths(rules).keys() == {name for name in NAMES if () in forms_from(name, erased, longest=4)}


@pytest.mark.parametrize("seed", range(40))
def test_nothing_false_is_reported_above_type_2(seed):
    rules = random_rules(random.Random(seed), wide=3)
    forms = forms_from("S", rules, longest=4)
    applied = {
        rule.left
        for rule in rules
        for form in forms
        for at in range(len(form))
        if form[at : at + len(rule.left)] == rule.left
    }
    grammar = Grammar.from_text(Grammar(rules, "S").to_text())
    for found in grammar.check():
        if found.code == "unreachable":
            assert (
                next(rule for rule in grammar.rules if rule.place.line == found.place.line).left
                not in applied
            )
        assert found.code != "empty-language" or not any(map(is_sentence, forms))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("S -> a\nA -> b | c\nA -> d", [("unreachable", 2, 1)]),
        ("%start A\nS -> a\nA -> b", [("unreachable", 2, 1)]),
        ("S -> a | A\nA -> B\nB -> b B", [("unproductive", 2, 1), ("unproductive", 3, 1)]),
        ('S -> "a" A*\nA -> "b" A', [("unproductive", 2, 1)]),
        ("%primitives a\nS -> a | /\\d/", [("unproductive", 2, 10)]),
        ("S -> a S", [("empty-language", 1, 1)]),
        ("S -> a | b\nS -> a [0.5]", [("duplicate-rule", 2, 6)]),
        ("S -> a A | a\nA -> b\nX A -> b b", [("unreachable", 3, 1)]),
        ("S -> a A B\nA B -> B A\nA -> a", [("empty-language", 1, 1), ("unproductive", 2, 3)]),
        ("S -> a B\nB -> b\nB a -> a a", [("unreachable", 3, 1)]),
        ("S -> B a\na B -> a b", [("empty-language", 1, 1), ("unreachable", 2, 1), ("unproductive", 2, 3)]),
        ("S -> X A X\nX A -> a a", [("empty-language", 1, 1)]),
        ("S -> a B [2]\na B -> a b [3]", [("idle-weight", 1, 6)]),
    ],
)
def test_each_fault_is_found_in_its_place(text, expected):
    assert findings(text) == expected


def test_an_import_may_have_more_than_is_needed(tmp_path):
    (tmp_path / "parts.grammar").write_text("digit -> /[0-9]/\nletter -> /[a-z]/")
    (tmp_path / "only.grammar").write_text('%import "parts"')
    (tmp_path / "main.grammar").write_text('%import "parts"\nnumber -> digit+\nspare -> "x"')
    assert Grammar.load(tmp_path / "only.grammar").check() == []
    assert [found.message for found in Grammar.load(tmp_path / "main.grammar").check()] == [
        "`spare` cannot be reached from the start symbol `number`"
    ]


def test_rules_built_in_python_need_no_places():
    grammar = Grammar([Rule("S", "a"), Rule("S", "a"), Rule("A", "A")])
    assert {(found.code, found.place) for found in grammar.check()} == {
        (code, None) for code in ("duplicate-rule", "unreachable", "unproductive")
    }


def test_an_undefined_name_is_a_warning_where_it_is_allowed():
    (found,) = Grammar([Rule("Sum", "a"), Rule("Sum", "Summ b")], allow_undefined=True).check()
    assert (found.code, found.severity, found.hint) == ("undefined-name", "warning", "did you mean `Sum`?")


def test_a_lark_file_is_checked_over_its_tokens(tmp_path):
    path = tmp_path / "sums.lark"
    path.write_text('start: e\ne: e "+" e | NAME | loop\nloop: "(" loop\nNAME: /[a-z]+/\n%ignore " "')
    assert [(found.place.line, found.message) for found in Grammar.load(path).check()] == [
        (2, "the grammar is ambiguous: `NAME + NAME + NAME` has 2 trees"),
        (3, "`loop` derives no string"),
    ]
