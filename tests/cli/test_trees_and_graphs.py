"""`parse`, `generate`, `check` and `export` under grammars of trees and of graphs."""

import json

import networkx
import pytest
from click.testing import CliRunner

from patrec.cli import cli

RULES = {
    "tree": '%accept "(+ x x)"\n%reject "(+ x)"\nSum -> "+"(Sum Sum) | "x"',
    "graph": '%accept "R(a b) R(b c)"\n%reject "R(a a)"\nS -> P(a b)\nP(a b) -> "R"(a b) | "R"(a m) P(m b)',
}


@pytest.fixture(autouse=True)
def grammars(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for kind, rules in RULES.items():
        (tmp_path / f"{kind}.grammar").write_text(f"%kind {kind}\n{rules}")


def run(*arguments, **options):
    return CliRunner().invoke(cli, arguments, catch_exceptions=False, **options)


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.parametrize("kind", RULES)
def test_what_generate_prints_parses(kind):
    lines = run("generate", f"{kind}.grammar", "-n", "5", "--max-length", "9").stdout
    result = run(
        "parse", f"{kind}.grammar", "-f", "-", "--json", "--count", "--steps", "--top", "2", input=lines
    )
    assert result.exit_code == 0
    assert [(record["verdict"], record["count"]) for record in records(result)] == [("accepted", 1)] * 5


@pytest.mark.parametrize("kind", RULES)
def test_check_runs_examples_and_export_refuses(kind):
    assert "2 of 2 examples passed" in run("check", f"{kind}.grammar").stdout
    (record,) = records(run("check", f"{kind}.grammar", "--json"))
    assert (record["kind"], record["diagnostics"]) == (kind, [])
    refused = run("export", f"{kind}.grammar", "--to", "nltk")
    assert refused.exit_code == 2
    assert "strings only" in refused.stderr


@pytest.mark.parametrize(
    ("kind", "text", "meant"), [("tree", "(+ x y)", "(+ x x)"), ("graph", "Q(a b)", "R(a b)")]
)
def test_correct_and_draw(kind, text, meant, tmp_path):
    assert run("parse", f"{kind}.grammar", text).exit_code == 1
    (record,) = records(run("parse", f"{kind}.grammar", text, "--correct", "--json", "--draw", "out.svg"))
    assert (record["text"], len(record["edits"])) == (meant, 1)
    assert (tmp_path / "out.svg").read_text().startswith("<svg")


def test_a_bad_line_is_reported_and_the_rest_go_on():
    result = run("parse", "tree.grammar", "-f", "-", "--json", input="(+ x\n\n(+ x)\nx\n")
    assert [record["verdict"] for record in records(result)] == ["error", "rejected", "accepted"]
    assert result.exit_code == 2
    assert "standard input:1" in result.stderr


def test_a_graph_file_is_named_and_its_leaves_have_nodes():
    networkx.write_graphml(networkx.DiGraph([("p", "q", {"label": "R"})]), "one.graphml")
    for record in records(run("parse", "graph.grammar", "one.graphml", "-f", "one.graphml", "--json")):
        assert record["input"] == "one.graphml"
        assert record["tree"]["children"][0]["children"][0]["nodes"] == ["p", "q"]
    assert "R(p q)" in run("parse", "graph.grammar", "one.graphml").stdout


def test_the_best_repair_of_a_graph_is_shown_where_others_cannot_be_listed():
    result = run("parse", "graph.grammar", "Q(a b)", "--correct", "--top", "2", "--count")
    assert "Q(a b) → R(a b)" in result.stdout
    assert result.exit_code == 3


def test_a_file_of_graphs_may_be_named_as_a_tree():
    tree = networkx.DiGraph([("+", 1), ("+", 2)])
    networkx.set_node_attributes(tree, {1: "x", 2: "x"}, "label")
    networkx.write_graphml(tree, "sum.graphml")
    assert run("parse", "tree.grammar", "sum.graphml").exit_code == 0
