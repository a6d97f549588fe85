"""The real handwriting that the model may learn from: the training splits of three public sets."""

import gzip
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

from patrec.datasets import read_examples
from patrec_stat.arrays import Floats

_BHMSDS_NAMES = {"plus": "+", "minus": "-", "x": "×"}


def read_images(path: Path) -> dict[str, list[Image.Image]]:
    """The images of MNIST or BHMSDS by their label."""
    images = defaultdict(list)
    for example in read_examples(path):
        images[_BHMSDS_NAMES.get(example.label, example.label)].append(Image.fromarray(example.pattern))
    return dict(images)


def read_writers(path: Path) -> list[dict[str, list[list[Floats]]]]:
    """For each writer of pendigits, the strokes of each sample by its label."""
    writers: dict[str, dict[str, list[list[Floats]]]] = defaultdict(lambda: defaultdict(list))
    with gzip.open(path) as lines:
        for row in map(json.loads, lines):
            writers[row["writer"]][row["label"]].append(
                [np.array(stroke, float) for stroke in row["strokes"]]
            )
    return [dict(samples) for samples in writers.values()]
