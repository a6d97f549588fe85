"""Help, completion and the reference, each held to the commands that exist."""

import re
from pathlib import Path

import click
import pytest
from click.shell_completion import ShellComplete

from patrec.cli import cli

COMMANDS = cli.list_commands(None)
REFERENCE = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text("utf-8")
EVERYWHERE = {"--limit", "--help", "-h"}


def documented(section):
    """The options in the first column of a section's table."""
    text = REFERENCE.partition(f"\n## {section}\n")[2].partition("\n## ")[0]
    return set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", " ".join(re.findall(r"^\| `-.*?` \|", text, re.M))))


@pytest.mark.parametrize("name", COMMANDS)
def test_the_reference_has_each_option_and_no_other(name):
    options = {
        word
        for one in cli.get_command(None, name).params
        if isinstance(one, click.Option)
        for word in one.opts
    }
    assert f"\n## {name}\n" in REFERENCE
    assert documented(name) == options - EVERYWHERE


def test_and_those_of_every_command():
    assert documented("Options of every command") == EVERYWHERE | {"--version"}


def test_each_summary_is_whole_and_on_one_line(run):
    listed = run("--help").partition("Commands:\n")[2].partition("\n\n")[0].splitlines()
    assert [line.split()[0] for line in listed] == COMMANDS
    assert all(re.search(r"\w\.$", line) for line in listed)


def test_the_examples_in_the_help_work(run):
    """One after another, in one folder. Each pipeline is of commands, `echo` and `printf`."""
    order = ["train", *(name for name in COMMANDS if name not in ("train", "demo"))]
    for name in order:
        examples = run(f"{name} --help").partition("  Examples")[2].partition("\n\n")[0]
        assert f"patrec {name}" in examples
        for line in examples.splitlines()[1:]:
            pipeline, _, file = line.strip().partition(" > ")
            piped = None
            for program, _, words in (stage.partition(" ") for stage in pipeline.split(" | ")):
                if program != "patrec":
                    piped = words.strip("'").replace("\\n", "\n")
                elif not re.search("--watch|--reader", words):  # One never ends, and the other is slow.
                    piped = run(words, stdin=piped)
            if file:
                Path(file).write_text(piped, "utf-8")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("gr", ["grammars"]),
        ("parse anb", ["anbn", "anbncn", "anbmine.grammar", "anbs/"]),
        ("parse --limit chart = 5 arith", ["arithmetic"]),
        ("parse anbs/", ["file"]),
        ("parse anbn --dr", ["--draw"]),
        ("parse anbn -f ", ["file"]),
        ("recognize x.png -g arith", ["arithmetic"]),
        ("recognize -m ha", ["handwriting"]),
        ("train -o ", ["file"]),
        ("train --detector knn", ["knn", "knn-condensed"]),
        ("train --segmenter se", ["seams"]),
        ("train --method pro", ["prototypes"]),
        ("infer --method rp", ["rpni"]),
        ("--limit nest", ["nesting=100"]),
        ("check --limit nest", ["nesting=100"]),
    ],
)
def test_completion(tmp_path, monkeypatch, line, expected):
    monkeypatch.chdir(tmp_path)
    Path("anbs").mkdir()
    Path("anbmine.grammar").touch()
    Path("anb.png").touch()
    *words, last = line.split(" ")
    items = ShellComplete(cli, {}, "patrec", "").get_completions(words, last)
    assert [item.value if item.type == "plain" else item.type for item in items] == expected


def test_completion_in_bash(shell):
    status, output = shell(
        'eval "$(_PATREC_COMPLETE=bash_source patrec 2>/dev/null)" 2>/dev/null;'
        'COMP_WORDS=(patrec parse arith); COMP_CWORD=2; _patrec_completion patrec; echo "${COMPREPLY[@]}"'
    )
    assert (status, output) == (0, "arithmetic\n")
