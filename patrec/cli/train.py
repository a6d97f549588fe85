"""`patrec train`: learn a model from labelled examples."""

from ast import literal_eval
from pathlib import Path
from typing import Any

import click

from patrec_base import InputError

_WORDS = {"true": True, "false": False, "none": None}


def _read_options(
    _context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, Any]:
    options = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not equals:
            raise click.BadParameter(f"write KEY=VALUE, as in k=3, not {pair!r}")
        try:
            value = literal_eval(text)
        except (SyntaxError, ValueError):
            value = _WORDS.get(text.lower(), text)
        options[key.strip().replace("-", "_")] = value
    return options


@click.command("train")
@click.argument("data", type=click.Path(path_type=Path))
@click.option(
    "-o", "--output", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The model file."
)
@click.option("--reader", is_flag=True, help="Learn to read lines of symbols under any grammar.")
@click.option("--detector", metavar="NAME", help="The classifier: mlp (the default), cnn, bayes, knn, ...")
@click.option(
    "--option",
    "options",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_read_options,
    help="An option of the detector. Repeat it for more.",
)
@click.option("--lines", type=click.IntRange(min=1), help="How many lines to compose from the symbols.")
@click.option("--seed", default=0, show_default=True, help="The same seed gives the same model.")
def command(data: Path, output: Path, **settings: Any) -> None:
    """Learn a model from labelled examples.

    DATA holds images of single symbols: a folder with one subfolder a class, a JSONL, CSV or TSV table with
    the columns file and label, or an .npz file with x and y.

    \b
    Examples:
      patrec train symbols/ -o mine.patrec --reader
      patrec train digits.npz -o mine.patrec --reader --detector knn --option k=7
    """
    from patrec.training import train

    # Found out now, and not after minutes of training.
    if not output.resolve().parent.is_dir():
        raise InputError(f"cannot write {output}: its folder does not exist")
    model = train(data, **settings)
    model.save(output)
    click.echo(f"Wrote {output}, which reads {' '.join(model.alphabet)}")
