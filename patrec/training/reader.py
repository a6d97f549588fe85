"""Training a reader: compose lines, cut them as any image is cut, and fit a detector to the segments."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from patrec.datasets import Example
from patrec.images import FEATURES, Unreadable
from patrec.images.morphology import Pixels
from patrec.models import NOT_A_SYMBOL, Reader
from patrec.training.camera import photograph
from patrec.training.composing import MarkedLine, compose
from patrec.training.fitting import fitted, view_of
from patrec.training.glyphs import SymbolSet
from patrec.training.harvest import harvest
from patrec_base import InputError
from patrec_base.batches import spread

DEFAULT_DETECTOR = "mlp"
_LONGEST_LINE = 9
_FEWEST_LINES, _MOST_LINES = 400, 5000
_LINES_A_CLASS = 40

_Rows = tuple[Pixels, list[str]]
"""The features of some segments of one line, and their labels."""


def reader_from(
    examples: Sequence[Example], estimator: Any, lines: int | None, effort: float, seed: int
) -> Reader:
    """Learn from images of single symbols. By default, the number of lines grows with the data."""
    symbols = SymbolSet(examples)
    if lines is None:
        usual = max(_FEWEST_LINES, _LINES_A_CLASS * len(symbols.labels), min(len(examples), _MOST_LINES))
        lines = max(1, round(effort * usual))
    work = partial(_composed_rows, symbols, view_of(estimator)[0], seed)
    model = _fitted_reader(spread(work, range(lines), "Composing lines"), estimator)
    if missing := sorted(set(symbols.labels) - {NOT_A_SYMBOL, *model.alphabet}):
        raise InputError(f"nothing was learned of {', '.join(missing)}: check the images, or use more lines")
    return model


def train_reader(lines: Iterable[MarkedLine], estimator: Any, seed: int = 0) -> Reader:
    """Fit a copy of the estimator to the right and wrong cuts of marked lines.

    An estimator with an `image_shape` parameter sees `patches`, and any other sees `gradients`.
    """
    features, rng = view_of(estimator)[0], np.random.default_rng(seed)
    return _fitted_reader((_rows(line, features, rng) for line in lines), estimator)


def _fitted_reader(harvests: Iterable[_Rows | None], estimator: Any) -> Reader:
    if not (found := list(filter(None, harvests))):
        raise InputError("there is no line to learn from")
    rows, labels = np.concatenate([rows for rows, _ in found]), [name for _, names in found for name in names]
    del found  # The rows may take much of the memory.
    features, shape = view_of(estimator)
    return Reader(fitted(estimator, rows, np.array(labels), **shape), features)


def _composed_rows(symbols: SymbolSet, features: str, seed: int, number: int) -> _Rows | None:
    """Each line has a generator of its own, so it is the same whoever makes it."""
    rng = np.random.default_rng([seed, number])
    return _rows(_random_line(symbols, rng), features, rng)


def _random_line(symbols: SymbolSet, rng: Generator) -> MarkedLine:
    length = rng.integers(1, _LONGEST_LINE + 1)
    glyphs = [symbols.draw(str(label), rng) for label in rng.choice(symbols.labels, length)]
    gaps = np.maximum(rng.normal(rng.uniform(0, 0.5), 0.12, length), -0.06)
    return photograph(compose(glyphs, gaps, rng.poisson(0.5), rng), rng)


def _rows(line: MarkedLine, features: str, rng: Generator) -> _Rows | None:
    try:
        segments, chosen, names = harvest(line, rng)
        return (FEATURES[features](segments, chosen), names) if names else None
    except Unreadable:
        return None
