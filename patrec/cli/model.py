"""`patrec model`: look into a trained model, export its grammars, and put them back."""

from pathlib import Path
from typing import Any

import click

import patrec
from patrec.cli import options
from patrec.cli.output import print_json, print_table
from patrec.models import Classifier
from patrec.models.grammars import export_grammars
from patrec_base import InputError
from patrec_syntax.trees.text import printable

_CLASSES_SHOWN = 50


@click.command("model")
@click.argument("source", metavar="MODEL")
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
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="The changed model.")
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
    Examples:
      patrec model mine.patrec
      patrec model mine.patrec --export grammars/
      patrec model mine.patrec --grammars grammars/ -o edited.patrec
      patrec model mine.patrec --priors equal --reject-below 0.9 -o careful.patrec
    """
    is_changed = grammars is not None or any(choice is not None for choice in decision.values())
    if is_changed != (output is not None):
        raise click.UsageError(
            "-o goes with --grammars, --priors, --loss or --reject-below, and they with it"
        )
    model = patrec.load(source)
    if output:
        if not isinstance(model, Classifier):
            raise InputError(f"{source} has no classes to change; give it a grammar with -g when you use it")
        model = (model.with_grammars(grammars) if grammars else model).with_decision(**decision)
        model.save(output)
        click.echo(f"Wrote {output}")
    if export:
        if not model.grammars:
            raise InputError(f"{source} has no grammars of its own")
        click.echo(f"Wrote {len(export_grammars(model.grammars, export)):,} grammars to {export}")
    if output or export:
        return
    if isinstance(model, Classifier):
        _describe(model, source, as_json)
    elif as_json:
        print_json({"input": source, "alphabet": model.alphabet, "grammars": list(model.grammars)})
    else:
        click.echo(f"reads {printable(' '.join(model.alphabet))}")


def _describe(model: Classifier, source: str, as_json: bool) -> None:
    if as_json:
        print_json({"input": source, "kind": model.kind, "summary": model.summary, "priors": model.priors})
        return
    click.echo(f"{len(model.classes):,} classes of {model.kind}, by {printable(model.summary)}\n")
    priors = list(model.priors.items())
    print_table([["class", "prior"], *([name, f"{prior:.1%}"] for name, prior in priors[:_CLASSES_SHOWN])])
    if len(priors) > _CLASSES_SHOWN:
        click.echo(f"and {len(priors) - _CLASSES_SHOWN:,} more")
