"""Reading a string grammar off trees, against NLTK."""

import nltk
import pytest

from patrec_base import InputError
from patrec_syntax import Grammar, Nonterminal, infer

TREES = [
    "(S (NP (PRP$ my) (NN dog)) (, ,) (VP (VBZ barks) (-LRB- -LRB-) (NP (NN NN))) (. .))",
    "(S (NP (NP (NN dog))) (VP (VBZ barks)) ('' \"))",
    "(S (NP-SBJ (# #) (NN ε)) (VP (VBZ |) (NP (NN dog))))",
]


def test_the_rules_and_weights_are_nltks():
    productions = [one for text in TREES for one in nltk.Tree.fromstring(text).productions()]
    theirs = {
        (str(one.lhs()), *((not isinstance(item, str), str(item)) for item in one.rhs())): one.prob()
        for one in nltk.induce_pcfg(nltk.Nonterminal("S"), productions).productions()
    }
    ours = {
        (rule.head, *((isinstance(item, Nonterminal), item.name) for item in rule.right)): rule.weight
        for rule in infer(TREES, method="treebank").rules
    }
    assert ours == pytest.approx(theirs)


@pytest.mark.parametrize("tags", [False, True])
def test_the_grammar_survives_as_text_and_derives_each_sentence(tags):
    grammar = infer(TREES, method="treebank", tags=tags)
    assert Grammar.from_text(grammar.to_text()) == grammar
    for text in TREES:
        assert grammar.parse(" ".join(pair[tags] for pair in nltk.Tree.fromstring(text).pos()))
    assert ("dog" in grammar.primitives, "PRP$" in grammar.primitives) == (not tags, tags)


def test_different_roots_get_a_start_above_them():
    grammar = infer(["(Start a b)", "(B c)", "(B c)", "(d)"], method="treebank", kind="tree")
    assert grammar.start == "Start'"
    assert [rule.weight for rule in grammar.rules if rule.head == "Start'"] == [0.5, 0.25, 0.25]


def test_a_deep_tree_smoothing_and_negatives():
    assert infer(["(S a " * 3000 + "b" + ")" * 3000], method="treebank").parse("aab")
    assert infer(TREES, method="treebank", smooth=True).parse("barks my")
    with pytest.raises(InputError, match="negatives"):
        infer(TREES[:1], TREES[1:], method="treebank")
