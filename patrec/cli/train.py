"""`patrec train`: learn a model from labelled examples."""

import sys
from pathlib import Path
from typing import Any

import click

from patrec.cli.common import batches, options
from patrec.cli.common.output import announce, complain, exit_status
from patrec.cli.common.values import FILE, Destination, Name
from patrec_base.folders import names_in


def _methods() -> list[str]:
    from patrec.cli.infer import all_methods

    return [*all_methods(), "discriminative", "generative", "prototypes"]


def _detectors() -> list[str]:
    from patrec_stat import METHODS

    return list(METHODS)


@click.command("train")
@click.argument("data", type=FILE)
@click.option("-o", "--output", required=True, type=Destination(".patrec"), help="The model file.")
@click.option("--reader", is_flag=True, help="Learn to read lines of symbols under any grammar.")
@click.option(
    "--detector", type=Name(_detectors), help="The classifier of primitives: mlp, cnn, bayes, knn, ..."
)
@click.option(
    "--segmenter",
    type=Name(lambda: names_in("patrec.images.segmenters")),
    help="How a reader of images cuts touching symbols.  [default: seams]",
)
@click.option(
    "--lines", metavar="N", type=click.IntRange(min=1), help="How many lines a reader composes from symbols."
)
@options.learning(_methods)
@options.decision
@batches.jobs
def command(data: str, output: Path, **settings: Any) -> None:
    """Learn one grammar a class from labelled examples, or with --reader learn to read lines.

    DATA holds strings, trees, graphs, ink or images: a folder with one subfolder a class; a JSONL, CSV or TSV
    table with a label and a file, strokes, text or tree in each row; an .npz file with x and y; an IAM .cxl
    list; or an Abbadingo file. A pattern's file that cannot be read is reported and left out.

    With --reader, DATA holds images or ink of single symbols, or of whole lines with their readings.

    \b
    Examples:
      printf 'text,label\\nabab,even\\nab,even\\naba,odd\\na,odd\\n' > words.csv
      patrec train words.csv -o words.patrec
      patrec train words.csv -o words.patrec --method k-testable --option k=3 --priors equal
      patrec demo --copy photos
      patrec train photos/labels.jsonl -o mine.patrec --reader --effort 0.1
    """
    from patrec.cli.model import summary
    from patrec.models import Classifier
    from patrec.training import train

    verdicts = []

    def report(fault: Exception) -> None:
        complain(fault)
        verdicts.append("error")

    model = train(data, on_bad_file=report, **settings)
    model.save(output)
    announce(output, f"{':' if isinstance(model, Classifier) else ', which'} {summary(model)}")
    sys.exit(exit_status(verdicts))
