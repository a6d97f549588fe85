import math

import networkx as nx
import numpy as np
import pytest

from patrec_syntax import Edits, Grammar
from patrec_syntax.graphs.distance import graph_distance

FIGURES = Grammar.from_text("""
%kind graph
Figure    -> "wall"(a b) "wall"(b c) Roof(a c) [0.5] | "O"(a) "bond"(a b) "H"(b) [0.25]
Roof(a b) -> "roof"(a m) "roof"(m b) [0.6] | "roof"(a b) [0.4]
""")


def test_the_nearest_prototype_with_its_edits_and_correspondence():
    parse = FIGURES.parse("wall(p q) door(q r) roof(p t) roof(t r) smoke(t s)", edits=Edits(insert=3))
    assert parse.logp == pytest.approx(math.log(0.3) - 3)
    assert [str(edit) for edit in parse.edits] == [
        'delete "node" at node s',
        'substitute "wall" for "door" at edge q-r',
        'delete "smoke" at edge t-s',
    ]
    assert parse.best.is_best
    assert parse.best.distance.nodes == {"p": 0, "q": 1, "r": 2, "t": 3}
    assert [str(application) for application in parse.best.applications] == ["Figure", "Roof(p r)"]
    assert parse.best.applications[1].edges == [("p", "t", 0), ("t", "r", 0)]


def test_what_is_inserted_gets_a_new_name():
    parse = FIGURES.parse("O(new1)", edits=Edits())
    assert [str(edit) for edit in parse.edits] == [
        'insert "H" at node new2',
        'insert "bond" at edge new1-new2',
    ]
    assert parse.text == "O(new1) H(new2) bond(new1 new2)"


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_each_prototype_is_one_derivation_at_its_edit_distance(kind):
    rng, edits = np.random.default_rng(0), Edits(insert=0.5, delete=1.5)
    prototypes = [(graph, FIGURES.parse(graph).logp) for graph in FIGURES.shortest(3)]
    for _ in range(10):
        graph = kind()
        graph.add_nodes_from(
            (node, {"label": rng.choice([None, "O", "H"])}) for node in range(rng.integers(5))
        )
        for _ in range(len(graph)):
            graph.add_edge(*rng.integers(len(graph), size=2), label={"wall": rng.random(), "roof": 0.5})
        expected = [logp - graph_distance(graph, other, edits).cost for other, logp in prototypes]
        parse = FIGURES.parse(graph, edits=edits)
        assert [one.logp for one in parse.derivations(5)] == pytest.approx(sorted(expected, reverse=True))
        assert (parse.count(), parse.total()) == (3, pytest.approx(np.logaddexp.reduce(expected)))
        assert parse.expected_counts()[:2].sum() == pytest.approx(1)
        assert len(parse.readings(5)) == 3
        assert all(FIGURES.parse(one.pattern) for one in parse.derivations(3))


def test_posteriors_and_where():
    graph = nx.Graph([(0, 1, {"label": "bond"})])
    graph.add_node(0, label={"O": 0.9, "H": 0.1})
    parse = FIGURES.parse(graph, edits=Edits())
    assert parse.posteriors()[0, 1, "O"] == pytest.approx(math.exp(parse.logp - parse.total()))
    assert parse.lattice.logps[parse.leaves[0].arc] == pytest.approx(math.log(0.9))
    assert "roof" in FIGURES.parse(graph, edits=Edits(), where=lambda symbols: "O" not in symbols).symbols


def test_forbidden_edits_reject():
    parse = FIGURES.parse("O(a)", edits=Edits(insert=math.inf))
    assert parse.verdict == "rejected"
    assert "edits" in str(parse.failure)
