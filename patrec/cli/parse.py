"""`patrec parse`: parse strings, trees or graphs under a grammar."""

import os
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple, cast

import click

from patrec import lookup
from patrec.cli.common import batches, options
from patrec.cli.common.batches import Printout
from patrec.cli.common.output import exit_status, json_line
from patrec.cli.common.values import FILE, GRAMMAR, Attachment, Text
from patrec.cli.parse_report import Wanted, find_extras, record_of, report_of
from patrec_base import decode, read_text, write_bytes
from patrec_base.batches import PAUSE, Jobs
from patrec_base.errors import FAULTS, explain
from patrec_syntax import Grammar, GrammarError


class _Input(NamedTuple):
    text: str
    """What the report calls it."""
    pattern: object
    """Or the error that reading its file ended in."""
    where: str | None
    """Its place in a file."""


class _Command(click.Command):
    """Takes `-7+2` for text, and not for an option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # No real argument holds a NUL, so it can hide the dash from click.
        valued = {name for one in self.params if not getattr(one, "is_flag", True) for name in one.opts}
        hidden = [
            arg if before in valued else re.sub(r"^-(?=-*[^-A-Za-z])", "\0-", arg)
            for before, arg in pairwise(["", *args])
        ]
        rest = super().parse_args(ctx, hidden)
        if not ctx.resilient_parsing:
            ctx.params["grammar"] = ctx.params["grammar"].removeprefix("\0")
            ctx.params["texts"] = tuple(text.removeprefix("\0") for text in ctx.params["texts"])
        return rest


@click.command("parse", cls=_Command)
@click.argument("grammar", type=GRAMMAR)
@click.argument("texts", metavar="[TEXT]...", type=Text(), nargs=-1)
@click.option(
    "-f",
    "--file",
    "files",
    metavar="FILE",
    type=FILE,
    multiple=True,
    help="Parse each line of a file. `-` is standard input.",
)
@click.option("--whole", is_flag=True, help="Take each file as one input, and not line by line.")
@click.option("--correct", is_flag=True, help="Repair at the grammar's %edits, or else by the fewest edits.")
@click.option("--top", metavar="K", type=click.IntRange(1, 10**9), help="List the K best trees, or repairs.")
@click.option("--count", is_flag=True, help="Count the derivations.")
@click.option("--steps", is_flag=True, help="Show the whole derivation, one rewriting a line.")
@click.option(
    "--budget",
    metavar="N",
    type=click.IntRange(min=0),
    help='Steps of search before the verdict is "undecided".',
)
@click.option("--draw", metavar="OUT.svg", type=Attachment(".svg"), help="Draw the derivation.")
@options.as_json
@batches.jobs
def command(
    grammar: str,
    texts: tuple[str, ...],
    files: tuple[str, ...],
    whole: bool,
    correct: bool,
    budget: int | None,
    jobs: Jobs,
    draw: Path | None,
    as_json: bool,
    **wanted: Any,
) -> None:
    """Parse strings, trees or graphs under a grammar file or a library grammar.

    In a file, blank lines are passed over and a line with only ε is the empty string. Put -- before
    text that looks like an option. A tree is bracketed text. A graph is text as `generate` prints it, or a
    file in GraphML, GXL, GML or node-link JSON.

    \b
    Examples:
      patrec parse arithmetic "2×(3+4)"
      patrec parse arithmetic "(1+2" --correct --top 3
      patrec parse expression-tree "(+ x (* 2 y))" --draw tree.svg
      patrec generate date | patrec parse date -f - --json
    """
    loaded = lookup.grammar(grammar)
    if not texts and not files:
        raise click.UsageError("give some TEXT, or -f FILE, or - for standard input")
    inputs: Iterable[_Input] = _inputs(texts, files, whole, loaded.kind)
    if not files and "-" not in texts:
        inputs = list(inputs)  # One alone then pays for nothing.
    if draw:
        inputs, jobs = list(islice((one for one in inputs if one is not PAUSE), 2)), 1
        if len(inputs) != 1 or draw.suffix.lower() not in (".svg", ""):
            raise click.UsageError("--draw takes one input, and the name of an .svg file")
    asked = Wanted(**wanted, structure=not files and "-" not in texts, repairs=correct)
    work = _Parsing(loaded, asked, budget, as_json, draw)
    count = batches.count_inputs(files, lambda file: not whole) if "-" not in texts else None
    printouts = batches.printed(
        work, inputs, jobs, "Parsing", count and count + len(texts), lost=work.failure
    )
    sys.exit(exit_status(verdict for printout in printouts for verdict in printout.verdicts))


@dataclass(frozen=True)
class _Parsing:
    grammar: Grammar
    asked: Wanted
    budget: int | None
    as_json: bool
    draw: Path | None

    def __call__(self, one: _Input) -> Printout:
        if isinstance(one.pattern, Exception):
            return self.failure(one, one.pattern)
        try:
            parse = self.grammar.parse(one.pattern, edits=self.asked.repairs, budget=self.budget)
            extras = find_extras(parse, self.asked)
            if self.as_json:
                text = json_line(record_of(one.text, parse, self.asked, extras))
            else:
                text = "\n".join(report_of(one.text, one.where, parse, self.asked, extras))
        except GrammarError:
            raise
        except FAULTS as fault:
            return self.failure(one, fault)
        if not (parse or one.where) and os.path.isfile(one.text):  # noqa: PTH113
            warnings.warn(f"to parse the lines of the file, write -f {one.text}", stacklevel=1)
        if self.draw and parse.best and parse.has_trees:
            write_bytes(self.draw, parse.best.to_svg().encode())
        elif self.draw:
            warnings.warn(f"there is no tree to draw, so {self.draw} is not written", stacklevel=1)
        return Printout((parse.verdict, *["undecided"] * bool(extras.cut_short)), text)

    def failure(self, one: _Input, fault: Exception) -> Printout:
        record = {"input": one.text, "verdict": "error", "error": explain(fault)}
        complaint = f"{one.where}: {explain(fault)}" if one.where else explain(fault)
        return Printout(("error",), json_line(record) if self.as_json else None, complaint)


def _inputs(texts: tuple[str, ...], files: tuple[str, ...], whole: bool, kind: str) -> Iterator[_Input]:
    for number, name in enumerate(texts + files):
        if number < len(texts) and name != "-" and (kind == "string" or not _is_graph_file(name)):
            yield _Input(name, name, None)
            continue
        try:
            yield from _read(name, whole, kind)
        except FAULTS as fault:
            yield _Input(name, fault, None)


def _is_graph_file(name: str) -> bool:
    from patrec_syntax.graphs.files import SUFFIXES

    return Path(name).suffix.lower() in SUFFIXES


def _read(file: str, whole: bool, kind: str) -> Iterator[_Input]:
    from patrec_syntax.inputs.streams import stream_entries

    name = "standard input" if file == "-" else file
    if whole and (kind == "string" or not _is_graph_file(file)):
        content = decode(sys.stdin.buffer.read(), name) if file == "-" else read_text(file)
        yield _Input(content, content, name)
        return
    for entry, is_only in stream_entries(file, kind == "tree"):
        if entry is PAUSE:
            yield cast(_Input, PAUSE)
        else:
            yield _named(entry.pattern, f"{name}:{entry.line}", name if is_only else None)


def _named(pattern: Any, where: str, file: str | None) -> _Input:
    """A graph goes by its file, and by its number if the file has several."""
    if isinstance(pattern, str | list):
        return _Input(pattern if isinstance(pattern, str) else " ".join(pattern), pattern, where)
    return _Input(file or where, pattern, file or where)
