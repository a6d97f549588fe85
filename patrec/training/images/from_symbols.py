"""Learning from single symbols: compose lines, cut them as any image is cut, and fit to the segments."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from patrec.datasets import Example
from patrec.images import FEATURES, Unreadable
from patrec.images.pixels.morphology import Pixels
from patrec.images.segmenters import DEFAULT, Segmenter
from patrec.models import NOT_A_SYMBOL, Reader
from patrec.training.images.camera import photograph
from patrec.training.images.composing import MarkedLine, compose
from patrec.training.images.detector import features_for, fitted_reader
from patrec.training.images.glyphs import SymbolSet
from patrec.training.images.harvest import harvest
from patrec_base import InputError
from patrec_base.batches import spread

_LONGEST_LINE = 9
_FEWEST_LINES, _MOST_LINES = 400, 5000
_LINES_A_CLASS = 40

_Rows = tuple[Pixels, list[str]]
"""The features of some segments of one line, and their labels."""


def reader_from_symbols(
    examples: Sequence[Example],
    estimator: Any,
    lines: int | None,
    effort: float,
    seed: int,
    segmenter: Segmenter,
) -> Reader:
    """By default, the number of lines grows with the data."""
    symbols = SymbolSet(examples)
    if lines is None:
        usual = max(_FEWEST_LINES, _LINES_A_CLASS * len(symbols.labels), min(len(examples), _MOST_LINES))
        lines = max(1, round(effort * usual))
    work = partial(_composed_rows, symbols, features_for(estimator), segmenter, seed)
    model = _fitted_reader(spread(work, range(lines), "Composing lines"), estimator, segmenter)
    if missing := sorted(set(symbols.labels) - {NOT_A_SYMBOL, *model.alphabet}):
        raise InputError(f"nothing was learned of {', '.join(missing)}: check the images, or use more lines")
    return model


def train_reader(
    lines: Iterable[MarkedLine], estimator: Any, seed: int = 0, segmenter: Segmenter = DEFAULT
) -> Reader:
    """Fit a copy of the estimator to the right and wrong cuts of marked lines.

    An estimator with an `image_shape` parameter sees `patches`, and any other sees `gradients`.
    """
    features, rng = features_for(estimator), np.random.default_rng(seed)
    return _fitted_reader((_rows(line, features, segmenter, rng) for line in lines), estimator, segmenter)


def _fitted_reader(harvests: Iterable[_Rows | None], estimator: Any, segmenter: Segmenter) -> Reader:
    if not (found := list(filter(None, harvests))):
        raise InputError("there is no line to learn from")
    rows, labels = np.concatenate([rows for rows, _ in found]), [name for _, names in found for name in names]
    del found  # The rows may take much of the memory.
    return fitted_reader(estimator, rows, np.array(labels), segmenter)


def _composed_rows(
    symbols: SymbolSet, features: str, segmenter: Segmenter, seed: int, number: int
) -> _Rows | None:
    """Each line has a generator of its own, so it is the same whoever makes it."""
    rng = np.random.default_rng([seed, number])
    return _rows(_random_line(symbols, rng), features, segmenter, rng)


def _random_line(symbols: SymbolSet, rng: Generator) -> MarkedLine:
    length = rng.integers(1, _LONGEST_LINE + 1)
    glyphs = [symbols.draw(str(label), rng) for label in rng.choice(symbols.labels, length)]
    gaps = np.maximum(rng.normal(rng.uniform(0, 0.5), 0.12, length), -0.06)
    return photograph(compose(glyphs, gaps, rng.poisson(0.5), rng), rng)


def _rows(line: MarkedLine, features: str, segmenter: Segmenter, rng: Generator) -> _Rows | None:
    try:
        segments, chosen, names = harvest(line, segmenter, rng)
        return (FEATURES[features](segments, chosen), names) if names else None
    except Unreadable:
        return None
