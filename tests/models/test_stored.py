"""Model files that earlier releases wrote go on predicting the same. Add to them, and never remake one.

Beside each `NAME.patrec` in `fixtures`, `NAME.json` has `cases`. A case gives its pattern as `file`,
`strokes` or `text`, and may have a library `grammar` and a `tolerance`. Its `expected` has any attributes of
the result, and may have `scores`.
"""

import json
from importlib import import_module
from pathlib import Path

import pytest

import patrec
from patrec.classes import KINDS
from patrec.images import FEATURES
from patrec.models import loading
from patrec.models.archive import read_archive

FIXTURES = Path(__file__).with_name("fixtures")
MODELS = pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.patrec")), ids=lambda path: path.stem)


def pattern_of(case):
    return FIXTURES / case["file"] if "file" in case else case.get("strokes") or case["text"]


def check(model, path):
    cases = json.loads(path.with_suffix(".json").read_text("utf-8"))["cases"]
    assert cases
    for case in cases:
        result = patrec.recognize(pattern_of(case), case.get("grammar"), model)
        for key, expected in case["expected"].items():
            found = model.scores(pattern_of(case)) if key == "scores" else getattr(result, key)
            assert found == pytest.approx(expected, abs=case.get("tolerance", 1e-3)), (key, case)


def test_every_kind_of_model_and_matcher_has_a_fixture():
    stored = [read_archive(path) for path in FIXTURES.glob("*.patrec")]
    matchers = {one.KIND for kind in KINDS for one in import_module(f"patrec.classes.{kind}").MATCHERS}
    assert {archive.kind for archive in stored} == set(loading._KINDS)
    assert {archive.settings.get("matcher") for archive in stored} >= matchers
    assert {archive.settings.get("features") for archive in stored} >= set(FEATURES)


@MODELS
def test_a_stored_model_predicts_as_it_always_did(path):
    check(patrec.load(path), path)


@MODELS
def test_it_still_does_when_it_is_saved_again(path, tmp_path):
    patrec.load(path).save(tmp_path / path.name)
    check(patrec.load(tmp_path / path.name), path)
