"""Tree edit distance, against the enumeration of all mappings."""

import math
import random
from itertools import combinations, permutations

import networkx
import pytest
from lark import Tree

from patrec_base import InputError, LimitError
from patrec_syntax import Edits, budget
from patrec_syntax.inputs.trees import FlatTree, as_tree
from patrec_syntax.trees.distance import tree_distance, tree_mapping


def random_tree(rng, size):
    arities, path = [0], [0]
    for node in range(1, size):
        del path[rng.randint(1, len(path)) if rng.random() < 0.6 else len(path) :]
        arities[path[-1]] += 1
        arities.append(0)
        path.append(node)
    return FlatTree(tuple(rng.choices("abc", k=size)), tuple(arities))


def random_edits(rng):
    costs = [0, 0.1, 0.7, 1, 2.5, math.inf]
    tables = [{key: rng.choice(costs) for key in keys} for keys in ("abc", "abc", permutations("abc", 2))]
    return rng.choice([None, Edits(*tables), Edits(*tables)])


def cost_of(a, b, pairs, edits):
    """Infinite unless the pairs keep both order and ancestry."""
    if any(j >= m or (k < a.ends[i]) != (m < b.ends[j]) for (i, j), (k, m) in combinations(pairs, 2)):
        return math.inf
    edits, ours, theirs = edits or Edits(), dict(pairs), {j for _, j in pairs}
    return (
        sum(edits.substitutions([a.labels[i]], {b.labels[j]: 0})[0, 0] for i, j in pairs)
        + sum(edits.deletion(label) for i, label in enumerate(a.labels) if i not in ours)
        + sum(edits.insertion(label) for j, label in enumerate(b.labels) if j not in theirs)
    )


def test_agrees_with_brute_force(kernels):
    rng = random.Random(0)
    for _ in range(120):
        a, b, edits = (
            random_tree(rng, rng.randint(1, 6)),
            random_tree(rng, rng.randint(1, 6)),
            random_edits(rng),
        )
        expected = min(
            cost_of(a, b, list(zip(ours, theirs, strict=True)), edits)
            for count in range(len(a) + 1)
            for ours in combinations(range(len(a)), count)
            for theirs in combinations(range(len(b)), count)
        )
        assert tree_distance(a, b, edits) == pytest.approx(expected)


def test_the_mapping_costs_the_distance(kernels, monkeypatch):
    monkeypatch.setattr(budget, "STEPS_A_CALL", 500)
    rng = random.Random(1)
    for _ in range(60):
        a, b, edits = (
            random_tree(rng, rng.randint(1, 30)),
            random_tree(rng, rng.randint(1, 30)),
            random_edits(rng),
        )
        mapping = tree_mapping(a, b, edits)
        assert cost_of(a, b, mapping.pairs, edits) == pytest.approx(mapping.distance)
        assert sorted([i for i, _ in mapping.pairs] + list(mapping.deleted)) == list(range(len(a)))
        assert sorted([j for _, j in mapping.pairs] + list(mapping.inserted)) == list(range(len(b)))
        assert tree_distance(a, b) == tree_distance(b, a)
        assert tree_distance(a, a, edits) == 0


def test_a_long_chain_against_one_like_node():
    chain = "(a " * 2000 + "a" + ")" * 2000
    assert tree_distance(chain, "a") == tree_distance("a", chain) == 2000
    assert len(tree_mapping(chain, "a").deleted) == 2000


@pytest.mark.parametrize("comb", ["(a " * 600 + "b" + " c)" * 600, "(a c " * 600 + "b" + ")" * 600])
def test_combs_of_either_hand_are_quadratic(comb):
    assert tree_distance(comb, comb.replace("b", "d")) == 1


def test_takes_any_kind_of_tree():
    graph = networkx.DiGraph([("f", "x"), ("f", "y")])
    assert tree_distance(graph, Tree("f", ["x", {"y": 0.7, "z": 0.3}])) == 0
    assert tree_distance(as_tree("f(x)"), graph, Edits(insert=0.1)) == 0.1


def test_a_forbidden_edit_is_infinite():
    assert tree_distance("(a b)", "a", Edits(delete=math.inf)) == math.inf


@pytest.mark.parametrize(
    "arguments", [("(a", "a"), ("a", 3), ("a", "b", True), ("a", "b", Edits(1e30, 1, 1))]
)
def test_bad_input(arguments):
    with pytest.raises(InputError):
        tree_distance(*arguments)


def test_too_much_work_names_the_limit():
    zigzag = "(a b (a " * 500 + "c" + " b))" * 500
    with pytest.raises(LimitError, match=r"limits\.work"):
        tree_distance(zigzag, zigzag)
