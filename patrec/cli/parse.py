"""`patrec parse`: parse text under a grammar."""

import math
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import click

from patrec import lookup
from patrec.cli import options
from patrec.cli.output import exit_status, print_json, styled
from patrec_base import InputError, decode, read_text, replacing
from patrec_syntax import Derivation, Failure, Parse
from patrec_syntax.rules.diagnostics import Place
from patrec_syntax.trees.svg import to_svg
from patrec_syntax.trees.text import printable, to_brackets, to_outline

_STEPS_SHOWN = 40


@dataclass(frozen=True)
class _Wanted:
    top: int | None
    count: bool
    steps: bool
    structure: bool
    repairs: bool


# Unknown options are let through so that "-7+2" is text.
@click.command("parse", context_settings={"ignore_unknown_options": True})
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

    In a file, blank lines are passed over and a line with only ε is the empty string.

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
    asked = _Wanted(**wanted, structure=not files and "-" not in texts, repairs=correct)
    verdicts = set()
    for text in inputs:
        parse = loaded.parse(text, edits=correct, budget=budget)
        verdicts.add(parse.verdict)
        if as_json:
            print_json(_record(text, parse, asked))
        else:
            click.echo("\n".join(_report(text, parse, asked)))
        if draw and parse.tree:
            with replacing(draw) as scratch:
                scratch.write_text(to_svg(parse.tree), encoding="utf-8")
    sys.exit(exit_status(verdicts))


def _inputs(texts: tuple[str, ...], files: tuple[str, ...], whole: bool) -> Iterator[str]:
    if not texts and not files:
        raise click.UsageError("give some TEXT, or -f FILE, or - for standard input")
    for text in texts:
        if text.startswith("--") and text[2:3].isalpha():
            raise click.NoSuchOption(text, message=f"No such option: {text}. To parse it as text, use -f.")
        yield from _read(text, whole) if text == "-" else [text]
    for file in files:
        yield from _read(file, whole)


def _read(file: str, whole: bool) -> list[str]:
    content = decode(sys.stdin.buffer.read(), "standard input") if file == "-" else read_text(file)
    lines = ["" if line.strip() == "ε" else line for line in content.split("\n") if line.strip()]
    if not lines and not whole:
        raise InputError(f"{'standard input' if file == '-' else file} has no lines to parse")
    return [content] if whole else lines


def _top(parse: Parse, k: int) -> list[Derivation]:
    """Different strings where the input can be read in several ways, and otherwise different trees."""
    readings = parse.readings(k)
    return readings if len(readings) > 1 or not parse.has_trees else parse.derivations(k)


def _record(text: str, parse: Parse, asked: _Wanted) -> dict[str, Any]:
    def described(result: Parse | Derivation) -> dict[str, Any]:
        return {
            "text": parse.grammar.join(result.symbols),
            "symbols": result.symbols,
            "logp": result.logp,
            "tree": result.tree if parse.has_trees else None,
            "edits": [asdict(edit) for edit in result.edits],
        }

    record = {"input": text, "verdict": parse.verdict, **described(parse)}
    if parse.failure:
        record["failure"] = asdict(parse.failure)
    if asked.count:
        record["count"] = parse.count()
    if asked.top:
        record["top"] = [described(derivation) for derivation in _top(parse, asked.top)]
    if asked.steps:
        record["steps"] = [step.form for step in parse.steps]
    return record


def _report(text: str, parse: Parse, asked: _Wanted) -> Iterator[str]:
    if parse.failure:
        yield from _refusal(text, parse.verdict, parse.failure)
        return
    notes = [f"logp {parse.logp:.4g}"] if parse.logp else []
    if asked.count:
        count = "infinitely many" if parse.count() == math.inf else parse.count()
        notes.append(f"{count} derivation{'s' * (count != 1)}{' of all repairs' * asked.repairs}")
    head = _brief(text) + (f" → {_brief(parse.grammar.join(parse.symbols))}" if parse.edits else "")
    yield f"{styled('accepted')}  {head}" + (f"  ({', '.join(notes)})" if notes else "")
    yield from (f"  {printable(str(edit))}" for edit in parse.edits)
    if asked.steps or (asked.structure and not parse.has_trees and len(parse.steps) <= _STEPS_SHOWN):
        yield str(parse.steps)
    elif asked.structure and not parse.has_trees:
        yield f"  {len(parse.steps)} steps, which --steps shows"
    elif asked.structure and parse.tree and not asked.top:
        yield to_outline(parse.tree)
    for rank, one in enumerate(_top(parse, asked.top) if asked.top else [], 1):
        by_reading = asked.repairs or not parse.has_trees
        shown = printable(parse.grammar.join(one.symbols)) or "ε" if by_reading else to_brackets(one.tree)
        yield f"{rank:3}. logp {one.logp:<8.4g} {shown}"


def _refusal(text: str, verdict: str, failure: Failure) -> Iterator[str]:
    if failure.position is None or failure.end is None:
        yield f"{styled(verdict)}  {_brief(text)}\n  {failure.reason}"
        return
    place = Place.in_text("", text, failure.position, failure.end - failure.position)
    line, carets = place.excerpt()
    where = f"line {place.line}: " if "\n" in text else ""
    yield f"{styled(verdict)}  {line}\n{' ' * len(verdict)}  {carets} {where}{failure.reason}"


def _brief(text: str) -> str:
    """One line of text whole, and of several the first."""
    first, _, rest = text.strip("\n").partition("\n")
    return printable(first) + (" …" if rest else "") or "ε"
