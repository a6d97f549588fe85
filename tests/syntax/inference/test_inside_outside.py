"""Re-estimating weights, against counts over listed derivations."""

import math
from collections import Counter
from itertools import pairwise

import pytest

from patrec_base import InputError, LimitError
from patrec_syntax import Grammar, Lattice, infer
from patrec_syntax.inference.algorithms.weighting.reweighting import fits

AMBIGUOUS = "S -> S S [2] | A | a \n A -> a | b [3] | a A"


def learned(samples, grammar=None, **options):
    given = Grammar.from_text(grammar) if grammar else None
    return infer(samples, method="inside-outside", grammar=given, **options)


def weights(grammar):
    return [rule.weight for rule in grammar.rules]


def test_one_round_is_the_mean_over_all_derivations():
    samples, counts = ["aab", "ba", "ba", "aaaa"], Counter()
    start = Grammar.from_text("S -> S S [0.5] | A [0.25] | a [0.25] \n A -> a [0.2] | b [0.6] | a A [0.2]")
    for sample in samples:
        derivations = start.parse(sample).derivations(10_000)
        total = sum(math.exp(one.logp) for one in derivations)
        for one in derivations:
            for node in one.tree.iter_subtrees():
                right = tuple(str(getattr(child, "data", child)) for child in node.children)
                counts[node.data, right] += math.exp(one.logp) / total
    expected = [
        counts[rule.head, tuple(item.name for item in rule.right)]
        / sum(count for (head, _), count in counts.items() if head == rule.head)
        for rule in start.rules
    ]
    assert weights(learned(samples, AMBIGUOUS, rounds=1)) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("text", [AMBIGUOUS, "S -> S S | a | b | ε", 'S -> /[ab]/+ | "a" S | S "b"?  "a"'])
def test_the_likelihood_rises_in_every_round(text):
    logps = [fit.logp for fit in fits(Grammar.from_text(text), {"aab": 2, "ba": 1, "abaa": 1}, 20)]
    assert len(logps) > 2
    assert all(after > before for before, after in pairwise(logps))


def test_the_form_and_the_directives_stay():
    text = """
        %start sum
        %edits insert 2
        %accept "1"
        term -> /[0-9]/+ | "sin" "(" sum ")" | "x"
        sum -> sum "+" term | term
        idle -> "y" [3] | "z"
    """
    given, result = Grammar.from_text(text), learned(["12+3", "sin( 4 )"], text)
    assert [(rule.left, rule.right) for rule in result.rules] == [
        (rule.left, rule.right) for rule in given.rules
    ]
    assert (result.start, result.edits, result.examples) == (given.start, given.edits, given.examples)
    assert weights(result) == pytest.approx([0.75, 0.25, 1e-9, 0.25, 0.75, 0.75, 0.25])
    assert Grammar.from_text(result.to_text()) == result


def test_lattices_give_the_weights_that_explain_them():
    sure, unsure = Lattice.from_probs([[1, 0]], "ab"), Lattice.from_probs([[0.2, 0.8]], "ab")
    # The maximum of p (0.2 p + 0.8 (1 - p))^3 is at p = 1/3.
    assert weights(learned([sure, unsure, unsure, unsure], "S -> a | b")) == pytest.approx(
        [1 / 3, 2 / 3], abs=0.01
    )


def test_samples_that_do_not_parse_are_reported():
    with pytest.warns(UserWarning, match=r"Left out 2 of 3 samples.*`ba`"):
        result = learned(["ab", "ba", "ba"], "S -> a S b | ε")
    assert "Left out 2 of 3" in result.comment
    with pytest.raises(InputError, match=r"none of the samples.*lattice 1"):
        learned([Lattice.from_probs([[1.0]], "b")], "S -> a")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"grammar": "S -> a B \n a B -> a"}, "type 2 or 3"),
        ({"grammar": "S -> a | b", "negatives": ["b"]}, "accepts the negative sample `b`"),
        ({"rounds": 0}, "whole number"),
    ],
)
def test_what_cannot_be_done_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        learned(["a"], **options)


def test_long_strings_and_smoothing():
    assert weights(learned(["a" * 2999 + "b"], "S -> a S | b")) == pytest.approx(
        [2999 / 3000, 1 / 3000], rel=1e-3
    )
    assert learned(["ab"], "S -> a b", smooth=True).parse("ba")
    with pytest.raises(LimitError, match="too long"):
        learned(["a" * 3000])


def test_a_random_start_finds_the_structure_and_derives_every_sample():
    samples = ["", "ab", "ab", "ab", "aabb", "aaabbb"]
    result = learned(samples, nonterminals=4, rounds=30)
    assert all(map(result.parse, samples))
    assert result.parse("aaaabbbb").total() > result.parse("aaababbb").total() + 3
    assert learned([*samples, "c" * 100], nonterminals=2, rounds=2).parse("c" * 100)


def test_without_a_grammar_the_empty_string_is_learned_and_smoothing_covers_the_negatives():
    assert infer([""], method="inside-outside").parse("")
    assert infer([""], ["c"], "inside-outside", smooth=True).parse("cc")
