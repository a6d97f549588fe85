import json
import math
import pickle
import random
import zipfile

import pytest

import patrec
from patrec_base import InputError


def words(letters, count, seed):
    rng = random.Random(seed)
    return ["".join(rng.choices(letters, k=rng.randint(6, 10))) for _ in range(count)]


@pytest.fixture(scope="module")
def model():
    data = {"mostly a": words("aaab", 90, 0), "mostly b": words("abbb", 30, 1)}
    return patrec.train(data, method="k-testable")


def odds(result):
    shares = dict(result.candidates)
    return shares["mostly a"] / shares["mostly b"]


def test_a_result_has_its_class_its_rivals_and_its_tree(model):
    result = patrec.recognize("aaabaaaa", model=model)
    assert (result.verdict, result.label, result.text) == ("accepted", "mostly a", "aaabaaaa")
    assert result.candidates[0] == ("mostly a", result.confidence)
    assert sum(share for _, share in result.candidates) == pytest.approx(1)
    assert result.tree.data == model.grammars["mostly a"].start
    assert pickle.loads(pickle.dumps(result)) == result


def test_priors_multiply_the_odds(model):
    assert model.priors == pytest.approx({"mostly a": 0.75, "mostly b": 0.25})
    equal = model.with_decision(priors="equal")
    assert odds(model.classify("abababab")) == pytest.approx(3 * odds(equal.classify("abababab")))
    rare = model.with_decision(priors={"mostly a": 1, "mostly b": 1e6})
    assert rare.classify("aabaabab").label == "mostly b"


def test_the_decision_has_the_least_risk(model):
    ratio = odds(model.classify("aabaabab"))
    for cost, label in ((ratio * 1.01, "mostly b"), (ratio * 0.99, "mostly a")):
        for loss in ({("mostly b", "mostly a"): cost}, [[0, 1], [cost, 0]]):
            assert model.with_decision(loss=loss).classify("aabaabab").label == label


def test_doubt_and_strangers_are_rejected_with_a_best_guess(model):
    doubtful = patrec.recognize("abababab", model=model.with_decision(reject_below=0.999))
    stranger = patrec.recognize("xyzxyzxy", model=model)
    assert not doubtful
    assert "confidence" in doubtful.reason
    assert not stranger
    assert stranger.label
    assert patrec.recognize("xyzxyzxy", model=model, reject=False)


def test_an_unseen_symbol_gets_a_finite_score():
    assert math.isfinite(patrec.train({"only": ["abab"]}).scores("ac")["only"])


def test_a_saved_model_decides_alike_and_saves_alike(model, tmp_path):
    changed = model.with_decision("equal", {("mostly a", "mostly b"): 4}, 0.6)
    changed.save(tmp_path / "first.patrec")
    loaded = patrec.load(tmp_path / "first.patrec")
    assert [loaded.classify(x) for x in words("ab", 20, 2)] == [
        changed.classify(x) for x in words("ab", 20, 2)
    ]
    loaded.save(tmp_path / "second.patrec")
    assert (tmp_path / "first.patrec").read_bytes() == (tmp_path / "second.patrec").read_bytes()


def test_grammars_are_exported_edited_and_put_back(model, tmp_path):
    first, _ = model.export(tmp_path)
    assert model.with_grammars(tmp_path).scores("abab") == model.scores("abab")
    first.write_text('S -> "a" S "b" [0.5] | ε [0.5]', "utf-8")
    (tmp_path / "ba.grammar").write_text('S -> "b" "a"')
    edited = model.with_grammars(tmp_path)
    assert [edited.classify(x, reject=False).label for x in ("aaabbb", "ba", "aaaaaa")] == [
        "mostly a",
        "ba",
        "mostly b",
    ]
    with pytest.raises(InputError, match="differs"):
        model.export(tmp_path)


def test_any_name_of_a_class_survives_export(tmp_path):
    names = ["a", "A", "../up", ".", "50%", "é: 漢"]
    model = patrec.train({name: [str(number) * 3] for number, name in enumerate(names)})
    paths = model.export(tmp_path / "grammars")
    assert {path.parent for path in paths} == {tmp_path / "grammars"}
    assert len({path.name.casefold() for path in paths}) == len(names)
    for path in paths:
        path.write_text(path.read_text("utf-8") + "# edited\n", "utf-8")
    assert model.with_grammars(tmp_path / "grammars").classes == model.classes


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"priors": {"x": 1}}, "leave out `y`"),
        ({"priors": {"x": 1, "yy": 1}}, "did you mean `y`"),
        ({"priors": [1, 0]}, "positive"),
        ({"loss": [[0, 1]]}, "2 × 2"),
        ({"loss": {"x": 1}}, "true class, decision"),
        ({"reject_below": 90}, "from 0 to 1"),
        ({"lines": 5}, "reader"),
        ({"data": [("a", "x"), ([[[0, 0]]], "y")]}, "one kind"),
        ({"data": [("a", None)]}, "infer"),
    ],
)
def test_bad_requests_are_named(arguments, words):
    with pytest.raises(InputError, match=words):
        patrec.train(**{"data": {"x": ["a"], "y": ["b"]}} | arguments)


@pytest.mark.parametrize(
    "damage", [{"matcher": "os:system"}, {"policy": {}}, {"policy": None}, {"matching": {}}, {"matching": 3}]
)
def test_a_damaged_classifier_is_refused(model, tmp_path, damage):
    model.save(tmp_path / "whole.patrec")
    with (
        zipfile.ZipFile(tmp_path / "whole.patrec") as whole,
        zipfile.ZipFile(tmp_path / "bad.patrec", "w") as bad,
    ):
        manifest = json.loads(whole.read("manifest.json"))
        manifest["settings"] |= damage
        for name in whole.namelist():
            bad.writestr(name, json.dumps(manifest) if name == "manifest.json" else whole.read(name))
    with pytest.raises(InputError, match=r"bad\.patrec"):
        patrec.load(tmp_path / "bad.patrec")


def test_evaluation_counts_by_class():
    grammars = {"as": patrec.Grammar.from_regex("a+"), "bs": patrec.Grammar.from_regex("b+")}
    result = patrec.evaluate([("c", "as"), ("a", "as"), ("b", "as"), ("b", "bs")], grammars)
    assert (result.accuracy, result.rejected) == (0.5, 0.25)
    assert result.confusion == {("as", None): 1, ("as", "as"): 1, ("as", "bs"): 1, ("bs", "bs"): 1}
    figures = [(one.count, one.recall, one.precision) for one in result.classes.values()]
    assert figures == [(3, 1 / 3, 1), (1, 1, 0.5)]
    assert [outcome.name for outcome in result.mistakes] == ["example 2", "example 0"]
