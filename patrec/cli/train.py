"""`patrec train`: learn a model from labelled examples."""

import sys
from pathlib import Path
from typing import Any

import click

from patrec.cli.common import batches, options
from patrec.cli.common.output import complain, exit_status
from patrec_syntax.trees.text import printable


@click.command("train")
@click.argument("data", type=click.Path(path_type=Path))
@click.option(
    "-o", "--output", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The model file."
)
@click.option("--reader", is_flag=True, help="Learn to read lines of symbols under any grammar.")
@click.option("--detector", metavar="NAME", help="The classifier of primitives: mlp, cnn, bayes, knn, ...")
@click.option("--lines", type=click.IntRange(min=1), help="How many lines a reader composes from symbols.")
@options.learning
@options.decision
@batches.jobs
def command(data: Path, output: Path, **settings: Any) -> None:
    """Learn one grammar a class from labelled examples, or with --reader learn to read lines.

    DATA holds strings, trees, graphs, ink or images: a folder with one subfolder a class; a JSONL, CSV or TSV
    table with a label and a file, strokes, text or tree in each row; an .npz file with x and y; an IAM .cxl
    list; or an Abbadingo file. A pattern's file that cannot be read is reported and left out.

    \b
    Examples:
      patrec train chromosomes.tsv -o chromosomes.patrec
      patrec train words.csv -o words.patrec --method k-testable --option k=3 --priors equal
      patrec train symbols/ -o mine.patrec --reader --detector knn --option k=7
    """
    from patrec.models import Classifier
    from patrec.training import train

    options.check_output(output, data)
    verdicts = []

    def report(fault: Exception) -> None:
        complain(fault)
        verdicts.append("error")

    model = train(data, on_bad_file=report, **settings)
    model.save(output)
    if isinstance(model, Classifier):
        click.echo(
            f"Wrote {output}: {len(model.classes):,} classes of {model.kind}, by {printable(model.summary)}"
        )
    else:
        click.echo(f"Wrote {output}, which reads {' '.join(model.alphabet)}")
    sys.exit(exit_status(verdicts))
