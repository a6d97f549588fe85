"""`patrec parse`: parse text under a grammar."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from patrec import lookup
from patrec.cli import options
from patrec.cli.output import exit_status, print_json
from patrec.cli.parse_report import Wanted, find_extras, record_of, report_of
from patrec_base import InputError, decode, read_text, replacing
from patrec_syntax.trees.svg import to_svg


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
    "--draw", metavar="OUT.svg", type=click.Path(dir_okay=False, path_type=Path), help="Draw the tree."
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
    """Parse text under a grammar file or a library grammar.

    In a file, blank lines are passed over and a line with only ε is the empty string. Put -- before
    text that looks like an option.

    \b
    Examples:
      patrec parse arithmetic "2×(3+4)"
      patrec parse arithmetic "(1+2" --correct --top 3
      patrec parse mine.grammar -f inputs.txt --json
    """
    loaded = lookup.grammar(grammar)
    inputs = list(_inputs(texts, files, whole))
    if draw and (len(inputs) != 1 or draw.suffix.lower() != ".svg"):
        raise click.UsageError("--draw takes one input, and the name of an .svg file")
    asked = Wanted(**wanted, structure=not files and "-" not in texts, repairs=correct)
    verdicts = set()
    for text in inputs:
        parse = loaded.parse(text, edits=correct, budget=budget)
        extras = find_extras(parse, asked)
        verdicts.update([parse.verdict, *["undecided"] * extras.cut_short])
        if as_json:
            print_json(record_of(text, parse, asked, extras))
        else:
            click.echo("\n".join(report_of(text, parse, asked, extras)))
        if draw and parse.tree:
            with replacing(draw) as scratch:
                scratch.write_text(to_svg(parse.tree), encoding="utf-8")
    sys.exit(exit_status(verdicts))


def _inputs(texts: tuple[str, ...], files: tuple[str, ...], whole: bool) -> Iterator[str]:
    if not texts and not files:
        raise click.UsageError("give some TEXT, or -f FILE, or - for standard input")
    for text in texts:
        yield from _read(text, whole) if text == "-" else [text]
    for file in files:
        yield from _read(file, whole)


def _read(file: str, whole: bool) -> list[str]:
    content = decode(sys.stdin.buffer.read(), "standard input") if file == "-" else read_text(file)
    lines = ["" if line.strip() == "ε" else line for line in content.split("\n") if line.strip()]
    if not lines and not whole:
        raise InputError(f"{'standard input' if file == '-' else file} has no lines to parse")
    return [content] if whole else lines
