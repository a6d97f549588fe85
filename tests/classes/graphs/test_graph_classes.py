import math
import re
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import patrec
from patrec.classes.graphs import GraphMatcher
from patrec.classes.graphs.attributes import Schema, flat_row
from patrec.classes.graphs.consensus import Consensus
from patrec.classes.graphs.prototypes import Prototypes
from patrec.classes.graphs.views import Encoder, Structure
from patrec_base import InputError
from patrec_syntax import Grammar

LETTERS = {
    "L": [(0, 2), (0, 0), (1, 0)],
    "V": [(0, 2), (0.5, 0), (1, 2)],
    "Z": [(0, 2), (1, 2), (0, 0), (1, 0)],
}


def letter(name, rng, kind=nx.Graph):
    """Drawn anywhere and at any size, with an attribute that means nothing."""
    points = (np.array(LETTERS[name]) + rng.normal(0, 0.1, (len(LETTERS[name]), 2))) * rng.uniform(1, 3)
    points += rng.uniform(-20, 20, 2)
    graph = kind()
    for node in rng.permutation(len(points)).tolist():
        graph.add_node(node, pos=tuple(points[node]), ink=rng.choice(["red", "blue"]))
    nx.add_path(graph, range(len(points)))
    if rng.random() < 0.3:
        graph.add_edge(*rng.integers(len(points), size=2).tolist())
    return graph


def letters(count, seed, kind=nx.Graph):
    rng = np.random.default_rng(seed)
    return [(letter(name, rng, kind), name) for name in LETTERS for _ in range(count)]


def chain(labels, kind=nx.Graph):
    graph = nx.path_graph(len(labels), kind)
    nx.set_node_attributes(graph, dict(enumerate(labels)), "label")
    return graph


@pytest.fixture(scope="module")
def model():
    return patrec.train(letters(10, 0))


def test_it_learns_to_ignore_place_size_and_a_useless_attribute(model):
    assert all(patrec.recognize(graph, model=model).label == name for graph, name in letters(15, 1))
    importance = model.matcher._prototypes.detectors[0].importance()
    assert importance["scaled"] > 3 * max(importance["measurements"], importance["`ink` as a category"])


@pytest.mark.parametrize("kind", [nx.Graph, nx.MultiDiGraph])
def test_scores_are_those_of_parsing_under_the_grammars(kernels, kind):
    model = patrec.train(letters(2, 0, kind))
    for graph, _ in letters(1, 1, nx.MultiGraph) + letters(1, 2, nx.DiGraph) + [(nx.Graph(), "")]:
        description = model.matcher.describe(graph)
        totals = [model.matcher.parse(description, name)[0].total() for name in model.classes]
        assert model.matcher.scores(description) == pytest.approx(totals)


def test_a_result_has_the_correspondence_and_the_edits(model):
    graph = letter("Z", np.random.default_rng(3))
    graph.add_edge(0, 0)
    result = patrec.recognize(graph, model=model)
    assert (result.verdict, result.label) == ("accepted", "Z")
    assert set(result.parse.best.distance.nodes) == {0, 1, 2, 3}
    assert 'delete "edge" at edge 0-0' in map(str, result.parse.edits)
    assert all(0 < found.probability <= 1 for found in result.primitives if found.detected)


def test_something_else_is_rejected(model):
    graph = nx.random_geometric_graph(12, 0.6, seed=0)
    assert patrec.recognize(graph, model=model).verdict == "rejected"


def test_editing_a_grammar_changes_the_scores(model):
    graph, old = letters(1, 4)[0][0], model.grammars["L"]
    assert Grammar.from_text(old.to_text()) == old
    rules = [type(rule)(rule.left, rule.right, rule.weight / 2) for rule in old.rules]
    plain = Grammar.from_text('%kind graph\n%edits insert 1\nS -> "edge"(a b) "edge"(b c)')
    edited = model.with_grammars({"L": Grammar(rules, kind="graph", edits=old.edits), "path": plain})
    before, after = model.scores(graph), edited.scores(graph)
    assert (after["L"], after["V"]) == pytest.approx((before["L"] - math.log(2), before["V"]))
    assert after["path"] == 2 - graph.size()
    with pytest.raises(InputError, match="kind graph"):
        model.with_grammars({"L": Grammar.from_text("S -> a")})


def test_a_result_is_explained_by_the_nearest_prototypes_without_reading_a_grammar(model, tmp_path):
    model.save(tmp_path / "m.patrec")
    loaded = patrec.load(tmp_path / "m.patrec")
    for graph, name in letters(2, 8):
        short, (whole, _) = (
            loaded.classify(graph).parse,
            model.matcher.parse(model.matcher.describe(graph), name),
        )
        assert (short.count(), whole.count()) == (5, 10)
        assert (short.text, list(map(str, short.edits))) == (whole.text, list(map(str, whole.edits)))
        assert [one.logp for one in short.derivations(5)] == pytest.approx(
            [one.logp for one in whole.derivations(5)]
        )
    assert not loaded.grammars._read


EDITS = {
    "a rule dropped": (lambda text: re.sub(r"\n +\|.*", "", text, count=1), 9),
    "a weight changed": (lambda text: text.replace("[0.1]", "[7]", 1), 10),
    "a rule added": (lambda text: text + 'Prototype -> "node"(a) "node"(b) "edge"(a b) [1e9]\n', 10),
    "a rule repeated": (
        lambda text: text + text.splitlines()[-1].replace("(v0", "(a").replace("v0)", "a)"),
        9,
    ),
    "an edge moved": (lambda text: text.replace("(v0 v", "(v9 v", 1), 9),
    "an insertion changed": (lambda text: re.sub(r'(insert "\S+) .*', r"\1 0", text, count=1), 9),
    "deletion changed": (lambda text: re.sub(r'(delete "edge") .*', r"\1 0.01", text), 0),
    "a nonterminal added": (lambda text: text + 'Prototype -> Dot(a)\nDot(a) -> "node"(a)\n', 0),
}


@pytest.mark.parametrize(("edit", "kept"), EDITS.values(), ids=EDITS)
def test_what_an_edit_leaves_alone_is_still_matched_in_batches(model, edit, kept):
    edited = model.with_grammars({"L": Grammar.from_text(edit(model.grammars["L"].to_text()))})
    holding = edited.matcher._holding("L")
    assert (len(holding.members) if holding else 0) == kept
    for graph, _ in letters(1, 9):
        description = edited.matcher.describe(graph)
        whole, score = edited.matcher.parse(description, "L")
        assert edited.scores(graph)["L"] == pytest.approx(score, abs=1e-9)
        assert edited.matcher.explain(description, "L")[0].logp == pytest.approx(whole.logp)


def test_a_class_with_a_rule_dropped_still_rejects(model):
    grammars = {name: Grammar(old.rules[1:], edits=old.edits) for name, old in model.grammars.items()}
    graph = nx.random_geometric_graph(12, 0.6, seed=0)
    assert model.with_grammars(grammars).classify(graph).verdict == "rejected"


def test_an_added_grammar_accepts_in_a_model_what_it_accepts_alone(model):
    rings = Grammar.from_text(
        '%kind graph\nS -> "edge"(a b) P(b a)\nP(a b) -> "edge"(a m) P(m b) [0.5] | "edge"(a b) [0.5]'
    )
    result = model.with_grammars({"ring": rings}).classify(nx.cycle_graph(5))
    assert (result.label, result.parse.logp) == ("ring", rings.parse(nx.cycle_graph(5)).logp)


def test_only_a_label_that_differs_from_the_prototypes_counts_as_overruled():
    model = patrec.train([(chain("CCO"), "alcohol"), (chain("NNNNNN"), "other")])
    found = model.classify(chain("CSO")).primitives
    assert [(one.detected, one.symbol) for one in found if one.detected != one.symbol] == [("S", "C#1")]


def test_a_saved_model_scores_the_same_and_a_damaged_one_is_refused(model, tmp_path):
    model.save(tmp_path / "m.patrec")
    graph = letters(1, 5)[0][0]
    assert patrec.load(tmp_path / "m.patrec").scores(graph) == model.scores(graph)
    settings, arrays = model.matcher.stored()
    for name, array in arrays.items():
        for damaged in array[..., :-1], array - 100 if array.dtype.kind == "i" else array * np.nan:
            with pytest.raises(ValueError, match=r"damaged"):
                GraphMatcher.restored(model.grammars, (settings, arrays | {name: damaged}))


def test_one_example_a_class_with_no_labels_or_unseen_ones():
    shapes = {
        "ring": nx.cycle_graph(6),
        "star": nx.star_graph(5),
        "path": nx.path_graph(6),
        "none": nx.Graph(),
    }
    model = patrec.train([(graph, name) for name, graph in shapes.items()])
    inputs = [nx.cycle_graph(7), nx.star_graph(6), chain("abcdef"), nx.DiGraph()]
    assert [model.classify(graph).label for graph in inputs] == list(shapes)
    model = patrec.train([(chain("CCO"), "alcohol"), (chain("CCN"), "amine")])
    assert [model.classify(chain(text)).label for text in ("OC?", "NC?")] == ["alcohol", "amine"]
    assert model.classify(chain("xyz")).detected == "undirected x(0) y(1) z(2) (0 1) (1 2)"
    assert "C#0" in model.grammars["alcohol"].primitives


def test_direction_counts_and_empty_graphs_may_repeat():
    out, into = nx.DiGraph([(0, 1), (0, 2)]), nx.DiGraph([(1, 0), (2, 0)])
    model = patrec.train({"out": [out, out], "in": [into, nx.DiGraph(), nx.DiGraph()]})
    assert [model.classify(graph).label for graph in (out, into)] == ["out", "in"]
    description = model.matcher.describe(out)
    assert model.matcher.parse(description, "in")[1] == pytest.approx(model.scores(out)["in"])


def test_missing_and_wild_attributes_give_finite_scores(model):
    graph = letters(1, 6)[0][0]
    graph.nodes[0].clear()
    graph.nodes[1].update(pos=(math.nan, 1e300), ink=None)
    graph.nodes[2].update(pos="here", other=np.arange(3))
    assert np.isfinite(list(model.scores(graph).values())).all()
    with pytest.raises(InputError, match="graph"):
        model.classify(np.zeros((3, 3)))


def test_kinds_of_attribute_are_told_apart():
    rows = [
        flat_row({"label": n, "at": (n / 3, 2 * n), "angle": f"{n}.5", "valence": n % 3, "name": f"n{n % 2}"})
        for n in range(40)
    ]
    schema = Schema.of([*rows, {"angle": "?"}])
    assert (schema.measures, schema.counts) == (["angle", "at.0", "at.1"], ["valence"])
    assert schema.categories == ["label", "name"]
    assert flat_row({"name": math.nan, "label": None, "at": (np.float32("nan"), 1)}) == {"at.1": 1}


def test_terms_times_weights_are_the_costs_and_a_held_out_graph_has_no_say():
    structures = [Structure.of(graph) for graph, _ in letters(4, 7, nx.MultiDiGraph)]
    encoder = Encoder.of(structures, np.random.default_rng(0))
    graphs = [encoder.encode(structure) for structure in structures]
    bare = Prototypes.untrained(encoder, graphs, np.arange(3).repeat(4))
    consensus = Consensus.among(bare, graphs, 1e9)
    prototypes = consensus.applied(bare)
    matches = prototypes.match(graphs[0])
    terms = prototypes.terms(graphs[0], matches, np.arange(12)).sum(axis=0)
    assert terms @ prototypes.weights == pytest.approx(matches.costs, abs=0.01)
    nodes, size = bare.detectors[0], bare.starts[0, 1]
    spoilt = nodes.vectors + 9 * (np.arange(len(nodes.support)) < size)
    other = replace(bare, detectors=(replace(nodes, vectors=spoilt), bare.detectors[1]))
    ours, theirs = (consensus.applied(one, [0]).detectors[0].vectors[:, size:] for one in (bare, other))
    assert (ours == theirs).all()
    assert (ours != prototypes.detectors[0].vectors[:, size:]).any()


def test_little_effort_keeps_fewer_prototypes_and_says_so():
    model = patrec.train(letters(8, 0), effort=5e-5)
    assert "of the 24 graphs" in model.summary
    assert model.classes == tuple(LETTERS)


def test_a_replacement_grammar_a_class(tmp_path):
    data = {"ring": [nx.cycle_graph(n) for n in range(3, 8)], "star": [nx.star_graph(n) for n in range(3, 8)]}
    patrec.train(data, method="tree-decomposition").save(tmp_path / "m.patrec")
    model = patrec.load(tmp_path / "m.patrec")
    assert [model.classify(graph).label for graph in (nx.cycle_graph(9), nx.star_graph(9))] == [
        "ring",
        "star",
    ]
    assert model.scores(nx.cycle_graph(9))["ring"] == model.grammars["ring"].parse(nx.cycle_graph(9)).logp
    with pytest.raises(InputError, match="prototypes, tree-decomposition"):
        patrec.train(data, method="nearest")


def test_a_replacement_grammar_gives_an_unseen_label_a_finite_score(tmp_path):
    data = {"alkane": [chain("C" * size) for size in range(2, 6)], "ether": [chain("COC"), chain("COCOC")]}
    patrec.train(data, method="tree-decomposition").save(tmp_path / "m.patrec")
    model = patrec.load(tmp_path / "m.patrec")
    assert np.isfinite(list(model.scores(chain("COCOCS")).values())).all()
    assert [model.classify(chain(text)).label for text in ("COCOCS", "CCCCCS")] == ["ether", "alkane"]
    assert model.classify(chain("CS")).detected == "undirected C(0) S(1) (0 1)"


def test_training_from_an_iam_list(tmp_path):
    entries = ""
    for name, count in ("short", 2), ("long", 6):
        nodes = "".join(f'<node id="{node}"/>' for node in range(count))
        (tmp_path / f"{name}.gxl").write_text(f"<gxl><graph>{nodes}</graph></gxl>")
        entries += f'<print file="{name}.gxl" class="{name}"/>'
    (tmp_path / "train.cxl").write_text(f"<GraphCollection><set>{entries}</set></GraphCollection>")
    model = patrec.train(tmp_path / "train.cxl")
    assert patrec.recognize(tmp_path / "long.gxl", model=model).label == "long"
