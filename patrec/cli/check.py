"""`patrec check`: find the faults in grammars."""

import re
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from patrec.cli.common import options
from patrec.cli.common.output import counted, exit_status, print_json, printable_lines
from patrec.cli.common.values import GRAMMAR
from patrec_base import InputError, PatrecError
from patrec_syntax import Diagnostic, Grammar
from patrec_syntax.rules.chomsky import TYPE_NAMES, Classification
from patrec_syntax.rules.diagnostics import Place

if TYPE_CHECKING:
    from patrec_syntax.lint import Report

_POLL_SECONDS = 0.1
_KINDS = {"tree": "regular tree grammar", "graph": "hyperedge-replacement graph grammar"}
_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}
_HEADING_OR_CARETS = re.compile(r"\A\w+\[[\w-]+\]|(?<= )\^+$", re.MULTILINE)


@click.command("check")
@click.argument("grammars", metavar="GRAMMAR...", type=GRAMMAR, nargs=-1, required=True)
@click.option(
    "--watch", is_flag=True, help="Check again whenever a file or its imports change, until Ctrl-C."
)
@options.as_json
def command(grammars: tuple[str, ...], watch: bool, as_json: bool) -> None:
    """Find the faults in grammars, and run their examples.

    Each GRAMMAR is a file or a library name. The check gives its Chomsky type, and looks for undefined names,
    useless rules, ambiguity and likely misreadings of the notation.

    Exit status: 0 at most warnings, 1 a failed example or an empty language, 2 a file that does not load,
    3 an undecided example.

    \b
    Examples:
      patrec grammars date > my-date.grammar
      patrec check my-date.grammar --watch
      patrec check anbn anbncn --json
    """
    if watch:
        with suppress(KeyboardInterrupt):
            _watch(grammars, as_json)
    else:
        sys.exit(exit_status(verdict for name in grammars for verdict in _verdicts(_check(name, as_json))))


def _check(name: str, as_json: bool) -> "Report":
    from patrec.lookup import grammar_path
    from patrec_syntax.lint import Report, check_file

    try:
        report = check_file(grammar_path(name))
    except (PatrecError, OSError) as fault:
        report = Report.of_failure(fault)
    if as_json:
        print_json(_record(name, report))
    else:
        click.echo(
            "\n\n".join([*map(_coloured, report.diagnostics), "\n".join(_summary(name, report))]) + "\n"
        )
    return report


def _watch(names: tuple[str, ...], as_json: bool) -> None:
    from patrec.lookup import grammar_path
    from patrec_syntax.lint.watching import Watch

    watches: dict[str, Watch] = {}
    while True:
        changed = [name for name in names if name not in watches or watches[name].has_changed()]
        for name in changed:
            path = Path(name)
            with suppress(InputError, OSError):
                path = grammar_path(name)
            watches[name] = Watch(path)  # Before the check, so that a save during it is not missed.
            _check(name, as_json)
        if changed and sys.stderr.isatty():
            click.secho(f"{time.strftime('%X')} Watching for changes. Ctrl-C stops.\n", dim=True, err=True)
        time.sleep(_POLL_SECONDS)


def _verdicts(report: "Report") -> Iterator[str]:
    if report.grammar is None:
        yield "error"
    for found in report.diagnostics:
        if found.severity == "error":
            yield "undecided" if found.code == "undecided-example" else "rejected"


def _record(name: str, report: "Report") -> dict[str, Any]:
    kind = _classification(report.grammar) if report.grammar else None
    because = None
    if kind and kind.rule:
        because = {"rule": str(kind.rule), "reason": kind.reason, **_location(kind.rule.place)}
    return {
        "input": name,
        "kind": report.grammar.kind if report.grammar else None,
        "type": kind.type if kind else None,
        "because": because,
        "diagnostics": [
            {"code": found.code, "severity": found.severity, "message": found.message}
            | _location(found.place)
            | {"hint": found.hint}
            for found in report.diagnostics
        ],
    }


def _classification(grammar: Grammar) -> Classification:
    """With a rule that the author wrote, wherever one explains the type."""
    written = grammar.as_written.classification
    return written if written.type == grammar.chomsky_type else grammar.classification


def _location(place: Place | None) -> dict[str, Any]:
    return {key: getattr(place, key, None) for key in ("file", "line", "column")}


def _coloured(found: Diagnostic) -> str:
    colour = _COLOURS[found.severity]
    return _HEADING_OR_CARETS.sub(
        lambda match: click.style(match[0], fg=colour, bold=True), printable_lines(str(found))
    )


def _summary(name: str, report: "Report") -> Iterator[str]:
    counts = Counter[str](found.severity for found in report.diagnostics)
    tally = ", ".join(counted(counts[severity], severity) for severity in _COLOURS if counts[severity])
    yield f"{click.style(printable_lines(name), bold=True)}: {tally or click.style('ok', fg='green')}"
    if grammar := report.grammar:
        yield from (f"  {line}" for line in (*_type_lines(grammar), *_assurances(grammar, report)))


def _type_lines(grammar: Grammar) -> Iterator[str]:
    kind = _classification(grammar)
    form = _KINDS.get(grammar.kind) or f"type {kind.type} ({TYPE_NAMES[kind.type]})"
    yield f"{form}, {counted(len(grammar.as_written.rules), 'rule')}"
    if kind.rule:
        rule, place = printable_lines(str(kind.rule)), printable_lines(f"({kind.rule.place})")
        yield printable_lines(f"not type {kind.type + 1} because of this rule: {kind.reason}")
        yield f"  {rule}  {click.style(place, dim=True)}"


def _assurances(grammar: Grammar, report: "Report") -> Iterator[str]:
    """What was looked for and not found."""
    codes = Counter(found.code for found in report.diagnostics)
    if grammar.chomsky_type >= 2 and not codes["ambiguous"] and not codes["empty-language"]:
        if (length := report.unambiguous_up_to) is None:
            yield "unambiguous"
        elif length or grammar.kind == "string":
            unit = "symbol" if grammar.kind == "string" else "node"
            yield f"no ambiguity in inputs of up to {counted(length, unit)}"
    if total := len(grammar.examples):
        passed = total - codes["failed-example"] - codes["undecided-example"]
        yield f"{passed} of {counted(total, 'example')} passed"
