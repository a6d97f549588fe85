"""Run the code of each page of the manual, from top to bottom, in an empty folder and one Python namespace.

    pytest tests/docs -k docs/notation.md

| fence | what is done with it |
|---|---|
| `python`, `pycon` | It runs, as a doctest if it has `>>>`. |
| `python sketch` | It is only compiled, since it needs the reader's own files. |
| `console` | Each `$ command` runs in a shell of its own, and must print what follows it. |
| `sh` | It is not run, but its `patrec` commands and options must exist. |
| `grammar`, `json`, `toml` | It must load. |
| `text`, `lark` | Nothing. |
| any of these with `file=NAME` | It is first written to that file. Python is then only compiled. |

In output, `...` matches anything.
"""

import doctest
import json
import os
import re
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import click
import pytest
from markdown_it import MarkdownIt

import patrec
from patrec.cli import cli

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in ROOT.glob("docs/*.md"))]
ANSWERS = (0, 1, 3)  # The exit statuses of accepted, rejected and undecided.


def require(condition, complaint):
    """As `assert`, but pytest adds nothing to the complaint."""
    if not condition:
        raise AssertionError(complaint)


def run_python(code, namespace):
    if ">>>" not in code:
        exec(code, namespace)
        return
    session = doctest.DocTestParser().get_doctest(code, {}, "the fence", None, 0)
    session.globs = namespace
    report = []
    doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.FAIL_FAST).run(
        session, out=report.append, clear_globs=False
    )
    require(not report, "".join(report))


def trimmed(output):
    return "\n".join(line.rstrip() for line in output.rstrip().splitlines())


def run_console(session):
    before, *steps = re.split(r"^\$ ((?:.*\\\n)*.*)\n", session, flags=re.MULTILINE)
    require(not before, "a console fence starts with `$ command`")
    environment = os.environ | {
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
        "PYTHONUNBUFFERED": "1",
        "PYTHONUTF8": "1",
        "COLUMNS": "100",
    }
    status, faults = 0, []
    for command, shown in zip(steps[::2], steps[1::2], strict=True):
        done = subprocess.run(
            ["bash", "-c", f"(exit {status}); {command}"],  # So that `echo $?` works.
            env=environment,
            input="",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        status, printed = done.returncode, trimmed(done.stdout)
        hides_a_fault = "Traceback" in printed or (status not in ANSWERS and "error" not in shown.lower())
        if hides_a_fault or not doctest.OutputChecker().check_output(
            trimmed(shown), printed, doctest.ELLIPSIS
        ):
            faults.append(
                f"$ {command}\n{shown}--- but it ended with status {status}, and printed:\n{printed}"
            )
    require(not faults, "\n\n".join(faults))


def check_commands(script):
    unquoted = re.sub(r"\\\n|\"[^\"\n]*\"|'[^'\n]*'|#.*", " ", script)
    for name, rest in re.findall(r"(?<![\w./-])patrec +([a-z-]+)(.*?)(?= \| |;|&|$)", unquoted, re.MULTILINE):
        context = click.Context(cli, **cli.context_settings)
        command, rest = (cli, name + rest) if name.startswith("-") else (cli.get_command(context, name), rest)
        require(command, f"there is no `patrec {name}`")
        known = {flag for one in command.get_params(context) for flag in one.opts + one.secondary_opts}
        unknown = set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", rest)) - known
        require(not unknown, f"`patrec {name}` has no {unknown}")


def load_json(text):
    """One value, or several that each start a line."""
    for value in re.split(r"\n(?=[{\[])", text):
        json.loads(value)


def run_fence(info, code, namespace):
    kind, _, name = info.partition(" file=")
    if name:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(code, encoding="utf-8")
    match kind:
        case "python" | "pycon" if not name:
            run_python(code, namespace)
        case "python" | "python sketch":
            compile(code, "the fence", "exec")
        case "console":
            run_console(code)
        case "sh":
            check_commands(code)
        case "grammar":
            patrec.Grammar.load(name) if name else patrec.Grammar.from_text(code)
        case "json":
            load_json(code)
        case "toml":
            tomllib.loads(code)
        case _:
            require(kind in ("text", "lark"), "code must be in a fence of a known kind")


def faults_in(markdown):
    namespace = {"__name__": "__main__"}
    for block in MarkdownIt().parse(markdown):
        if block.type in ("fence", "code_block"):
            try:
                run_fence(block.info, block.content, namespace)
            except Exception as fault:  # The rest still runs, so that one run shows every fault of a page.
                yield f"line {block.map[0] + 1}: {type(fault).__name__}: {fault}"


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    """As for a new interpreter there: its files can be imported, and a limit that a page sets is put back."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    for name in type(patrec.limits).__annotations__:
        monkeypatch.setattr(patrec.limits, name, getattr(patrec.limits, name))


@pytest.mark.parametrize("page", PAGES)
def test_the_code_of_a_page_runs(page, empty_folder):
    if faults := list(faults_in((ROOT / page).read_text(encoding="utf-8"))):
        pytest.fail("\n\n".join(f"{page}, {fault}" for fault in faults), pytrace=False)


@pytest.mark.parametrize(
    ("kind", "right", "wrong"),
    [
        ("python", ">>> 1 + 1\n2", ">>> 1 + 1\n3"),
        ("python", "1 / 1", "1 / 0"),
        ("python sketch", "open('mine')", "open("),
        ("console", "$ echo a b\na ...", "$ echo a b\nb ..."),
        ("console", "$ false\n$ echo $?\n1", "$ cat missing; exit 2\n..."),
        ("sh", "patrec parse g '-x' --top 2 | head -q", "patrec parse g --tip 2"),
        ("sh", "patrec --version", "patrec prase g"),
        ("grammar file=a.grammar", "S -> a", "S -> A"),
    ],
)
def test_the_runner_tells_right_from_wrong(kind, right, wrong, empty_folder):
    assert not list(faults_in(f"```{kind}\n{right}\n```"))
    assert list(faults_in(f"```{kind}\n{wrong}\n```"))


@pytest.mark.parametrize("markdown", ["```pyhton\n1\n```", "```\n1\n```", "    patrec demo"])
def test_no_code_escapes_the_runner(markdown):
    assert list(faults_in(markdown))
