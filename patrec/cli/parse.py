"""`patrec parse`: parse strings, trees or graphs under a grammar."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import click

from patrec import lookup
from patrec.cli import options
from patrec.cli.output import complain, exit_status, print_json
from patrec.cli.parse_report import Wanted, find_extras, record_of, report_of
from patrec_base import InputError, decode, read_text, replacing
from patrec_syntax import GrammarError


class _Input(NamedTuple):
    text: str
    """What the report calls it."""
    pattern: object
    where: str | None
    """Its place in a file."""


class _Command(click.Command):
    """Takes `-7+2` for text, and not for an option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # No real argument holds a NUL, so it can hide the dash from click.
        rest = super().parse_args(ctx, [re.sub(r"^-(?=-*[^-A-Za-z])", "\0-", arg) for arg in args])
        # Under an ASCII locale, Python hands over the bytes of "×" undecoded.
        typed = (text.encode(errors="surrogateescape") for text in ctx.params["texts"] or ())
        ctx.params["texts"] = tuple(text.decode(errors="replace").removeprefix("\0") for text in typed)
        return rest


@click.command("parse", cls=_Command)
@click.argument("grammar")
@click.argument("texts", metavar="[TEXT]...", nargs=-1)
@click.option(
    "-f", "--file", "files", multiple=True, help="Parse each line of a file. `-` is standard input."
)
@click.option("--whole", is_flag=True, help="Take each file as one input, and not line by line.")
@click.option("--correct", is_flag=True, help="Repair at the grammar's %edits, or else by the fewest edits.")
@click.option("--top", metavar="K", type=click.IntRange(min=1), help="List the K best trees, or repairs.")
@click.option("--count", is_flag=True, help="Count the derivations.")
@click.option("--steps", is_flag=True, help="Show the whole derivation, one rewriting a line.")
@click.option(
    "--budget", type=click.IntRange(min=0), help='Steps of search before the verdict is "undecided".'
)
@click.option(
    "--draw", metavar="OUT.svg", type=click.Path(dir_okay=False, path_type=Path), help="Draw the derivation."
)
@options.as_json
def command(
    grammar: str,
    texts: tuple[str, ...],
    files: tuple[str, ...],
    whole: bool,
    correct: bool,
    budget: int | None,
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
      patrec parse mine.grammar -f inputs.txt --json
    """
    loaded = lookup.grammar(grammar)
    inputs = list(_inputs(texts, files, whole, loaded.kind))
    if draw and (len(inputs) != 1 or draw.suffix.lower() != ".svg"):
        raise click.UsageError("--draw takes one input, and the name of an .svg file")
    asked = Wanted(**wanted, structure=not files and "-" not in texts, repairs=correct)
    verdicts = set()
    for text, pattern, where in inputs:
        try:
            parse = loaded.parse(pattern, edits=correct, budget=budget)
        except InputError as fault:
            if isinstance(fault, GrammarError) or not where:
                raise
            verdicts.add("error")
            complain(InputError(f"{where}: {fault}"))
            if as_json:
                print_json({"input": text, "verdict": "error", "error": str(fault)})
            continue
        extras = find_extras(parse, asked)
        verdicts.update([parse.verdict, *["undecided"] * bool(extras.cut_short)])
        if as_json:
            print_json(record_of(text, parse, asked, extras))
        else:
            click.echo("\n".join(report_of(text, parse, asked, extras)))
        if draw and parse.best and parse.tree:
            with replacing(draw) as scratch:
                scratch.write_text(parse.best.to_svg(), encoding="utf-8")
    sys.exit(exit_status(verdicts))


def _inputs(texts: tuple[str, ...], files: tuple[str, ...], whole: bool, kind: str) -> Iterator[_Input]:
    if not texts and not files:
        raise click.UsageError("give some TEXT, or -f FILE, or - for standard input")
    for text in texts:
        is_file = text == "-" or (kind != "string" and _is_graph_file(text))
        yield from _read(text, whole, kind) if is_file else [_Input(text, text, None)]
    for file in files:
        yield from _read(file, whole, kind)


def _is_graph_file(name: str) -> bool:
    from patrec_syntax.graphs.files import SUFFIXES

    return Path(name).suffix.lower() in SUFFIXES


def _read(file: str, whole: bool, kind: str) -> list[_Input]:
    from patrec_syntax.inputs.files import read_entries

    name = "standard input" if file == "-" else file
    if whole and (kind == "string" or not _is_graph_file(file)):
        content = decode(sys.stdin.buffer.read(), name) if file == "-" else read_text(file)
        return [_Input(content, content, name)]
    if not (entries := read_entries(file)):
        raise InputError(f"{name} has no lines to parse")
    return [
        _named(entry.pattern, f"{name}:{entry.line}", name if len(entries) == 1 else None)
        for entry in entries
    ]


def _named(pattern: Any, where: str, file: str | None) -> _Input:
    """A graph goes by its file, and by its number if the file has several."""
    if isinstance(pattern, str | list):
        return _Input(pattern if isinstance(pattern, str) else " ".join(pattern), pattern, where)
    return _Input(file or where, pattern, file or where)
