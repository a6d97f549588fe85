import math
from functools import partialmethod

import networkx as nx
import pytest

import patrec
from patrec_syntax import Grammar

COUNTING = "S -> a b c | a S B c \n c B -> B c \n b B -> b b"
PATHS = '%kind graph\nS -> P(a b)\nP(a b) -> "edge"(a b) | P(a m) P(m b)'


@pytest.mark.parametrize(
    ("data", "written", "pattern"),
    [
        ({"x": ["abc"], "y": ["abab"]}, COUNTING, "aaabbbccc"),
        ({"x": [nx.path_graph(3)], "y": [nx.cycle_graph(4)]}, PATHS, nx.path_graph(9)),
    ],
)
def test_no_class_wins_while_another_is_undecided(monkeypatch, data, written, pattern):
    model = patrec.train(data).with_grammars({"x": Grammar.from_text(written)})
    assert model.classify(pattern, reject=False).label == "x"
    monkeypatch.setattr(Grammar, "parse", partialmethod(Grammar.parse, budget=1))
    assert math.isnan(model.scores(pattern)["x"])
    for reject in (True, False):
        result = patrec.recognize(pattern, model=model, reject=reject)
        assert (result.verdict, result.label, result.confidence) == ("undecided", "y", 0)
        assert "`x`" in result.reason
    assert model.among({"x": model.grammars["x"]}).classify(pattern).verdict == "undecided"
