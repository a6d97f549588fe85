"""The real handwriting that the model may learn from: the training splits of three public sets."""

import gzip
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
from numpy.random import Generator
from PIL import Image

from patrec.datasets import read_examples
from patrec.images import load_image
from patrec_stat.arrays import Floats
from recipes.handwriting import pen
from recipes.handwriting.hand import Tracer
from recipes.handwriting.texts import pick

Writer = dict[str, list[list[Floats]]]

_BHMSDS_NAMES = {"plus": "+", "minus": "-", "x": "×"}


def read_images(path: Path) -> dict[str, list[Image.Image]]:
    """The images of MNIST or BHMSDS by their label."""
    images = defaultdict(list)
    for example in read_examples(path):
        images[_BHMSDS_NAMES.get(example.label, example.label)].append(load_image(example.pattern))
    return dict(images)


def read_writers(path: Path) -> list[Writer]:
    """For each writer of pendigits, the strokes of each sample by its label."""
    writers: dict[str, Writer] = defaultdict(lambda: defaultdict(list))
    with gzip.open(path) as lines:
        for row in map(json.loads, lines):
            writers[row["writer"]][row["label"]].append(
                [np.array(stroke, float) for stroke in row["strokes"]]
            )
    return [dict(samples) for samples in writers.values()]


def image_tracer(images: dict[str, list[Image.Image]], rng: Generator) -> Tracer:
    """Skeletons of random images."""
    return lambda symbol: pen.skeleton(pick(images[symbol], rng)) if symbol in images else None


def writer_tracer(writers: list[Writer], rng: Generator) -> Tracer:
    """Random samples of one random writer."""
    samples = pick(writers, rng)
    return lambda symbol: pen.along(pick(samples[symbol], rng)) if symbol in samples else None
