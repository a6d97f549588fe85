"""Arguments in the wrong place, and misspelt names, get a message that says what to do."""

import pytest

import patrec


@pytest.mark.parametrize("first", [lambda: patrec.load("handwriting"), lambda: patrec.grammar("number")])
def test_a_model_or_a_grammar_in_the_place_of_the_pattern(first):
    with pytest.raises(patrec.InputError, match="the pattern comes first"):
        patrec.recognize(first(), "sum.png")


@pytest.mark.parametrize(("typed", "meant"), [("handwritng", "handwriting"), ("meters", "meters.patrec")])
def test_a_misspelt_model(typed, meant, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "meters.patrec").touch()
    with pytest.raises(patrec.InputError, match=f"did you mean `{meant}`"):
        patrec.load(typed)
