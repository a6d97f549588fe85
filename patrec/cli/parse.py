"""`patrec parse`: parse text under a grammar."""

import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import click

from patrec import lookup
from patrec.cli import options
from patrec.cli.output import exit_status, print_json, styled
from patrec_base import decode, read_text, replacing
from patrec_syntax import Derivation, Parse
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


# Unknown options are let through so that "-7+2" is text.
@click.command("parse", context_settings={"ignore_unknown_options": True})
@click.argument("grammar")
@click.argument("texts", metavar="[TEXT]...", nargs=-1)
@click.option("-f", "--file", help="Parse each line of a file. `-` is standard input.")
@click.option("--correct", is_flag=True, help="Make the cheapest repair, at the grammar's %edits or 1 each.")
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
    file: str | None,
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
    inputs = list(_inputs(texts, file))
    if draw and (len(inputs) != 1 or draw.suffix.lower() != ".svg"):
        raise click.UsageError("--draw takes one input, and the name of an .svg file")
    asked = _Wanted(**wanted, structure=file is None and "-" not in texts)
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


def _inputs(texts: tuple[str, ...], file: str | None) -> Iterator[str]:
    if not texts and file is None:
        raise click.UsageError("give some TEXT, or -f FILE, or - for standard input")
    for text in texts:
        if text.startswith("--") and text[2:3].isalpha():
            raise click.NoSuchOption(text, message=f"No such option: {text}. To parse it as text, use -f.")
        yield from _lines(text) if text == "-" else [text]
    if file is not None:
        yield from _lines(file)


def _lines(file: str) -> list[str]:
    content = decode(sys.stdin.buffer.read(), "standard input") if file == "-" else read_text(file)
    return ["" if line.strip() == "ε" else line for line in content.split("\n") if line.strip()]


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
    if failure := parse.failure:
        located = failure.position is not None and failure.end is not None
        place = Place.in_text("", text, failure.position or 0, (failure.end or 0) - (failure.position or 0))
        line, carets = place.excerpt() if located else (printable(text), "")
        yield f"{styled(parse.verdict)}  {line}"
        yield f"{' ' * len(parse.verdict)}  {carets} {failure.reason}" if carets else f"  {failure.reason}"
        return
    notes = [f"logp {parse.logp:.4g}"] if parse.logp else []
    if asked.count:
        notes.append(
            f"{parse.count()} derivation{'s' * (parse.count() != 1)}".replace("inf", "infinitely many")
        )
    corrected = f" → {printable(parse.grammar.join(parse.symbols)) or 'ε'}" if parse.edits else ""
    yield f"{styled('accepted')}  {printable(text) or 'ε'}{corrected}" + (
        f"  ({', '.join(notes)})" if notes else ""
    )
    yield from (f"  {printable(str(edit))}" for edit in parse.edits)
    if asked.steps or (asked.structure and not parse.has_trees and len(parse.steps) <= _STEPS_SHOWN):
        yield str(parse.steps)
    elif asked.structure and not parse.has_trees:
        yield f"  {len(parse.steps)} steps, which --steps shows"
    elif asked.structure and parse.tree and not asked.top:
        yield to_outline(parse.tree)
    for rank, one in enumerate(_top(parse, asked.top) if asked.top else [], 1):
        by_reading = parse.edits or one.edits or not parse.has_trees
        shown = printable(parse.grammar.join(one.symbols)) or "ε" if by_reading else to_brackets(one.tree)
        yield f"{rank:3}. logp {one.logp:<8.4g} {shown}"
