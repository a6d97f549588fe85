"""Making a clean line look photographed: tilted, small, blurred, unevenly lit and noisy."""

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageFilter

from patrec.images.pixels.resampling import about_middle, warp
from patrec.training.images.composing import MarkedLine
from patrec.training.images.glyphs import EM
from patrec_stat.arrays import Floats

_RULED = 0.06


def photograph(line: MarkedLine, rng: Generator) -> MarkedLine:
    """The line as a random camera might see it."""
    angle, scale = rng.normal(0, 0.035), min(1, rng.uniform(0.35, 1.7))
    ink = Image.fromarray(255 - line.image).filter(ImageFilter.GaussianBlur(rng.uniform(0.1, 0.7) / scale))
    axes = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    back, size = about_middle(scale * axes, ink.size)
    seen = warp(ink, back, size, Image.Resampling.BILINEAR) / np.float32(255)
    owners = warp(Image.fromarray(line.owners), back, size, Image.Resampling.NEAREST)
    pressure = 1 - rng.triangular(0, 0.1, 0.75) * clouds(size, 9, rng)
    light = rng.uniform(170, 250) * (1 - rng.uniform(0, 0.35) * clouds(size, 150, rng))
    light *= _ruling(seen.shape, EM * scale, rng) if rng.random() < _RULED else 1
    grain = rng.uniform(0, 5) * rng.standard_normal(seen.shape, np.float32)
    photo = light * (1 - rng.uniform(0.5, 1) * pressure * seen) + grain
    return MarkedLine(np.clip(photo, 0, 255).astype(np.uint8), owners, line.labels)


def _ruling(shape: tuple[int, ...], em: float, rng: Generator) -> Floats:
    """The share of light that ruled paper gives back. Erasing rules scars strokes, which must be learned."""
    rows, columns = np.indices(shape, np.float32)
    spacing = em * rng.uniform(0.8, 2)
    offsets = (rows + rng.normal(0, 0.01) * columns + rng.uniform(0, spacing)) % spacing - spacing / 2
    return np.asarray(1 - rng.uniform(0.1, 0.5) * np.exp(-((offsets / rng.uniform(0.6, 1.2)) ** 2)))


def clouds(size: tuple[int, int], grain: int, rng: Generator) -> Floats:
    """Value noise from 0 to 1, which varies over about `grain` pixels."""
    knots = rng.random((size[1] // grain + 2, size[0] // grain + 2), np.float32)
    return np.asarray(Image.fromarray(knots).resize(size, Image.Resampling.BILINEAR))
