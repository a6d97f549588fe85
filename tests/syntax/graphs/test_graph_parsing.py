"""Parsing graphs: against independent checks, at size, and in every form that an input can take."""

import math
import pickle
import random
from xml.etree import ElementTree

import networkx as nx
import pytest

import patrec
from patrec_base import InputError, limits
from patrec_syntax import Edits, Grammar, GrammarError
from patrec_syntax.budget import OutOfBudget
from patrec_syntax.graphs.drawing.placement import placed
from patrec_syntax.graphs.text import graph_text, read_graph

CLASSES = [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]


def grammar(rules):
    return Grammar.from_text(f"%kind graph\n{rules}")


CIRCUITS = grammar(
    'Circuit -> Part(a b)\nPart(a b) -> "edge"(a b) | Part(a m) Part(m b) | Part(a b) Part(a b)'
)
WEIGHTED = grammar(
    'Part(a b) -> "R"(a b) [0.4] | "C"(a b) [0.1] | Part(a m) Part(m b) [0.3] | Part(a b) Part(a b) [0.2]'
)
LAYERED = grammar("""
    Circuit       -> Element(a b) | Series(a b)
    Element(a b)  -> "edge"(a b) | Parallel(a b)
    Series(a b)   -> Element(a m) Element(m b) | Element(a m) Series(m b)
    Branch(a b)   -> "edge"(a b) | Series(a b)
    Parallel(a b) -> Branch(a b) Branch(a b) | Branch(a b) Parallel(a b)
""")
TREES = [
    grammar('Tree(a) -> ε | Tree(a) "edge"(a b) Tree(b)'),
    grammar('Tree(a) -> ("edge"(a b) Tree(b))*'),
    grammar('Tree(a) -> ε [0.5] | Tree(a) Tree(a) [0.2] | "edge"(a b) Tree(b) [0.3]'),
]


def reduces(graph, source, sink):
    """Series and parallel reduction to the one edge from source to sink."""
    both = (lambda *ends: {ends}) if graph.is_directed() else (lambda *ends: {ends, ends[::-1]})
    nodes, edges = set(graph), set().union(*(both(*edge) for edge in graph.edges()))
    while True:
        for node in nodes - {source, sink}:
            before, after = {a for a, b in edges if b == node}, {b for a, b in edges if a == node}
            if (
                node not in before
                and len(before | after) == 2
                and len(before) == len(after) == len(both(0, 1))
            ):
                ends = (*before, *after) if graph.is_directed() else before
                nodes, edges = nodes - {node}, {edge for edge in edges if node not in edge} | both(*ends)
                break
        else:
            return len(nodes) == 2 and edges == both(source, sink)


def grown(size, chance, newest=False):
    edges = [(0, 1)]
    for node in range(2, size + 1):
        start, end = edges.pop(-1 if newest else chance.randrange(len(edges)))
        edges += chance.sample(chance.choice([[(start, end)] * 2, [(start, node), (node, end)]]), 2)
    return chance.sample(edges, size)


@pytest.mark.parametrize("kind", CLASSES)
def test_series_parallel_reduction(kind):
    chance, verdicts = random.Random(0), set()
    for _ in range(100):
        graph = kind(grown(chance.randint(1, 10), chance))
        for _ in range(chance.randint(0, 2)):
            graph.add_edge(chance.choice(list(graph)), chance.choice([*graph, chance.randrange(20)]))
        expected = any(reduces(graph, source, sink) for source in graph for sink in graph if source != sink)
        verdicts.add(expected)
        for rules in (CIRCUITS, LAYERED):
            assert rules.parse(graph).verdict == ("accepted" if expected else "rejected")
    assert verdicts == {True, False}


@pytest.mark.parametrize("rules", TREES)
def test_is_tree(rules):
    for seed in range(80):
        graph = nx.gnm_random_graph(1 + seed % 7, seed % 7 + (seed % 5 == 0), seed=seed)
        assert bool(rules.parse(graph)) == nx.is_tree(graph)
        directed = nx.gnm_random_graph(1 + seed % 4, seed % 4, seed=seed, directed=True)
        assert bool(rules.parse(directed)) == nx.is_arborescence(directed)


LARGE = {
    "random": lambda chance: grown(1000, chance),
    "nested": lambda chance: grown(1000, chance, newest=True),
    "chain": lambda chance: [(node, node + 1) for node in chance.sample(range(3000), 3000)],
    "alike": lambda _: [edge for node in range(2, 52) for edge in ((0, node), (node, 1))],
    "different": lambda _: [
        e for n in range(50) for e in nx.utils.pairwise([0, *range(2 + 50 * n, 2 + 51 * n), 1])
    ],
}


@pytest.mark.parametrize("shape", LARGE)
def test_large_circuits_take_a_fraction_of_the_budget(shape):
    edges = LARGE[shape](random.Random(1))
    for kind, rules in ((nx.MultiDiGraph, CIRCUITS), (nx.MultiGraph, LAYERED)):
        parse = rules.parse(kind(edges), budget=500_000)
        assert len(parse.best.applications[0].edges) == len(edges)
    start, end = edges[0]
    assert CIRCUITS.parse(nx.MultiDiGraph([*edges, (end, start)]), budget=500_000).verdict == "rejected"


def test_weights_that_cannot_differ_need_no_second_search():
    graph = nx.MultiGraph(grown(300, random.Random(2)))
    nx.set_edge_attributes(graph, {edge: {"R": 0.1, "C": 0.9} for edge in graph.edges}, "label")
    parse = WEIGHTED.parse(graph, budget=100_000)
    series = len(graph) - 2
    assert parse.best.is_best
    assert parse.logp == pytest.approx(
        300 * math.log(0.09) + series * math.log(0.3) + (299 - series) * math.log(0.2)
    )


def test_trees_with_hubs():
    chance = random.Random(0)
    graph = nx.Graph([(chance.randrange(min(node, 3)), node) for node in range(1, 400)])
    assert all(rules.parse(graph, budget=100_000) for rules in TREES[:2])


def test_a_derivation_gives_each_rule_its_nodes_and_each_primitive_its_edge():
    assert CIRCUITS.parse(nx.path_graph(7, nx.DiGraph)).count() == 42
    assert CIRCUITS.parse(nx.path_graph(7)).count() == 2 * 42
    assert CIRCUITS.parse(nx.MultiDiGraph([(0, 1)] * 3)).count() == 2 * math.factorial(3)
    assert grammar('S -> "edge"(a a) | "edge"(b b)').parse(nx.Graph([(0, 0)])).count() == 1
    assert grammar('S -> X(a b)\nX(a b) -> X(b a) | "edge"(a b)').parse("(a b)").count() == math.inf


def test_past_the_budget():
    bundle = nx.MultiDiGraph([(0, 1)] * 30)
    assert CIRCUITS.parse(bundle, budget=50).verdict == "undecided"
    with pytest.raises(OutOfBudget, match="too many derivations"):
        CIRCUITS.parse(bundle, budget=20_000).count()


def test_a_derivation_that_may_not_be_the_best_says_so():
    rules = grammar('P(a b) -> "edge"(a b) [0.4] | P(a m) P(m b) [0.3] | "edge"(a m) "edge"(m b) [0.2]')
    path = nx.path_graph(41, nx.DiGraph)
    with pytest.warns(UserWarning, match="lower bound") as caught:
        hasty, full = rules.parse(path, budget=4000).best, rules.parse(path).best
    assert [warning.filename for warning in caught] == [__file__]
    assert "not the best" in repr(hasty)
    assert (hasty.is_best, full.is_best) == (False, True)
    assert hasty.logp <= full.logp == pytest.approx(20 * math.log(0.2) + 19 * math.log(0.3))


def test_directed_multigraphs_that_differ_only_in_multiplicity():
    rules = grammar('S -> "edge"(a b) "edge"(a b) "edge"(b c)')
    assert rules.parse(nx.MultiDiGraph([(0, 1), (0, 1), (1, 2)]))
    assert not rules.parse(nx.MultiDiGraph([(0, 1), (1, 2), (1, 2)]))


@pytest.mark.parametrize(
    ("rules", "accepted", "rejected"),
    [
        ('S -> "e"(a a) Node(b)\nNode(a) -> ε', ["e(1 1) (2)"], ["e(1 2)", "e(1 1)", "e(1 1) x(2)"]),
        ('S -> ε | S "x"(a)', ["ε", "x(1) x(2) x(3)"], ["(1)", "x(1 2)"]),
        ('S -> "e"(a b) "e"(c d)', ["e(1 2) e(3 4)"], ["e(1 2) e(2 3)", "e(1 2) e(1 2)"]),
        (
            'S -> "hub"(h) "e"(h a){2,3} "x"(h)?',
            ["hub(0) e(0 1) e(0 2)"],
            ["hub(0) e(0 1) e(0 1)", "hub(0) e(0 1)"],
        ),
        (
            'S -> "p"(a) "p"(b) ("e"(a b) | "f"(a m) "f"(m b))+',
            ["p(1) p(2) f(1 3) f(3 2) e(1 2)"],
            ["p(1) p(2)"],
        ),
    ],
)
def test_loops_lone_nodes_components_and_repetition(rules, accepted, rejected):
    verdicts = [grammar(rules).parse(text).verdict for text in accepted + rejected]
    assert verdicts == ["accepted"] * len(accepted) + ["rejected"] * len(rejected)


def test_uncertain_labels():
    graph = nx.DiGraph([(0, 1, {"label": {"R": 0.3, "C": 0.7}}), (1, 2, {"label": {"L": 0.5, "C": 0.5}})])
    parse = WEIGHTED.parse(graph)
    assert [reading.symbols for reading in parse.readings(5)] == [["R", "C"], ["C", "C"]]
    assert parse.posteriors()[0, 1, "R"] == pytest.approx(0.12 / 0.19)
    assert parse.expected_counts() == pytest.approx([0.12 / 0.19, 1 + 0.07 / 0.19, 1, 0])
    assert WEIGHTED.parse(graph, where=lambda labels: "R" not in labels).symbols == ["C", "C"]
    assert graph_text(parse.pattern) == "R(0 1) C(1 2)"


def test_readings_are_distinct_whatever_the_order_of_reading():
    graph = nx.MultiDiGraph([(0, 1, {"label": {"R": 0.5, "C": 0.5}})] * 5)
    assert len({tuple(reading.symbols) for reading in WEIGHTED.parse(graph).readings(100)}) == 32


def test_what_each_rule_covered():
    parse = WEIGHTED.parse("R(s m) C(m t) R(s t)")
    (series,) = (one for one in parse.best.applications if "m" in one.names)
    assert (series.names, series.edges) == ({"a": "s", "b": "t", "m": "m"}, [("s", "m", 0), ("m", "t", 0)])
    assert sorted(leaf.key for leaf in parse.tree.scan_values(bool)) == [
        ("m", "t", 0),
        ("s", "m", 0),
        ("s", "t", 0),
    ]
    assert (parse.steps.start, sorted(parse.steps[-1].form)) == ("Part(s t)", ["C(m t)", "R(s m)", "R(s t)"])
    assert pickle.loads(pickle.dumps(parse)).tree == parse.tree


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("circuit", "Q(a b)", 'unexpected "Q" on the edge a-b; expected "C", "L" or "R"'),
        ("circuit", "R(a a)", "no rule has a primitive on any loop"),
        ("circuit", "R(a b) R(c d)", "2 connected components"),
        ("circuit", "undirected R(o a) R(o b) R(o c)", "not series-parallel"),
        ("circuit", "R(a b) R(b a)", "no rule for circuit finds nodes"),
        ("alkane", "C(c) H(1) (c 1)", 'like c, which has the label "C", 0 edges in and 1 out'),
        ("flowchart", "start(s) (s c) if(c) yes(c t) task(t) (t c) yes(c e) end(e)", "the furthest needs"),
    ],
)
def test_a_rejection_says_why(name, text, reason):
    assert reason in patrec.grammar(name).parse(text).failure.reason


def test_a_dense_graph_is_rejected_without_a_search():
    rules = grammar(
        'S -> T(a)\nT(a) -> ε | T(a) P(a b) T(b)\nP(a b) -> "edge"(a b) | P(a m) P(m b) | P(a b) P(a b)'
    )
    assert "treewidth 2" in rules.parse(nx.complete_graph(30), budget=5000).failure.reason


def test_corrections():
    text = "R(a m) Q(m b) R(b a)"
    relabelled = WEIGHTED.parse("R(a m) Q(m b)", Edits(math.inf, math.inf, 2))
    assert ([str(edit) for edit in relabelled.edits], relabelled.count()) == (
        ['substitute "R" for "Q" at edge m-b'],
        4,
    )
    assert [edit.kind for edit in WEIGHTED.parse(text, edits=True).edits] == ["delete"]
    joined = WEIGHTED.parse("R(a b) R(c d)", edits=True)
    assert [edit.kind for edit in joined.edits] == ["insert"]
    assert WEIGHTED.parse(joined.pattern)
    assert not WEIGHTED.parse(text, Edits(math.inf, math.inf, 1))
    with pytest.raises(InputError, match="relabelling alone"):
        joined.count()


def test_cycles_that_gain():
    with pytest.raises(GrammarError, match="weighs more than 1"):
        grammar('X(a b) -> X(b a) [2] | "e"(a b)')
    rules = grammar('X(a b) -> X(a b) "e"(a b) [9] | "e"(a b)')
    assert rules.parse("e(1 2) e(1 2)").logp == pytest.approx(math.log(9))
    with pytest.raises(GrammarError, match="gains more than it costs"):
        rules.parse("e(1 2)", edits=Edits())


@pytest.mark.parametrize(
    "x", [["a"], 3, "R(a", "R(a b c)", "C(a) N(a)", nx.Graph([(0, 1, {"label": {"R": math.nan}})])]
)
def test_bad_input(x):
    with pytest.raises(InputError):
        WEIGHTED.parse(x)


def test_text_keeps_any_name():
    graph = nx.MultiGraph([("a b", 'q"(', {"label": "\\Ω\n"}), ("ε", "ε", {"label": "undirected"})])
    graph.add_nodes_from([("", {"label": "edge"}), "it's, alone"])
    back = read_graph(graph_text(graph))
    assert dict(back.nodes(data="label")) == dict(graph.nodes(data="label"))
    assert nx.utils.edges_equal(back.edges(data="label"), graph.edges(data="label"))


@pytest.mark.parametrize("name", ["circuit", "flowchart", "alkane", "house"])
def test_whatever_is_generated_parses(name):
    rules = patrec.grammar(name)
    graphs = rules.sample(15, seed=3) + rules.shortest(3)
    assert all(rules.parse(graph) and rules.parse(rules.show(graph)) for graph in graphs)
    assert list(map(graph_text, rules.sample(15, seed=3))) == list(map(graph_text, graphs[:15]))


def test_the_smallest_graphs_come_once_each():
    assert [len(graph) for graph in TREES[0].shortest(8)] == [1, 2, 3, 3, 4, 4, 4, 4]


def test_alkanes_are_the_trees_with_the_right_valences():
    for graph in nx.nonisomorphic_trees(8):
        nx.set_node_attributes(graph, {node: "CH"[degree == 1] for node, degree in graph.degree}, "label")
        assert bool(patrec.grammar("alkane").parse(graph)) == (
            {degree for _, degree in graph.degree} == {1, 4}
        )


@pytest.mark.parametrize("text", ["ε", "(a)", "<b>(a a) <b>(a a) &(a) <b>(a c) <b>(c a) <b>(c d)"])
def test_a_drawing_is_well_formed_and_keeps_text_as_text(text):
    rules = grammar(
        'S -> ε | S N(a)\nN(a) -> ε | N(a) "&"(a) | N(a) "<b>"(a a) | N(a) "<b>"(a b) "<b>"(b a)? N(b)'
    )
    drawn = "".join(ElementTree.fromstring(rules.parse(text).best.to_svg()).itertext())
    assert ("<b>(a a)" in drawn) == ("<b>" in text)


def test_placement():
    graph = nx.path_graph(3)
    assert placed(graph)[:, 0] == pytest.approx([-1, 0, 1], abs=0.05)
    nx.set_node_attributes(graph, {0: (0, 0), 1: (2, 0), 2: (2, 2)}, "pos")
    assert placed(graph).tolist() == [[0, 0], [1, 0], [1, 1]]


def test_no_sample_is_too_hard_to_parse(monkeypatch):
    tangled = grammar('X(a b c) -> "e"(a b) | X(b c a) | X(a b c) X(a b c) | X(a b m) X(m b c)')
    monkeypatch.setattr(limits, "budget", 4000)
    assert all(map(tangled.parse, tangled.sample(30, seed=1)))
    monkeypatch.setattr(limits, "budget", 100)
    with pytest.raises(OutOfBudget, match="too hard to parse"):
        grammar('S -> "e"(a b) "e"(b c) "e"(c d) "e"(d a)').sample(1)


def test_a_pickled_tree_still_says_what_it_covers():
    parse = CIRCUITS.parse(nx.path_graph("abc", nx.DiGraph))
    leaves = pickle.loads(pickle.dumps(parse.tree)).scan_values(bool)
    assert [(leaf.nodes, leaf.key) for leaf in leaves] == [(edge, edge) for edge in (("a", "b"), ("b", "c"))]
    assert pickle.loads(pickle.dumps(parse)).tree.meta.application.edges == [("a", "b"), ("b", "c")]


@pytest.mark.parametrize("kind", CLASSES)
def test_a_result_outlives_a_change_to_its_graph(kind):
    graph = nx.path_graph(3, kind)
    parse = CIRCUITS.parse(graph)
    graph.clear()
    assert list(parse.pattern.edges()) == [(0, 1), (1, 2)]


def test_classes_are_compared_alike_when_one_sum_is_too_much_work(monkeypatch):
    rules = 'S -> P(a b) [{}]\nP(a b) -> "edge"(a b) | {} P(a b)'
    heavy = grammar(rules.format(0.9, "P(a b)"))
    light = grammar(rules.format(0.1, '"edge"(a b)'))
    bundle = nx.MultiDiGraph([(0, 1)] * 8)
    monkeypatch.setattr(limits, "budget", 14_000)
    assert light.parse(bundle).count() == math.factorial(8)
    with pytest.raises(OutOfBudget):
        heavy.parse(bundle).count()
    heavy.name, light.name = "heavy", "light"
    result = patrec.recognize(bundle, grammar=[light, heavy])
    assert (result.label, result.confidence) == ("heavy", pytest.approx(0.9))
