import math

import networkx as nx
import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC

import patrec
from patrec_base import InputError
from patrec_syntax import Grammar


def weighed(*masses):
    graph = nx.path_graph(len(masses))
    nx.set_node_attributes(graph, dict(enumerate(masses)), "mass")
    return graph


def test_a_grammar_overrules_a_detector_on_attributes():
    detector = GaussianNB().fit([[11], [13], [15], [17]], list("CCOO"))
    graph = weighed(12, 14.1, 16)
    labelled = patrec.label_graph(graph, detector)
    assert max(labelled.nodes[1]["label"].items(), key=lambda item: item[1])[0] == "O"
    assert "label" not in graph.nodes[1]
    alcohol = Grammar.from_text('%kind graph\nS -> "C"(a) "C"(b) "O"(c) "edge"(a b) "edge"(b c)')
    assert alcohol.parse(labelled).symbols[:3] == ["C", "C", "O"]


def test_edges_vectors_and_a_classifier_without_probabilities():
    detector = LinearSVC().fit([[0, 5], [5, 0]], ["up", "right"])
    graph = nx.MultiGraph([(0, 1, {"step": (4, 1), "age": 3}), (0, 1, {"step": np.array([0, 3])})])
    labelled = patrec.label_graph(graph, detector, ["step"], on="edges")
    assert [max(label, key=label.get) for *_, label in labelled.edges(data="label")] == ["right", "up"]
    with pytest.raises(InputError, match="takes 2 features"):
        patrec.label_graph(graph, detector, on="edges")
    with pytest.raises(InputError, match=r"`age`, which the edge \(0, 1, 1\) lacks"):
        patrec.label_graph(graph, detector, ["age", "age"], on="edges")


def test_a_detector_in_training_labels_what_comes_without_labels(tmp_path):
    def molecule(text, shift):
        graph = weighed(*({"C": 12, "N": 14, "O": 16}[atom] + shift for atom in text))
        nx.set_node_attributes(graph, dict(enumerate(text)), "label")
        return graph

    data = {text: [molecule(text, shift) for shift in (-0.3, 0, 0.3)] for text in ("CCO", "CCN")}
    data["CCO"][0].nodes[0].update(mass=math.nan, rare=1.5)
    patrec.train(data, method="tree-decomposition", detector=GaussianNB()).save(tmp_path / "m.patrec")
    model = patrec.load(tmp_path / "m.patrec")
    assert [model.classify(weighed(12.1, 11.9, mass)).label for mass in (16.1, 13.8)] == ["CCO", "CCN"]
    with pytest.raises(InputError, match="numeric attributes"):
        patrec.train([(weighed(1, 2), "a"), (weighed(3, 4), "b")], detector=GaussianNB())
