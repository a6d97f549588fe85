"""Graphs and trees that are too large, or whose labels and attributes are awkward."""

import math
from xml.etree.ElementTree import fromstring

import networkx as nx
import pytest
from lark import Tree

import patrec
from patrec_base import LimitError, limits
from patrec_syntax import Grammar, Nonterminal, Primitive, Rule, graph_distance, tree_distance
from patrec_syntax.graphs.distance import comparison
from patrec_syntax.rules.expressions import Hyperedge

PATHS = Grammar.from_text('%kind graph\nS -> P(a)\nP(a) -> | "edge"(a b) P(b)')
TREES = Grammar.from_text("%kind tree\nS -> _(S*)")
SHOWN = {
    "<b>&amp;]]>": "<b>&amp;]]>",
    "it's": "it's",
    "\x00\x0b": "\\x00\\x0b",
    "\ud800\uffff": "\\ud800\\uffff",
    "\u202eab": "\\u202eab",
    "שלום": "שלום",
    "x" * 500: "x" * 500,
}


def texts(parse):
    root = fromstring(parse.best.to_svg().encode())
    assert {element.tag.rpartition("}")[2] for element in root.iter()} <= {"svg", "rect", "path", "g", "text"}
    return [element.text for element in root.iter() if element.text]


@pytest.mark.parametrize(("label", "shown"), SHOWN.items(), ids=range(len(SHOWN)))
def test_symbols_stay_text_in_pictures(label, shown):
    assert texts(TREES.parse(Tree(label, [label]))).count(shown) == 2
    right = [Hyperedge(Primitive(label), nodes) for nodes in (("a",), ("a", "b"))]
    graph = nx.DiGraph([(label, 1, {"label": label})])
    graph.add_node(label, label=label)
    found = texts(Grammar([Rule(Nonterminal("S"), right)], kind="graph").parse(graph))
    assert found[0] == (shown if len(shown) <= 14 else shown[:13] + "…")
    assert not label.isprintable() or found[-1].count(label) == 4


def test_the_ends_of_an_edge_keep_their_order_in_any_script():
    assert any("(א\u200e ב\u200e)" in text for text in texts(PATHS.parse("(א ב)")))


@pytest.mark.parametrize("far", [math.nan, 1e308, 10**400, 1e-320, 1e9, "left"], ids=lambda far: str(far)[:6])
def test_any_coordinates_can_be_drawn(far):
    graph = nx.path_graph(3, nx.DiGraph)
    nx.set_node_attributes(graph, {0: (0, 0), 1: (0, 0), 2: (far, 0)}, "pos")
    picture = PATHS.parse(graph).best.to_svg()
    assert "nan" not in picture
    assert 100 < int(fromstring(picture).get("width")) < 2000


def test_a_deleted_node_is_drawn():
    parse = Grammar.from_text('%kind graph\nS -> "edge"(a b)').parse("(a b) (b c)", edits=True)
    assert {"a", "b", "c"} <= set(texts(parse))


def test_a_label_of_nan_is_missing():
    graph = nx.DiGraph([("f", "x", {"label": math.nan})])
    graph.add_node("f", label=math.nan)
    assert (PATHS.parse(graph).text, TREES.parse(graph).text) == ("(f x)", "(f x)")


def test_what_holds_itself_meets_a_limit(monkeypatch):
    tree, graph = Tree("a", []), nx.path_graph(2)
    tree.children += [tree, tree]
    graph.nodes[0]["self"] = graph.nodes[0]
    with pytest.raises(LimitError, match="`nesting`"):
        patrec.train({"a": [graph], "b": [nx.path_graph(3)]})
    monkeypatch.setattr(limits, "chart", 10_000)
    with pytest.raises(LimitError, match="holds itself"):
        TREES.parse(tree)


def test_distances_and_repairs_name_their_limits(monkeypatch):
    monkeypatch.setattr(limits, "work", 5000)
    monkeypatch.setattr(limits, "chart", 50_000)
    with pytest.raises(LimitError, match="`work`"):
        graph_distance(nx.complete_graph(12), nx.complete_graph(12))
    with pytest.raises(LimitError, match="`chart`"):
        graph_distance(*[nx.MultiGraph([(0, 1)] * 200)] * 2)
    with pytest.raises(LimitError, match="`work`"):
        tree_distance(*["(a " * 200 + ")" * 200] * 2)
    with pytest.raises(LimitError, match="too large to repair"):
        Grammar.from_text('%kind tree\nS -> "a"(S*)').parse(f"(a{' b' * 1500})", edits=True)


def test_a_long_comparison_gives_the_same_in_its_own_thread(monkeypatch):
    monkeypatch.setattr(comparison, "_WORK_PER_CALL", 100)
    assert graph_distance(nx.path_graph(3), nx.cycle_graph(4)).cost == 3


@pytest.mark.parametrize("edits", [None, True])
def test_accents_match_whether_composed_or_not(edits):
    for rules, text in ('tree\nS -> "é"("é")', "(é é)"), ('graph\nS -> "é"(a b)+', "é(a b)"):
        parse = Grammar.from_text("%kind " + rules).parse(text.replace("é", "e\u0301"), edits)
        assert (parse.text, parse.edits) == (text, [])
