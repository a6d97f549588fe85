"""Train the shipped `handwriting` model on synthetic lines."""

from pathlib import Path

import click
import numpy as np

from patrec.training import train_reader
from patrec_base.progress import track
from patrec_stat import make_detector
from recipes.handwriting.lines import LineMaker

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("data", type=_FOLDER)
@click.argument("output", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--fonts", type=_FOLDER, default="/usr/share/fonts", show_default=True)
@click.option("--lines", default=90_000, show_default=True)
@click.option("--epochs", default=3, show_default=True)
def main(data: Path, output: Path, fonts: Path, lines: int, epochs: int) -> None:
    """DATA holds mnist/train.npz, bhmsds/train.npz and pendigits/train.jsonl.gz."""
    maker = LineMaker(data, fonts, np.random.default_rng(0))
    network = make_detector(
        "cnn", channels=(24, 48, 80, 80), dense=256, epochs=epochs, batch_size=256, verbose=True
    )
    made = (maker.line() for _ in track(range(lines), "Composing lines"))
    train_reader(made, network).save(output)


if __name__ == "__main__":
    main()
