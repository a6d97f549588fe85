"""Setting glyphs side by side, so that some touch or overhang, with a record of whose ink is where."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from patrec.images.page.ink import INKED
from patrec.images.pixels.morphology import Pixels, dilate
from patrec.models import SPECK
from patrec.training.images.glyphs import EM, Glyph
from patrec_stat.arrays import Floats, Ints

_MARGIN = EM // 2


@dataclass(frozen=True, eq=False)
class MarkedLine:
    """An image of a line, dark on light. In `owners`, the pixels of the mark `labels[i]` are i + 1."""

    image: Pixels
    owners: Pixels
    labels: tuple[str, ...]


def compose(
    glyphs: Sequence[Glyph], gaps: Sequence[float] | Floats, specks: int, rng: Generator
) -> MarkedLine:
    """A clean line, with a number of specks strewn over it.

    `gaps` has the space before each glyph, in EMs, from ink to ink. Below 0 they overlap.
    """
    tops = np.array([glyph.top for glyph in glyphs])
    tops += _MARGIN - tops.min()
    height = _MARGIN + max(top + len(glyph.ink) for glyph, top in zip(glyphs, tops, strict=True))
    lefts = _set_close(glyphs, tops, gaps, height)
    width = _MARGIN + max(left + glyph.ink.shape[1] for glyph, left in zip(glyphs, lefts, strict=True))
    marks = [(glyph.ink, top, left) for glyph, top, left in zip(glyphs, tops, lefts, strict=True)]
    marks += [(_speck(rng), rng.integers(height - 9), rng.integers(width - 9)) for _ in range(specks)]
    ink, owners = np.zeros((height, width), np.float32), np.zeros((height, width), np.uint8)
    for owner, (mark, top, left) in enumerate(marks, 1):
        window = np.s_[top : top + mark.shape[0], left : left + mark.shape[1]]
        owners[window][mark > ink[window] + 0.1] = owner
        np.maximum(ink[window], mark, out=ink[window])
    labels = (*(glyph.label for glyph in glyphs), *[SPECK] * specks)
    return MarkedLine((255 * (1 - ink)).astype(np.uint8), owners, labels)


def _set_close(glyphs: Sequence[Glyph], tops: Ints, gaps: Sequence[float] | Floats, height: int) -> Ints:
    """The left edge of each glyph, kerned against the outline of those before it."""
    outline = np.full(height, -np.inf)
    lefts: list[int] = []
    for glyph, top, gap in zip(glyphs, tops, gaps, strict=True):
        strokes, columns = glyph.ink > INKED, np.arange(glyph.ink.shape[1])
        reach = dilate(outline[:, None], max(0, round(EM * min(gap, 0.15))), 0)[top : top + len(strokes), 0]
        touching = (reach - np.where(strokes, columns, np.inf).min(axis=1)).max()
        # A glyph may tuck in under its neighbour, but not so far that the two change places.
        tucked = outline.max() - min(0.3 * EM, 0.6 * len(columns))
        lefts.append(round(max(touching, tucked) + gap * EM) if np.isfinite(tucked) else 0)
        rows = outline[top : top + len(strokes)]
        np.maximum(rows, lefts[-1] + 1 + np.where(strokes, columns, -np.inf).max(axis=1), out=rows)
    return np.array([left + _MARGIN - min(lefts) for left in lefts])


def _speck(rng: Generator) -> Floats:
    points = np.mgrid[-4:5, -4:5].T @ (np.eye(2) + rng.normal(0, 0.25, (2, 2)))
    radius = rng.triangular(0.8, 1, 2.4)
    return np.asarray(rng.uniform(0.55, 1) * np.clip(radius + 0.5 - np.hypot(*points.T), 0, 1))
