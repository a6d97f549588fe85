"""`patrec evaluate`: measure recognition on labelled examples."""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from patrec.cli import options
from patrec.cli.output import exit_status, print_json, styled
from patrec_syntax.trees.text import printable

_MISTAKES_SHOWN = 20


@click.command("evaluate")
@click.argument("data", type=click.Path(path_type=Path))
@options.recognition
@options.as_json
def command(
    data: Path,
    grammars: tuple[str, ...],
    patterns: tuple[str, ...],
    model: str | None,
    reject: bool,
    as_json: bool,
) -> None:
    """Measure how many labelled examples are read wholly right.

    DATA is a folder with one subfolder a class; a JSONL, CSV or TSV table with the columns file (or text) and
    label; or an .npz file with x and y. A rejection counts as wrong.

    \b
    Example:
      patrec evaluate sums/labels.jsonl -g arithmetic --no-reject
    """
    from patrec.recognition.evaluation import evaluate

    result = evaluate(data, options.chosen_grammars(grammars, patterns), model, reject)
    mistakes = [outcome for outcome in result.outcomes if not outcome.correct]
    unread = [outcome for outcome in mistakes if outcome.verdict == "error"]
    for reason in dict.fromkeys(outcome.reason for outcome in unread):
        click.echo(f"{styled('error')}: {reason}", err=True)
    if as_json:
        figures = {"count": result.count, "accuracy": result.accuracy, "rejected": result.rejected}
        print_json({"input": str(data), **figures, "mistakes": [asdict(outcome) for outcome in mistakes]})
    else:
        click.echo(
            f"examples  {result.count}\naccuracy  {result.accuracy:.1%}\nrejected  {result.rejected:.1%}"
        )
        if mistakes:
            click.echo(f"\nmistakes ({min(len(mistakes), _MISTAKES_SHOWN)} of {len(mistakes)}):")
        for outcome in mistakes[:_MISTAKES_SHOWN]:
            verdict = "" if outcome.verdict == "accepted" else f"  ({outcome.verdict})"
            click.echo(
                printable(f"  {outcome.name}: {outcome.label} read as {outcome.answer or 'nothing'}{verdict}")
            )
    sys.exit(exit_status(outcome.verdict for outcome in unread))
