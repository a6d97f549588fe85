"""What a classifier of strings accepts, and how sure it is."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest

import patrec
from patrec.classes.strings import candidates, choosing
from patrec.models import Classifier
from patrec_syntax import Grammar


def texts(count, low, high, alphabet, seed=0):
    draw = random.Random(seed)
    return ["".join(draw.choices(alphabet, k=draw.randint(low, high))) for _ in range(count)]


def by_parity(strings):
    return [(text, str(text.count("a") % 2)) for text in strings]


@pytest.fixture(scope="module")
def codes():
    data = {"digits": texts(100, 8, 8, "0123"), "letters": texts(100, 8, 8, "abcd")}
    return patrec.train(data, method="k-testable", options={"k": 1})


def test_longer_members_are_accepted(codes):
    assert all(map(codes.classify, texts(20, 30, 300, "abcd", 1)))
    parity = patrec.train(by_parity(texts(300, 0, 12, "ab")), method="edsm", effort=0.01)
    for text, label in by_parity([*texts(20, 50, 300, "ab", 1), "b" * 100]):
        result = parity.classify(text)
        assert (result.verdict, result.label) == ("accepted", label)


def test_one_new_symbol_is_forgiven_but_a_stranger_is_not(codes):
    assert codes.classify("abcxdabc")
    assert not codes.classify("axbxcxdx")
    assert not codes.classify("a0b1c2d3")


@pytest.mark.parametrize("method", ["auto", "canonical"])
def test_no_known_symbol_is_rejected_however_few_the_examples(method):
    model = patrec.train({"x": ["ab", "aab"], "y": ["ba", "bba"]}, method=method)
    assert [model.classify(text).verdict for text in ("xyz", "abz")] == ["rejected", "accepted"]


def test_a_grammar_that_can_reject_is_not_held_to_the_bound(codes):
    model = codes.with_grammars({"serial": Grammar.from_text("S -> /[X-Z]/{3} [1e-9]")})
    assert (model.classify("XYZ").verdict, model.classify("XYZ").label) == ("accepted", "serial")
    assert not model.classify("X?Y?Z")
    retyped = codes.with_grammars({"letters": Grammar.from_text(codes.grammars["letters"].to_text())})
    assert not retyped.classify("a0b1c2da")


def test_repeats_are_evidence_where_classes_overlap():
    model = patrec.train({"x": ["a"] * 90 + ["b"] * 10, "y": ["b"] * 90 + ["a"] * 10}, effort=0.01)
    assert model.classify("a").candidates[0] == ("x", pytest.approx(0.9, abs=0.03))


def test_faultless_validation_does_not_let_the_priors_outweigh_the_likelihoods():
    data = {"common": texts(100, 100, 100, "aaab"), "rare": texts(10, 100, 100, "abbb")}
    model = patrec.train(data, method="k-testable", options={"k": 1})
    scores, result = model.scores("bbabbbbb"), model.classify("bbabbbbb")
    odds = 0.1 * math.exp(scores["rare"] - scores["common"])
    assert (result.label, result.confidence) == ("rare", pytest.approx(odds / (1 + odds)))


def test_names_are_cut_by_character_though_some_have_a_space():
    data = {"uk": ["london", "leeds", "milton keynes", "luton"], "it": ["roma", "milano", "torino", "verona"]}
    model = patrec.train(data, effort=0.01)
    assert [model.classify(text).label for text in ("keyndon", "toroma")] == ["uk", "it"]
    assert model.scores("milton keynes") == model.scores("miltonkeynes")


@pytest.fixture
def only_n_grams(monkeypatch):
    """As for a language that no fold is enough to find."""
    monkeypatch.setattr(choosing.Contest, "_entrants", lambda self: iter([candidates.n_gram(self._data, 1)]))
    monkeypatch.setattr(candidates, "chunk_merge", lambda _: None)


def test_when_nothing_beats_chance_a_full_search_is_kept_if_it_explains_the_labels(only_n_grams):
    model = patrec.train(by_parity(texts(400, 8, 14, "ab")), effort=0.01)
    assert model.summary == "edsm; not validated"
    assert all(model.classify(text).label == label for text, label in by_parity(texts(30, 20, 40, "ab", 1)))


def test_labels_that_follow_no_rule_are_not_learned_by_heart(only_n_grams):
    model = patrec.train(zip(texts(400, 8, 14, "ab"), texts(400, 1, 1, "xy", 1), strict=True), effort=0.01)
    assert "held-out" in model.summary
    assert np.mean([model.classify(text).confidence for text in texts(30, 8, 14, "ab", 2)]) < 0.6


@pytest.fixture(scope="module")
def ordered():
    """Runs of letters, up in one class and down in the other."""
    draw = random.Random(0)
    up = ["".join(letter * draw.randint(3, 6) for letter in "abcd") for _ in range(160)]
    data = {"up": up[:80], "down": [text[::-1] for text in up[80:]]}
    return patrec.train(data, method="left-to-right")


def test_the_usual_symbols_in_another_order_are_rejected_also_after_saving(ordered, tmp_path):
    ordered.save(tmp_path / "m.patrec")
    draw, member = random.Random(1), "aaaabbbbbccccddddd"
    shuffled = ["".join(draw.sample(member, len(member))) for _ in range(20)]
    for model in ordered, patrec.load(tmp_path / "m.patrec"):
        unbounded = Classifier(model.matcher, replace(model.policy, least_fit=None))
        assert all(map(unbounded.classify, [member, member[::-1], "aaaabbbxbccccddd"]))
        assert sum(bool(unbounded.classify(text)) for text in shuffled) <= 1


def test_where_order_means_nothing_chance_rejects_nothing():
    data = {"x": texts(100, 5, 30, "aabc"), "y": texts(100, 5, 30, "abcc")}
    model = patrec.train(data, method="k-testable", options={"k": 3})
    assert all(map(model.classify, texts(100, 20, 400, "abc", 1)))


def test_another_name_of_a_method_gets_the_negatives_too():
    data = by_parity(texts(200, 0, 10, "ab"))
    assert patrec.train(data, method="Blue Fringe", effort=0.01).summary.startswith("edsm; 100.0%")
