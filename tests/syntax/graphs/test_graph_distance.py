import math
import random
from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from patrec_base import InputError, LimitError
from patrec_syntax import Edits, limits
from patrec_syntax.graphs.distance import GraphSet, graph_distance, graph_distances
from patrec_syntax.graphs.distance.assignment import assign, room_for

CLASSES = [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]
COSTS = [
    Edits(),
    Edits(insert=0.7, delete={"a": 0.2, None: 1.3}, substitute={("a", "b"): 0.1, "b": 5, None: 0.9}),
    Edits(insert={"node": 3, None: 0.25}, delete=0, substitute=math.inf),
    Edits(insert=math.inf, delete={"b": math.inf, None: 2}),
]


def random_graph(rng, kind, most_nodes=4, most_edges=5):
    def label():
        return rng.choice([{}, {"label": "a"}, {"label": "b"}])

    graph = kind()
    graph.add_nodes_from((f"n{node}", label()) for node in range(rng.randint(0, most_nodes)))
    for _ in range(rng.randint(0, most_edges) if graph else 0):
        graph.add_edge(*rng.choices(list(graph), k=2), **label())
    return graph


def correspondences(ours, theirs):
    """Every way to give each of ours one of theirs, or None."""
    return set(permutations([*theirs, *[None] * len(ours)], len(ours)))


def label_costs(seen, meant, images, edits):
    total = sum(edits.insertion(meant[item]) for item in meant if item not in images)
    for label, image in zip(seen, images, strict=True):
        total += min(
            -math.log(share)
            + (
                edits.deletion(name)
                if image is None
                else edits.substitutions([name], {meant[image]: 0})[0, 0]
            )
            for name, share in (label if isinstance(label, dict) else {label: 1}).items()
        )
    return total


def brute_force(a, b, edits):
    pair = tuple if a.is_directed() and b.is_directed() else frozenset
    seen, meant = [label for _, label in a.nodes("label", "node")], dict(b.nodes("label", "node"))
    best = math.inf
    for images in correspondences(a, b):
        image = {node: other or (node,) for node, other in zip(a, images, strict=True)}
        bundles = {}
        for source, target, label in a.edges(data="label", default="edge"):
            bundles.setdefault(pair([image[source], image[target]]), ([], []))[0].append(label)
        for source, target, label in b.edges(data="label", default="edge"):
            bundles.setdefault(pair([source, target]), ([], []))[1].append(label)
        total = label_costs(seen, meant, images, edits)
        for ours, theirs in bundles.values():
            ways = correspondences(ours, range(len(theirs)))
            total += min(label_costs(ours, dict(enumerate(theirs)), way, edits) for way in ways)
        best = min(best, total)
    return best


def assert_is_edit_path(found, a, b):
    assert sum(edit.cost for edit in found.edits) == pytest.approx(found.cost)
    assert len(set(found.nodes.values())) == len(found.nodes)
    assert len(set(found.edges.values())) == len(found.edges)
    pair = tuple if a.is_directed() and b.is_directed() else frozenset
    for ours, theirs in found.edges.items():
        assert pair(found.nodes[end] for end in ours[:2]) == pair(theirs[:2])
    kept = len(found.nodes) + len(found.edges)
    kinds = [edit.kind for edit in found.edits]
    assert kinds.count("delete") == len(a) + a.size() - kept
    assert kinds.count("insert") == len(b) + b.size() - kept


def shuffled(graph, rng):
    names = rng.sample(range(len(graph)), len(graph))
    copy = nx.Graph()
    copy.add_nodes_from(range(len(graph)))
    copy.add_edges_from((names[source], names[target]) for source, target in graph.edges)
    return copy


@pytest.mark.parametrize("edits", COSTS)
def test_small_graphs_agree_with_brute_force(kernels, edits):
    rng = random.Random(kernels + repr(edits))
    for _ in range(40):
        a, b = (random_graph(rng, rng.choice(CLASSES)) for _ in "ab")
        expected = brute_force(a, b, edits)
        exact, bound = graph_distance(a, b, edits), graph_distance(a, b, edits, budget=0)
        assert exact.is_exact
        assert exact.cost == pytest.approx(expected)
        assert bound.lower_bound - 1e-9 <= expected <= bound.cost + 1e-9
        assert_is_edit_path(exact, a, b)
        assert_is_edit_path(bound, a, b)


def test_the_search_beats_the_bound_and_agrees_with_networkx_where_there_are_no_loops():
    beaten = 0
    for seed in range(8):
        a, b = nx.gnm_random_graph(5, 8, seed, True), nx.gnm_random_graph(6, 7, seed + 99, True)
        assert graph_distance(a, b).cost == nx.graph_edit_distance(a, b)
        beaten += graph_distance(a, b).cost < graph_distance(a, b, budget=0).cost
    assert beaten


@pytest.mark.parametrize("edits", COSTS[:2])
def test_uncertain_labels(edits):
    rng = random.Random(2)
    for _ in range(20):
        a, b = (random_graph(rng, nx.MultiDiGraph, 3, 4) for _ in "ab")
        for data in [*a.nodes.values(), *a.edges.values()]:
            data["label"] = {name: rng.random() for name in rng.sample(["a", "b", "c", "edge"], 2)}
        assert graph_distance(a, b, edits).cost == pytest.approx(brute_force(a, b, edits))


def test_numeric_attributes_agree_with_networkx():
    rng, scales = random.Random(4), {"x": 2, "y": 0.5, "weight": 1}

    def apart(ours, theirs):
        shared = [name for name in scales if name in ours and name in theirs]
        distance = math.hypot(*(scales[name] * (ours[name] - theirs[name]) for name in shared))
        return distance + (ours["label"] != theirs["label"])

    for seed in range(10):
        a, b = nx.gnm_random_graph(4, 4, seed), nx.gnm_random_graph(4, 3, seed + 99)
        for graph in a, b:
            for items, names in (graph.nodes, ["x", "y"]), (graph.edges, ["weight"]):
                for data in items.values():
                    data.update(
                        {name: rng.random() for name in names if rng.random() < 0.9}, label=rng.choice("ab")
                    )
        found = graph_distance(a, b, scales=scales)
        assert found.cost == pytest.approx(
            nx.graph_edit_distance(a, b, node_subst_cost=apart, edge_subst_cost=apart)
        )
        assert_is_edit_path(found, a, b)
    for wrong, message in ({"z": 1}, "no node or edge has"), ({"label": 1}, "number"), (["x"], "for each"):
        with pytest.raises(InputError, match=message):
            graph_distance(a, b, scales=wrong)


def test_an_attribute_may_hold_vectors():
    def placed(*points):
        graph = nx.path_graph(len(points))
        nx.set_node_attributes(graph, dict(enumerate(points)), "pos")
        return graph

    line = placed((0, 0), np.array([3, 4]), None)
    assert graph_distance(line, placed((0, 0), [0, 0], (9, 9)), scales={"pos": 0.1}).cost == pytest.approx(
        0.5
    )
    for wrong in placed((0, 0, 0)), placed((0, 0), 1), placed((0, math.inf)):
        with pytest.raises(InputError, match="`pos`"):
            graph_distance(line, wrong, scales={"pos": 1})


@pytest.mark.parametrize("enormous", [1e9, 1e15, 1e25])
def test_an_enormous_cost_does_not_hide_the_small_ones(enormous):
    rng, edits = random.Random(5), Edits(0.3, 1.1, {("a", "b"): enormous, None: 0.5})
    for _ in range(30):
        a, b = (random_graph(rng, nx.MultiGraph) for _ in "ab")
        found = graph_distance(a, b, edits)
        assert (found.cost, found.is_exact) == (pytest.approx(brute_force(a, b, edits)), True)
    # Beside a graph that needs such an edit, the small costs are lost, and the result must admit it.
    ring, path = nx.cycle_graph(4), nx.path_graph(4)
    near, far = graph_distances(
        path, [ring, "undirected x(a)"], Edits({"x": enormous, None: 0.3}, 1.1, math.inf)
    )
    assert 0 <= near.lower_bound <= 0.3 <= near.cost
    assert far.cost == pytest.approx(enormous)


def test_graphs_may_be_text_or_files(tmp_path):
    nx.write_graphml(nx.cycle_graph(3), tmp_path / "ring.graphml")
    assert graph_distance("(a b) (b c)", tmp_path / "ring.graphml").cost == 1


def test_a_loop_is_not_an_edge():
    looped, linked = nx.Graph([(0, 0)]), nx.Graph([(0, 1)])
    looped.add_node(1)
    assert graph_distance(looped, linked).cost == graph_distance(linked, looped).cost == 2


def test_a_path_against_a_cycle():
    found = graph_distance(nx.path_graph(3), nx.cycle_graph(4))
    assert (float(found), str(found), found.is_exact) == (3, "3", True)
    assert [edit.kind for edit in found.edits] == ["insert"] * 3


def test_parallel_edges_and_their_direction_count():
    first, second = nx.MultiDiGraph([(0, 1), (0, 1), (1, 2)]), nx.MultiDiGraph([(0, 1), (1, 2), (1, 2)])
    assert graph_distance(first, second).cost == 2
    assert graph_distance(first, second.to_undirected()).cost == 0


def test_an_approximation_is_called_an_upper_bound():
    a, b = nx.gnm_random_graph(30, 70, seed=1), nx.gnm_random_graph(30, 70, seed=2)
    found = graph_distance(a, b, budget=2000)
    assert not found.is_exact
    assert "upper bound" in str(found)
    assert found.lower_bound < found.cost <= graph_distance(a, b, budget=0).cost
    assert_is_edit_path(found, a, b)


@pytest.mark.parametrize(
    "graph", [nx.path_graph(200), nx.random_labeled_tree(100, seed=0), nx.gnm_random_graph(80, 200, seed=0)]
)
def test_a_large_graph_is_found_in_its_shuffled_copy(graph):
    found = graph_distance(graph, shuffled(graph, random.Random(0)))
    assert (found.cost, found.is_exact) == (0, True)


def test_a_long_chain_against_one_node():
    assert graph_distance(nx.path_graph(2001), nx.path_graph(1)).cost == 4000


def test_many_at_once_are_as_one_by_one(kernels):
    rng = random.Random(3)
    graph, *others = (random_graph(rng, nx.MultiGraph, 6, 9) for _ in range(12))
    for budget in (0, None):
        found = graph_distances(graph, GraphSet(others), COSTS[1], budget)
        expected = [graph_distance(graph, other, COSTS[1], budget).cost for other in others]
        assert found.costs.tolist() == [item.cost for item in found] == pytest.approx(expected)
    assert len(graph_distances(graph, [])) == 0


def test_assignment_agrees_with_scipy_and_its_prices_prove_it():
    rng = np.random.default_rng(0)
    for _ in range(200):
        task = room_for(*rng.integers(1, 8, 2))
        task.cost[:] = rng.integers(-5, 4, task.cost.shape)
        clipped = np.minimum(task.cost, 0)
        assert assign(task, *task.cost.shape) == clipped[linear_sum_assignment(clipped)].sum()
        assert task.row_price.sum() + task.column_price.sum() == assign(task, *task.cost.shape)
        assert (task.cost - task.row_price[:, None] - task.column_price).min() >= 0 >= task.row_price.max()


def test_bad_input(monkeypatch):
    uncertain = nx.Graph([(0, 1, {"label": {"a": 0.5}})])
    with pytest.raises(InputError, match="networkx graph"):
        graph_distance(None, uncertain)
    with pytest.raises(InputError, match="list of graphs"):
        graph_distances(uncertain, nx.path_graph(2))
    with pytest.raises(InputError, match="only the first"):
        graph_distance(uncertain, uncertain)
    with pytest.raises(InputError, match="Edits"):
        graph_distance(uncertain, nx.Graph(), edits=2)
    monkeypatch.setattr(limits, "chart", 100)
    with pytest.raises(LimitError, match="chart"):
        graph_distance(nx.path_graph(20), nx.path_graph(20))
