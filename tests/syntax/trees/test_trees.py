import copy
import json
import pickle
import random
from xml.etree import ElementTree

import lark
import pytest

from patrec_syntax import Grammar
from patrec_syntax.trees.svg import to_svg
from patrec_syntax.trees.text import to_brackets, to_json, to_outline
from patrec_syntax.trees.tree import ParseTree


def random_tree(rng, kind, depth=4):
    children = [
        random_tree(rng, kind, depth - 1)
        if depth and rng.random() < 0.6
        else lark.Token("T", rng.choice("ab"))
        for _ in range(rng.randint(0, 3))
    ]
    return kind(rng.choice(["S", "Longer"]), children)


@pytest.mark.parametrize("seed", range(30))
def test_it_behaves_as_a_lark_tree_does(seed):
    ours, theirs = (random_tree(random.Random(seed), kind) for kind in (ParseTree, lark.Tree))
    other = random_tree(random.Random(seed + 1), lark.Tree)
    assert (repr(ours), ours.pretty(), hash(ours)) == (repr(theirs), theirs.pretty(), hash(theirs))
    assert ours == theirs == pickle.loads(pickle.dumps(ours)) == copy.deepcopy(ours)
    assert (ours == other) == (theirs == other)

    def plain(node):
        if isinstance(node, lark.Tree):
            return {"name": node.data, "children": [plain(child) for child in node.children]}
        return {"symbol": node, "start": None, "end": None}

    assert json.loads(to_json(ours)) == plain(theirs)


@pytest.mark.parametrize("seed", range(15))
def test_drawn_labels_do_not_overlap(seed):
    rows = {}
    for label in ElementTree.fromstring(to_svg(random_tree(random.Random(seed), ParseTree))).iterfind(
        ".//{*}text"
    ):
        start = float(label.get("x")) - 4.2 * len(label.text)
        assert start > rows.get(label.get("y"), 0)
        rows[label.get("y")] = start + 8.4 * len(label.text)


def test_symbols_stay_text_in_a_drawing():
    symbols = ["<script>", "&amp;", "\x1b[31m"]
    drawing = ElementTree.fromstring(ParseTree("</text>", symbols)._repr_svg_())
    assert [label.text for label in drawing.iterfind(".//{*}text")] == ["</text>", *symbols[:2], "\\x1b[31m"]


def test_nothing_recurses():
    tree = Grammar.from_text("S -> a S | a").parse("a" * 5000).tree
    again = pickle.loads(pickle.dumps(tree))
    assert again == copy.deepcopy(tree)
    assert (hash(again), again.children[0].end_pos) == (hash(tree), 1)
    for shown in (
        repr(tree),
        tree.pretty(),
        to_brackets(tree),
        to_json(tree),
        to_outline(tree),
        to_svg(tree),
    ):
        assert shown.count("S") == 5000
