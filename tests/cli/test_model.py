import json

import pytest
from click.testing import CliRunner

import patrec
from patrec.cli import cli


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = patrec.train({"x": ["ab"], "y": ["cd"]}, loss={("x", "y"): 50}, reject_below=0.9)
    model.save("m.patrec")
    return lambda line: CliRunner().invoke(cli, ["model", "m.patrec", *line.split()]).output


def test_it_shows_how_the_model_decides(run):
    record = json.loads(run("--json"))
    assert (record["loss"], record["reject_below"]) == ([["x", "y", 50]], 0.9)
    assert ["x", "y", "50"] in [line.split() for line in run("").splitlines()]
    assert "90.0%" in run("")


def test_it_says_which_grammars_changed(run, tmp_path):
    run("--export out")
    assert "no grammar differs" in run("--grammars out -o n.patrec")
    for name in "xz":
        (tmp_path / f"out/{name}.grammar").write_text("S -> a")
    assert "replaced x; added z" in run("--grammars out -o n.patrec")
    assert patrec.load("n.patrec").classes == ("x", "y", "z")
    assert "with -o" in run("--grammars out")
