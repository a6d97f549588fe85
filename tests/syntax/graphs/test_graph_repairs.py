"""Repairs under recursive grammars, against the edit distance to each of their small graphs."""

import math
import random
from functools import cache

import networkx as nx
import pytest

from patrec_syntax import Edits, Grammar, graph_distance

GRAMMARS = {
    "circuits": 'S -> P(a b)\nP(a b) -> "e"(a b) [0.5] | "f"(a b) [0.2]'
    ' | P(a m) P(m b) [0.9] | "f"(a b) P(a b) [0.4]',
    "rings": 'S -> "e"(a b) P(b a)\nP(a b) -> "e"(a b) | "e"(a m) "e"(m n) P(n b)',
    "chains": 'S -> "A"(a) C(a)\nC(a) -> [0.3] | "e"(a b) "B"(b) C(b) [0.5] | "f"(a b) C(b) [0.2]',
}


@cache
def grammar(name):
    return Grammar.from_text("%kind graph\n" + GRAMMARS[name])


@cache
def small_graphs(name):
    return [
        (graph, grammar(name).parse(graph).logp)
        for graph in grammar(name).shortest(4 if name == "rings" else 70)
    ]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("name", GRAMMARS)
def test_the_best_repair_leads_to_the_nearest_graph(name, seed):
    chance = random.Random(seed)
    graph, size = chance.choice([nx.MultiDiGraph, nx.MultiGraph])(), chance.randint(1, 3)
    graph.add_nodes_from((node, {"label": chance.choice([None, None, "A", "B"])}) for node in range(size))
    for _ in range(chance.randint(0, 3)):
        graph.add_edge(chance.randrange(size), chance.randrange(size), label=chance.choice("eefg"))
    edits = Edits(*[chance.choice([2, 3])] * 3)
    parse = grammar(name).parse(graph, edits)
    nearest = max(logp - graph_distance(graph, other, edits).cost for other, logp in small_graphs(name))
    assert (parse.logp, parse.best.is_best) == (pytest.approx(nearest), True)
    paid = sum(edit.cost for edit in parse.edits)
    assert parse.logp == pytest.approx(grammar(name).parse(parse.pattern).logp - paid)
    assert parse.best.to_svg().startswith("<svg")


def test_nodes_come_and_go():
    triangle = "e(a b) e(b c) e(c a)"
    grown = grammar("rings").parse(triangle, Edits(delete={"node": 9}))
    assert (len(grown.pattern), grown.logp) == (4, -4)
    assert 'insert "node" at node new1' in map(str, grown.edits)
    spur = grammar("rings").parse("e(a b) e(b a) e(b c)", edits=True)
    assert list(map(str, spur.edits)) == ['delete "e" at edge b-c', 'delete "node" at node c']
    assert grammar("chains").parse("ε", edits=True).text == "A(new1)"


def test_rejected_means_that_no_repair_exists():
    assert grammar("rings").parse("e(a b)", Edits(insert=math.inf)).verdict == "rejected"
    assert grammar("rings").parse("e(a b) e(b c)", Edits(delete=math.inf), budget=100).verdict == "undecided"


def test_free_nodes_leave_the_best_unproved():
    with pytest.warns(UserWarning, match="lower bound"):
        assert not grammar("rings").parse("e(a b)", Edits(insert={"node": 0})).best.is_best
