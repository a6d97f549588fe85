"""Grammars inferred from graphs: their own samples, larger members of the family, and outsiders."""

import math
import random

import networkx as nx
import pytest

import patrec
from patrec_base import InputError
from patrec_syntax import Grammar, infer

METHODS = ["auto", "tree-decomposition"]


def circuit(size):
    chance, edges = random.Random(size), [(0, 1)]
    for node in range(2, 2 * size):
        start, end = edges.pop(chance.randrange(len(edges)))
        edges += chance.choice([[(start, end)] * 2, [(start, node), (node, end)]])
    return nx.MultiDiGraph(edges)


FAMILIES = {
    "paths": (nx.path_graph, [nx.cycle_graph(5), nx.star_graph(3)]),
    "cycles": (nx.cycle_graph, [nx.path_graph(5), nx.ladder_graph(3)]),
    "directed cycles": (
        lambda size: nx.cycle_graph(size, nx.DiGraph),
        [nx.DiGraph([(0, 1), (1, 2), (0, 2)])],
    ),
    "trees": (
        lambda size: nx.random_labeled_tree(size + 4, seed=size),
        [nx.cycle_graph(5), nx.empty_graph(2)],
    ),
    "circuits": (circuit, [nx.complete_graph(4), nx.cycle_graph(4, nx.DiGraph), nx.star_graph(3)]),
    "wheels": (nx.wheel_graph, [nx.complete_graph(5), nx.cycle_graph(6)]),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_is_learned_from_its_small_members(family):
    member, outsiders = FAMILIES[family]
    grammar = infer([member(size) for size in range(4, 11)])
    assert all(grammar.parse(member(size)) for size in (*range(4, 11), 15, 25, 40))
    assert [grammar.parse(graph).verdict for graph in outsiders] == ["rejected"] * len(outsiders)
    assert Grammar.from_text(grammar.to_text()) == grammar
    assert grammar.check() == []


def test_alkanes_keep_their_valences():
    alkane = patrec.grammar("alkane")
    grammar = infer(alkane.sample(10, max_length=60))
    assert all(grammar.parse(graph) for graph in alkane.sample(5, seed=1))
    assert all(alkane.parse(graph) for graph in grammar.sample(10))


def random_graph(chance):
    graph = nx.empty_graph(
        chance.randrange(9), chance.choice([nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
    )
    for _ in range(chance.randrange(2 * len(graph) + 1)):
        graph.add_edge(*chance.choices(list(graph), k=2), label=chance.choice(["x", None]))
    nx.set_node_attributes(
        graph, {node: chance.choice("AB") for node in graph if chance.random() < 0.4}, "label"
    )
    return graph


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(8))
def test_any_samples_are_accepted_and_any_negatives_rejected(method, seed):
    chance = random.Random(seed)
    samples = [random_graph(chance) for _ in range(5)]
    negatives = [
        graph for graph in infer(samples).sample(6, max_length=25) if len(graph) not in map(len, samples)
    ]
    grammar = infer(samples, negatives[: seed % 4], method)
    assert all(grammar.parse(graph) for graph in samples)
    assert all(grammar.parse(graph).verdict == "rejected" for graph in negatives[: seed % 4])
    assert Grammar.from_text(grammar.to_text()) == grammar


def test_a_negative_that_is_a_positive_under_other_names():
    with pytest.raises(InputError, match="conflict"):
        infer([nx.path_graph(3)], [nx.path_graph("abc")])


@pytest.mark.parametrize("method", METHODS)
def test_smoothing_scores_other_graphs_lower(method):
    grammar = infer([nx.path_graph(size) for size in range(3, 8)], method=method, smooth=True)
    others = [
        nx.cycle_graph(9),
        nx.grid_2d_graph(3, 3),
        nx.empty_graph(9),
        nx.MultiDiGraph([(0, 0), (1, 0)] * 2),
        nx.petersen_graph(),
    ]
    for parse in map(grammar.parse, others):
        assert parse.best.is_best
        assert -math.inf < parse.logp < grammar.parse(nx.path_graph(9)).logp
    assert "treewidth 4" in grammar.parse(nx.complete_graph(6)).failure.reason


def test_a_long_sample_needs_no_recursion():
    assert len(infer([nx.path_graph(3000)]).rules) == 3


def test_a_context_that_does_not_exist():
    with pytest.raises(InputError, match="context"):
        infer([nx.path_graph(3)], method="tree-decomposition", context=7)
