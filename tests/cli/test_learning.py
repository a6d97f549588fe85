import json

import pytest

from patrec import Grammar


@pytest.fixture
def trained(run):
    rows = [
        f"{label}\t{letter * count}c" for label, letter in (("007", "a"), ("two", "b")) for count in (2, 3, 4)
    ]
    assert "2 classes of strings" in run(
        "train data.tsv -o m.patrec", data_tsv="\n".join(["label\ttext", *rows])
    )
    return run


def test_infer_reads_the_empty_string_and_negatives(run):
    said = run("infer yes.txt --negatives no.txt -o g.grammar", yes_txt="ε\naa\n", no_txt="a\n")
    grammar = Grammar.load("g.grammar")
    assert [bool(grammar.parse(x)) for x in ("", "a", "aa")] == [True, False, True]
    assert grammar.comment
    assert grammar.comment.splitlines()[0] in said
    assert Grammar.from_text(run("infer - --negatives no.txt", stdin="ε\naa\n")) == grammar


def test_infer_loses_nothing(run):
    assert "conflict" in run("infer yes.txt --negatives yes.txt", 2, yes_txt="a\n")
    assert "is an input" in run("infer yes.txt -o yes.txt", 2)
    assert "patrec export" in run("infer yes.txt -o g.lark", 2)
    assert "--seed" in run("infer yes.txt --option seed=1", 2)


def test_infer_weighs_a_given_grammar(run):
    text = run("infer yes.txt -g g.grammar", yes_txt="a\na\na\nb\n", g_grammar="S -> a | b")
    assert [rule.weight for rule in Grammar.from_text(text).rules] == pytest.approx([0.75, 0.25], abs=0.02)


def test_an_abbadingo_file_says_what_one_grammar_should_accept(run):
    run("infer train.a -o g.grammar", train_a="5 1\n1 0\n0 1 0\n1 2 0 0\n0 3 0 0 0\n1 4 0 0 0 0\n")
    record = json.loads(run("evaluate test.a -g g.grammar --json", test_a="2 1\n0 5 0 0 0 0 0\n0 2 0 0\n"))
    assert (record["accuracy"], record["rejected"]) == (0.5, 0)


def test_recognize_takes_one_string_a_line(trained):
    lines = trained("recognize new.dat -m m.patrec --json", new_dat="aaac\n\nbbc\n").splitlines()
    assert [(one["input"], one["label"]) for one in map(json.loads, lines)] == [
        ("new.dat:1", "007"),
        ("new.dat:2", "two"),
    ]
    assert 'accepted  two  ("bbbc", ' in trained("recognize - -m m.patrec", stdin="bbbc\n")


def test_evaluate_prints_classes_confusions_and_mistakes(trained):
    said = trained("evaluate test.csv -m m.patrec", test_csv="text,label\naac,007\nbbc,007\nbbc,two\n")
    lines = [line.split() for line in said.splitlines()]
    for line in ("accuracy 66.7%", "007 2 50.0% 100.0%", "007 1 1", "two . 1"):
        assert line.split() in lines
    assert "test.csv:3: 007 taken for two" in said


def test_a_model_is_changed_from_the_shell(trained):
    trained("model m.patrec --export out")
    trained(
        "model m.patrec --grammars out -o n.patrec --priors 007=1 --priors two=3",
        **{"out/two_grammar": "S -> a a c"},
    )
    assert json.loads(trained("model n.patrec --json"))["priors"] == {"007": 0.25, "two": 0.75}
    assert "accepted  two" in trained("recognize - -m n.patrec", stdin="aac")
    trained("model n.patrec --loss loss.csv -o o.patrec", loss_csv="Costs\n;007;two\n\n007;0;1e9\ntwo;1;0\n")
    assert "accepted  007" in trained("recognize - -m o.patrec", stdin="aac")
    trained("model m.patrec --priors equal", 2)


@pytest.mark.parametrize("source", ["-", "table.csv", "plain.csv"])
def test_text_from_a_pipe_or_a_table_is_recognised_under_a_grammar_that_no_model_reads(run, source):
    files = {"table_csv": "text,label\nab,x\naab,y\n", "plain_csv": "ab\naab\n"}
    lines = run(f"recognize {source} -g anbn --json", 1, "ab\naab\n", **files).splitlines()
    assert [json.loads(line)["verdict"] for line in lines] == ["accepted", "rejected"]


def test_an_image_in_ascii_is_still_an_image(run):
    assert "no ink" in run("recognize - -g number", 1, "P2 2 2 255\n255 255 255 255\n")


def test_a_table_on_standard_input(run):
    assert "accuracy  100.0%" in run("evaluate - -g anbn", stdin="text,label\nab,ab\n")


@pytest.mark.parametrize("label", ["", ', "label": "x"'])
def test_the_patterns_of_json_lines_are_recognised(run, label):
    said = run("recognize t.jsonl -g anbn", 1, t_jsonl=f'{{"text": "ab"{label}}}\n{{"text": "b"{label}}}\n')
    assert said.startswith("t.jsonl:1: accepted  ab")
    assert "t.jsonl:2: rejected" in said
    assert "holds no pattern" in run("recognize t.csv", 2, t_csv="")


def test_a_folder_of_samples_may_hold_what_systems_leave_there(run):
    alone = run("infer a.txt", a_txt="ab\nabab\n")
    assert run("infer .", Desktop_ini="[.ShellClassInfo]\n", thumbs_db="\0", _DS="\0") == alone
