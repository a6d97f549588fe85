import random

import networkx
import nltk
import pytest
from lark import Tree

from patrec_base import InputError
from patrec_syntax.inputs.trees import FlatTree, as_tree, is_bracketed


def test_any_label_survives_being_written():
    rng = random.Random(0)
    for _ in range(200):
        labels = tuple("".join(rng.choices("a ()\\\"'\n木", k=rng.randint(1, 4))) for _ in range(4))
        tree = FlatTree(labels, (2, 1, 0, 0))
        assert as_tree(str(tree)) == as_tree(tree.to_lark()) == tree


def test_treebank_text_reads_as_in_nltk():
    text = "( (S (`` \") (NP (CD 1\\/2) (POS 's))\n\t(VP (VB go)) ('' \")) )"
    theirs = nltk.Tree.fromstring(text, remove_empty_top_bracketing=True)
    nodes = [theirs[position] for position in theirs.treepositions()]
    tree = as_tree(text)
    assert list(tree.labels) == [node if isinstance(node, str) else node.label() for node in nodes]
    assert list(tree.arities) == [0 if isinstance(node, str) else len(node) for node in nodes]
    assert [text[start:end] for start, end in tree.spans] == list(tree.labels)


@pytest.mark.parametrize(
    "text", ["", "()", "(a", "(a))", "(a) (b)", "a b", "(a (() b))", "((a) (b))", "f((x))", ")"]
)
def test_what_is_not_one_tree_is_refused(text):
    assert not is_bracketed(text)
    with pytest.raises(InputError, match="not a bracketed tree"):
        as_tree(text)


@pytest.mark.parametrize(
    "x",
    [
        networkx.Graph(),
        networkx.cycle_graph(3),
        networkx.DiGraph([(1, 0), (2, 0)]),
        networkx.Graph([(0, 1)], root=7),
        Tree({"a": float("nan")}, []),
        Tree({"a": 0}, []),
        Tree("", []),
    ],
)
def test_bad_graphs_and_labels_are_refused(x):
    with pytest.raises(InputError):
        as_tree(x)


def test_an_undirected_tree_hangs_from_its_root():
    assert str(as_tree(networkx.Graph([("a", "b"), ("b", "c")], root="b"))) == "(b a c)"
    assert len(as_tree(networkx.path_graph(5000))) == 5000


def test_commas_part_the_children_of_a_term_and_are_labels_elsewhere():
    text = "f(x, g(y,z), w)"
    tree = as_tree(text)
    assert tree == as_tree("(f x (g y z) w)")
    assert [text[start:end] for start, end in tree.spans] == list(tree.labels)
    assert as_tree("(S (CD 1,000) (, ,))").labels == ("S", "CD", "1,000", ",", ",")
    assert as_tree("S(x ,(,))").labels == ("S", "x", ",", ",")
