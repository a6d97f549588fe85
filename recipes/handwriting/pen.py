"""Traces, which are points along the middle of strokes, and drawing them with a round pen."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from PIL import Image
from skimage.morphology import skeletonize

from patrec.training import EM, Glyph
from patrec_stat.arrays import Floats

_FINENESS = 2


def along(strokes: Sequence[Floats]) -> Floats:
    """The trace of polylines, with points close enough to leave no gaps."""
    spacing = max(np.ptp(np.vstack(strokes), axis=0).max() / 90, 1e-6)
    traces = []
    for stroke in strokes:
        run = np.concatenate([[0], np.hypot(*np.diff(stroke, axis=0).T).cumsum()])
        stops = np.linspace(0, run[-1], int(run[-1] / spacing) + 2)
        traces.append(np.column_stack([np.interp(stops, run, values) for values in stroke.T]))
    return np.vstack(traces)


def skeleton(image: Image.Image) -> Floats:
    """The trace of a white symbol on black."""
    scale = 90 / max(image.size)
    large = np.asarray(image.resize([round(side * scale) for side in image.size], Image.Resampling.BICUBIC))
    middle = skeletonize(large > 0.6 * large.max())
    return np.argwhere(middle)[:, ::-1].astype(float)


def centred(trace: Floats) -> Floats:
    """The trace around the origin, with its longer side 1."""
    low, high = trace.min(axis=0), trace.max(axis=0)
    return np.asarray((trace - (low + high) / 2) / max((high - low).max(), 1e-6))


def bend(trace: Floats, amount: float, rng: Generator) -> Floats:
    """An elastic distortion, by a few random waves."""
    waves = np.sin(trace @ rng.normal(0, 3.5, (2, 4)) + rng.uniform(0, 2 * np.pi, 4))
    return np.asarray(trace + waves @ rng.normal(0, amount, (4, 2)))


def draw(label: str, trace: Floats, width: float, rng: Generator) -> Glyph:
    """Ink a trace, which is in EMs from the top of the line, with a pen of a width that wavers."""
    points = trace * EM * _FINENESS
    wavering = 1 + rng.uniform(0, 0.25) * np.sin(trace @ rng.normal(0, 5, 2) + rng.uniform(0, 7))
    radii = width * EM * _FINENESS / 2 * wavering
    reach = int(radii.max()) + 2
    origin = (points.min(axis=0) - reach) // _FINENESS * _FINENESS
    centres = (points - origin).round().astype(int)
    offsets = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T
    point, offset = np.nonzero(np.hypot(*offsets.T) <= radii[:, None])
    x, y = (centres[point] + offsets[offset]).T
    canvas = np.zeros(centres.max(axis=0)[::-1] + reach + 1, np.uint8)
    canvas[y, x] = 255
    ink = np.asarray(Image.fromarray(canvas).reduce(_FINENESS)) / np.float32(255)
    return Glyph(label, ink, int(origin[1]) // _FINENESS)
