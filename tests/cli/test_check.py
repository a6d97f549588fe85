import json
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from patrec.cli import cli
from patrec_syntax import limits

FILES = {
    "good.grammar": '%accept "ab"\nS -> a S b | a b',
    "warned.grammar": "S -> a\nA -> b",
    "failing.grammar": '%accept "b"\nS -> a',
    "empty.grammar": "S -> a S",
    "broken.grammar": 'sum -> summ "+" "1" | "1"',
    "huge.grammar": 'S -> "a"{2000}',
    "loose.cfg": "S -> 'a' | NP",
    "blank.grammar": "",
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)


def check(*arguments, **settings):
    return CliRunner().invoke(cli, ["check", *arguments], catch_exceptions=False, **settings)


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def codes(record):
    return [found["code"] for found in record["diagnostics"]]


@pytest.mark.parametrize(
    ("name", "status", "expected"),
    [
        ("good.grammar", 0, []),
        ("roman", 0, []),
        ("warned.grammar", 0, ["unreachable"]),
        ("loose.cfg", 0, ["undefined-name"]),
        ("failing.grammar", 1, ["failed-example"]),
        ("empty.grammar", 1, ["empty-language"]),
        ("broken.grammar", 2, ["undefined-name"]),
        ("blank.grammar", 2, ["no-rules"]),
        ("huge.grammar", 2, ["too-large"]),
        ("missing.grammar", 2, ["unreadable"]),
        (".", 2, ["unreadable"]),
    ],
)
def test_the_exit_status_tells_how_bad_it_is(name, status, expected, monkeypatch):
    monkeypatch.setattr(limits, "states", 1000)
    result = check(name, "--json")
    assert (result.exit_code, codes(*records(result))) == (status, expected)
    text = check(name)
    assert text.exit_code == status
    assert all(f"[{code}]" in text.stdout for code in expected)


def test_an_undecided_example_has_its_own_status(monkeypatch):
    monkeypatch.setattr(limits, "budget", 0)
    assert check("anbncn").exit_code == 3


def test_a_bad_file_does_not_stop_the_others():
    names = ["missing.grammar", "broken.grammar", "failing.grammar", "good.grammar"]
    result = check(*names, "--json")
    assert result.exit_code == 2
    assert [(one["input"], one["type"]) for one in records(result)] == [
        *zip(names, [None, None, 3, 2], strict=True)
    ]


def test_json_locates_each_diagnostic_and_the_rule_behind_the_type():
    broken, good = records(check("broken.grammar", "good.grammar", "--json"))
    assert broken["diagnostics"] == [
        {
            "code": "undefined-name",
            "severity": "error",
            "message": "no rule defines `summ`",
            "file": "broken.grammar",
            "line": 1,
            "column": 8,
            "hint": "did you mean `sum`?",
        }
    ]
    assert good["because"] == {
        "rule": 'S -> "a" S "b"',
        "reason": "it is neither right-linear nor left-linear",
        "file": "good.grammar",
        "line": 2,
        "column": 6,
    }


def test_the_summary_says_what_was_checked():
    assert check("good.grammar").stdout.splitlines() == [
        "good.grammar: ok",
        "  type 2 (context-free), 2 rules",
        "  not type 3 because of this rule: it is neither right-linear nor left-linear",
        '    S -> "a" S "b"  (good.grammar:2:6)',
        "  no ambiguity in inputs of up to 200 symbols",
        "  1 of 1 example passed",
        "",
    ]


def test_colour_is_for_terminals_only():
    assert "\x1b[" not in check("warned.grammar").stdout
    assert "\x1b[33m\x1b[1m^\x1b[0m" in check("warned.grammar", color=True).stdout


def test_watch_follows_edits_until_interrupted(monkeypatch):
    def save(name, text):
        Path("scratch").write_text(text)
        Path("scratch").replace(name)

    def author():
        for name, text in [
            ("new.grammar", 'S -> "a'),
            ("new.grammar", '%import "part"\nS -> A "b"'),
            ("part.grammar", 'A -> A "a"'),
            ("part.grammar", 'A -> "a"'),
        ]:
            save(name, text)
            yield from range(3)
        raise KeyboardInterrupt

    edits = author()
    monkeypatch.setattr(time, "sleep", lambda _: next(edits))
    result = check("good.grammar", "new.grammar", "--watch", "--json")
    assert result.exit_code == 0
    assert list(map(codes, records(result))) == [
        [],
        ["unreadable"],
        ["syntax"],
        ["missing-import"],
        ["empty-language", "unproductive"],
        [],
    ]
