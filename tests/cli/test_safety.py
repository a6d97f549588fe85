"""Limits, outputs, and text that a terminal would obey."""

import json
from dataclasses import asdict
from pathlib import Path

import pytest
from click.testing import CliRunner

import patrec
from patrec.cli import cli
from patrec.cli.common.process import expanded
from patrec_base import InputError

WORDS = "text,label\nab,x\ncd,y\n"


@pytest.mark.parametrize(
    "line",
    [
        "--limit budget=1e1 parse powers-of-two {}",
        "parse powers-of-two {} --limit budget=1_0",
        "--limit budget=9e9 parse --limit states=9e9 --limit budget=10 powers-of-two {}",
    ],
)
def test_a_limit_goes_anywhere_and_ends_with_its_command(run, line):
    before = asdict(patrec.limits)
    assert "10 steps" in run(line.format("a" * 64), 3)
    assert asdict(patrec.limits) == before


@pytest.mark.parametrize("value", ["", "=", "=x", "=-1", "=1.5", "=nan", "=inf", "=1e99"])
def test_a_limit_is_a_whole_number(run, value):
    assert "whole number" in run(f"grammars --limit chart{value}", 2)


def test_a_mistyped_name_gets_a_suggestion(run):
    assert "did you mean `chart`" in run("--limit chrt=1 grammars", 2)
    assert "did you mean `recognize`" in run("recognise", 2)


@pytest.mark.parametrize(
    ("fault", "words"),
    [(patrec.LimitError("too large"), "too large"), (MemoryError(), "memory"), (RecursionError(), "nested")],
)
@pytest.mark.parametrize("line", ["parse anbn -f s.txt", "recognize s.txt -g anbn", "evaluate s.csv -g anbn"])
def test_one_input_that_is_too_much_does_not_stop_the_rest(run, monkeypatch, line, fault, words):
    def parse(grammar, x, real=patrec.Grammar.parse, **options):
        if x == "aabb":
            raise fault
        return real(grammar, x, **options)

    monkeypatch.setattr(patrec.Grammar, "parse", parse)
    said = run(f"{line} --json", 2, s_txt="ab\naabb\nab\n", s_csv="text,label\naabb,ab\nab,ab\n").splitlines()
    (complaint,) = (one for one in said if one.startswith("error: s."))
    assert ":2: " in complaint
    assert words in complaint
    last = json.loads(said[-1])
    assert last.get("verdict") == "accepted" or last["accuracy"] == 0.5


@pytest.mark.parametrize(
    "line",
    [
        "train words.csv -o words.csv",
        "train words.csv --loss loss -o loss",
        "evaluate words.csv -g main.grammar --report main.grammar",
        "recognize --report a.png b.png",
        "parse main.grammar -f in.svg --draw in.svg",
        "infer samples -o samples/a.txt",
        "infer samples --negatives loss -o ./samples/../loss",
        "export main.grammar -o part.grammar",
    ],
)
def test_no_output_replaces_an_input(run, line):
    Path("samples").mkdir()
    files = {"words.csv": WORDS, "loss": ",x,y\nx,0,1\ny,1,0\n", "a.png": "a", "in.svg": "a"}
    files |= {
        "main.grammar": '%import "part.grammar"\nS -> P',
        "part.grammar": "P -> a",
        "samples/a.txt": "a",
    }
    for name, text in files.items():
        Path(name).write_text(text)
    assert "an input" in run(line, 2)
    assert {name: Path(name).read_text() for name in files} == files


@pytest.mark.parametrize(
    "line",
    [
        "train x -o",
        "infer x -o",
        "export x -o",
        "evaluate x --report",
        "recognize x --report",
        "parse x --draw",
    ],
)
def test_a_bad_destination_is_found_before_anything_is_read(run, line):
    assert run(f"{line} no/out", 2) == "error: cannot write no/out: its folder does not exist\n"


def test_a_model_is_written_again_in_place_or_to_standard_output(run, capfdbinary):
    run("train words.csv -o m.patrec", words_csv=WORDS)
    run("model m.patrec --reject-below 0.5 -o m.patrec")
    assert run("model m.patrec --reject-below 0.5 -o -") == ""
    assert capfdbinary.readouterr().out == Path("m.patrec").read_bytes()


def test_the_demo_is_copied_but_over_no_other_file(run):
    assert run("demo --copy a/b") == run("demo --copy a/b") == "Wrote a/b: 4 photos and labels.jsonl\n"
    assert "differs" in run("demo --copy .", 2, labels_jsonl="mine")
    assert not Path("product.jpg").exists()


@pytest.mark.parametrize(
    "line",
    [
        "parse @.grammar @ @@ x --top 2 --steps",
        "parse @.grammar x --correct",
        "parse @.grammar -f @.txt -f @.gone",
        "check @.grammar @.gone",
        "generate @.grammar",
        "recognize @.txt -g @.grammar -g anbn",
        "recognize @.txt -m @.patrec",
        "evaluate @.csv -m @.patrec",
        "train @.csv -o @.patrec",
        "infer @.txt -o @2.grammar",
        "model @.patrec",
        "model @.patrec --export @",
        "grammars @",
        "demo @",
    ],
)
def test_escape_sequences_and_markup_reach_the_terminal_as_text(run, line):
    odd = "\x1b]0;x\x07[red]"
    grammar = f'%primitives "{odd}" y\n%accept "y"\nS -> "{odd}" | S S'
    Path(f"{odd}.grammar").write_text(grammar)
    Path(f"{odd}.txt").write_text(f"{odd}\nx{odd}\n")
    Path(f"{odd}.csv").write_text(f"text,label\nab,{odd}\nab,y\ncd,{odd}\n")
    patrec.train({odd: [odd], "y": ["ab"]}, method="canonical").save(f"{odd}.patrec")
    said = CliRunner().invoke(cli, line.replace("@", odd).split(), catch_exceptions=False).output
    assert "[red]" in said
    assert {"\x1b", "\x07"}.isdisjoint(said)


def test_on_windows_only_names_of_files_are_expanded(run):
    run("grammars anbn", a_png="", b_png="")
    words = ["recognize", "*.png", "*.jpg", "--pattern", "a*"]
    assert list(expanded(words)) == ["recognize", "a.png", "b.png", *words[2:]]
    assert list(expanded(["parse", "regex", "a*"])) == ["parse", "regex", "a*"]


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("recognize a.txt anbn", "write -g anbn"),
        ("recognize 1+2 -g arithmetic", "pipe it in"),
        ("recognize . -g arithmetic", "give its files"),
        ("recognize a.txt -g mine.patrec", "give it with -m"),
        ("recognize a.txt -g [0-9]+", "use --pattern"),
        ("parse cron ab", "did you mean `cron.grammar`?"),
        ("train a.xlsx -o mine.patrec", "save its sheet as CSV"),
    ],
)
def test_a_common_slip_is_told_its_remedy(run, line, hint):
    assert hint in run(line, 2, a_txt="ab", cron_grammar="S -> a", a_xlsx="PK\0")


def test_the_name_of_a_file_as_text_to_parse(run):
    with pytest.warns(UserWarning, match="write -f a.txt"):
        run("parse anbn a.txt", 1, a_txt="ab")


def test_a_report_from_python_replaces_no_image(tmp_path):
    (photo := tmp_path / "photo.png").write_text("mine")
    with pytest.raises(InputError, match="named like an image"):
        patrec.recognize("ab", "anbn").report(photo)
    assert photo.read_text() == "mine"
