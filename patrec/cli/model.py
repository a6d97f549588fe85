"""`patrec model`: look into a trained model, export its grammars, and put them back."""

from pathlib import Path
from typing import Any

import click

import patrec
from patrec.cli.common import options
from patrec.cli.common.output import announce, counted, print_json, print_table
from patrec.cli.common.values import MODEL, Destination
from patrec.models import Classifier, Model
from patrec.models.editing import edited_grammars, export_grammars
from patrec_base import InputError
from patrec_syntax.trees.text import printable

_ROWS_SHOWN = 50


@click.command("model")
@click.argument("source", metavar="MODEL", type=MODEL)
@click.option(
    "--export",
    metavar="FOLDER",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write its grammars here.",
)
@click.option(
    "--grammars",
    metavar="FOLDER",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Take edited or new grammars from here.",
)
@options.decision
@click.option("-o", "--output", type=Destination(".patrec"), help="The changed model.")
@options.as_json
def command(
    source: str,
    export: Path | None,
    grammars: Path | None,
    output: Path | None,
    as_json: bool,
    **decision: Any,
) -> None:
    """Describe MODEL, export its grammars, or write a copy with other grammars, priors or losses.

    \b
    Examples (`patrec train --help` shows how to make words.patrec):
      patrec model handwriting
      patrec model words.patrec --export grammars/
      patrec model words.patrec --grammars grammars/ -o edited.patrec
      patrec model words.patrec --priors equal --reject-below 0.9 -o careful.patrec
    """
    is_changed = grammars is not None or any(choice is not None for choice in decision.values())
    if is_changed != (output is not None):
        unchanged = "-o needs a change to write: --grammars, --priors, --loss or --reject-below"
        raise click.UsageError("say where to write the changed model, with -o" if is_changed else unchanged)
    model = patrec.load(source)
    if output:
        if not isinstance(model, Classifier):
            raise InputError(f"{source} has no classes to change; give it a grammar with -g when you use it")
        edited = edited_grammars(model.grammars, grammars) if grammars else {}
        changes = _changes(model, list(edited)) if grammars else ""
        model = (model.with_grammars(edited) if edited else model).with_decision(**decision)
        model.save(output)
        announce(output, changes)
    if export:
        if not model.grammars:
            raise InputError(f"{source} has no grammars of its own")
        written = counted(len(export_grammars(model.grammars, export)), "grammar")
        click.echo(printable(f"Wrote {written} to {export}"))
    if output or export:
        return
    if isinstance(model, Classifier):
        _describe(model, source, as_json)
    elif as_json:
        print_json({"input": source, "alphabet": model.alphabet, "grammars": list(model.grammars)})
    else:
        click.echo(summary(model))


def summary(model: Model | Classifier) -> str:
    if isinstance(model, Classifier):
        return printable(f"{counted(len(model.classes), 'class')} of {model.kind}, by {model.summary}")
    return printable(f"reads {' '.join(model.alphabet)}")


def _changes(model: Classifier, names: list[str]) -> str:
    """A misspelt file adds a class, and an unsaved edit changes nothing, so both are worth telling."""
    groups = {
        "replaced": [name for name in names if name in model.grammars],
        "added": [name for name in names if name not in model.grammars],
    }
    told = [f"{verb} {printable(', '.join(own)):.200}" for verb, own in groups.items() if own]
    return ": " + ("; ".join(told) or "no grammar differs from the model's")


def _describe(model: Classifier, source: str, as_json: bool) -> None:
    losses, least = model.policy.stored()["loss"], model.policy.least_confidence
    if as_json:
        decision = {"priors": model.priors, "loss": losses, "reject_below": least}
        print_json({"input": source, "kind": model.kind, "summary": model.summary, **decision})
        return
    click.echo(f"{summary(model)}\n")
    _print_some(["class", "prior"], [[name, f"{100 * prior:.3g}%"] for name, prior in model.priors.items()])
    if losses:
        click.echo()
        _print_some(["truth", "decision", "loss"], [[*pair, f"{cost:g}"] for *pair, cost in losses])
    if least:
        click.echo(f"\nrejects under a confidence of {least:.1%}")


def _print_some(header: list[str], rows: list[list[str]]) -> None:
    print_table([header, *rows[:_ROWS_SHOWN]])
    if len(rows) > _ROWS_SHOWN:
        click.echo(f"and {len(rows) - _ROWS_SHOWN:,} more")
