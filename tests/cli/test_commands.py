import json
import os
import subprocess
import sys
from importlib.resources import files
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from patrec.cli import cli

DEMO = files("patrec") / "demo"


def run(*arguments, stdin=None):
    return CliRunner().invoke(cli, list(map(str, arguments)), input=stdin, catch_exceptions=False)


def records(result):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return [json.loads(line, parse_constant=refuse) for line in result.stdout.splitlines()]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["parse", "arithmetic", "-7+2"], 0, 'number "7"'),
        (["parse", "arithmetic", "1", "1+×"], 1, 'rejected  1+×\n            ^ unexpected "×"'),
        (["parse", "arithmetic", "1+x2", "--correct"], 0, 'delete "x" at 2'),
        (["parse", "arithmetic", "1+", "--correct"], 0, "another repair is just as good"),
        (["parse", "arithmetic", "-1", "-f", "-1.txt"], 2, "-1.txt: no such file"),
        (["parse", "anbncn", "abc"], 0, "⇒ a b c"),
        (["parse", "powers-of-two", "a" * 64, "b", "--budget", "5"], 3, "budget of 5 steps"),
        (["parse", "anbncn", "abc", "--count"], 2, "no parse trees"),
        (["parse", "arithmetic", "1", "--corect"], 2, "--corect"),
        (["parse", "arithmetic", "1", "-j"], 2, "No such option"),
        (["parse", "arithmetic", "--1", "--", "--hi"], 1, "accepted  --1"),
        (
            ["parse", "isbn", "0306406153", "--correct", "--count", "--budget", "9999"],
            3,
            "accepted  0306406153 →",
        ),
        (["parse", "anbncn", "aabbcc", "abc", "--budget", "1", "--top", "2", "--json"], 3, '"input": "abc"'),
        (["parse", "arithmetic"], 2, "give some TEXT"),
        (["parse", "aritmetic", "1"], 2, "did you mean `arithmetic`"),
        (["parse", "arithmetic", "-f", "missing.txt"], 2, "missing.txt: no such file"),
        (["parse", "arithmetic", "1", "2", "--draw", "out.svg"], 2, "one input"),
        (["generate", "anbncn", "--shortest", "-n", "2"], 0, "abc\naabbcc\n"),
        (["generate", "anbncn", "--max-length", "2"], 3, "budget"),
        (["recognize", DEMO / "product.jpg", "-g", "arithmetic"], 0, "accepted  12×34=408"),
        (["recognize", DEMO / "product.jpg", "--pattern", r"\d\d×\d\d=\d+"], 0, "accepted  12×34=408"),
        (["recognize", DEMO / "rejected.jpg", "-g", "arithmetic"], 1, "best guess"),
        (
            ["recognize", DEMO / "rejected.jpg", "-g", "arithmetic", "--no-reject"],
            0,
            "the detector alone reads",
        ),
        (["recognize", DEMO / "product.jpg", "--pattern", "[A-Z]+"], 2, 'never reads "A" to "Z"'),
        (["recognize", DEMO / "product.jpg", "-m", "nothing"], 2, "nothing"),
    ],
)
def test_status_and_message(arguments, status, words):
    result = run(*arguments)
    assert result.exit_code == status
    assert words in result.output


def test_parse_gives_one_json_line_an_input_in_order(tmp_path):
    (tmp_path / "g.grammar").write_text("S -> S S | a | ε [0.1]", encoding="utf-8")
    lines = "aa\r\n\r\nb\r\nε\r\n".encode("utf-16")
    first, second, third = records(
        run("parse", tmp_path / "g.grammar", "-", "--json", "--count", "--top", 2, stdin=lines)
    )
    assert (first["input"], first["symbols"], first["count"], len(first["top"])) == (
        "aa",
        ["a", "a"],
        "inf",
        2,
    )
    assert first["tree"]["children"][1] == {"name": "S", "children": [{"symbol": "a", "start": 1, "end": 2}]}
    assert (second["verdict"], second["logp"], second["tree"], second["failure"]["found"]) == (
        "rejected",
        None,
        None,
        "b",
    )
    assert (third["input"], third["verdict"]) == ("", "accepted")


def test_a_deep_tree_prints_and_draws(tmp_path):
    text = "a" * 3000 + "b" * 3000
    assert run("parse", "anbn", text, "--json").stdout.count('"symbol"') == 6000
    assert run("parse", "anbn", text, "--draw", tmp_path / "tree.svg").exit_code == 0
    assert [label.text for label in ElementTree.parse(tmp_path / "tree.svg").iterfind(".//{*}text")].count(
        "b"
    ) == 3000


def test_several_files_by_line_or_whole(tmp_path):
    (tmp_path / "one.txt").write_text("1 +\n2 +\n× 3\n", encoding="utf-8")
    (tmp_path / "two.txt").write_text("4 -\n5\n")
    arguments = "parse", "arithmetic", "-f", tmp_path / "one.txt", "-f", tmp_path / "two.txt"
    assert [record["input"] for record in records(run(*arguments, "--json"))] == [
        "1 +",
        "2 +",
        "× 3",
        "4 -",
        "5",
    ]
    whole = run(*arguments, "--whole").stdout
    assert 'one.txt: line 3: unexpected "×"' in whole
    assert "accepted  4 - …" in whole
    assert run("parse", "arithmetic", "-", stdin="\n").exit_code == 2


def test_correction_under_weights_makes_the_fewest_edits(tmp_path):
    (tmp_path / "g.grammar").write_text("S -> a S [0.01] | b S [0.02] | c")
    valid, repaired = records(run("parse", tmp_path / "g.grammar", "aaac", "aa?c?", "--correct", "--json"))
    assert (valid["text"], repaired["text"], len(repaired["edits"])) == ("aaac", "aac", 2)


def test_export_never_overwrites_its_grammar(tmp_path):
    (path := tmp_path / "g.grammar").write_text("S -> a  # mine")
    assert run("export", path, "--to", "lark", "-o", path).exit_code == 2
    assert path.read_text() == "S -> a  # mine"


def test_a_grammar_on_standard_input_and_text_in_an_ascii_locale():
    command = [sys.executable, Path(__file__).parents[2] / "cli.py", "parse", "-", "1×1", "--json"]
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    output = subprocess.check_output(command, input="S -> 1 × 1".encode(), env=ascii_only)
    assert json.loads(output)["symbols"] == ["1", "×", "1"]


def test_what_generate_makes_parses():
    made = run("generate", "brackets", "-n", 30, "--seed", 4).stdout
    result = run("parse", "brackets", "-f", "-", stdin=made)
    assert (result.exit_code, result.stdout.count("accepted")) == (0, 30)


def test_one_bad_file_is_reported_and_the_rest_go_on(tmp_path):
    (tmp_path / "broken.png").write_bytes(b"not an image")
    image = (DEMO / "product.jpg").read_bytes()
    result = run(
        "recognize", tmp_path / "broken.png", "-", "-g", "date", "-g", "arithmetic", "--json", stdin=image
    )
    broken, read = records(result)
    assert (result.exit_code, broken["verdict"]) == (2, "error")
    assert "broken.png" in result.stderr
    assert (read["input"], read["label"], read["text"], read["tree"]["name"]) == (
        "-",
        "arithmetic",
        "12×34=408",
        "line",
    )
    assert read["confidence"] > 0.9
    assert len(read["primitives"]) == len(read["symbols"]) == 9


def test_evaluate():
    (figures,) = records(run("evaluate", DEMO / "labels.jsonl", "-g", "arithmetic", "--json"))
    assert (figures["count"], figures["accuracy"], figures["rejected"]) == (4, 0.75, 0.25)
    assert "accuracy  75.0%" in run("evaluate", DEMO / "labels.jsonl", "-g", "arithmetic").stdout


def test_the_demo_runs_from_a_checkout_without_the_heavy_libraries(monkeypatch):
    monkeypatch.delenv("PATREC_KERNELS", raising=False)
    script = Path(__file__).parents[2] / "cli.py"
    done = subprocess.run(
        [sys.executable, "-X", "importtime", script, "demo"],
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert imported.isdisjoint(["scipy", "sklearn", "torch"])
    assert "408 = 408, which is right" in done.stdout
    assert "rejected" in done.stdout
