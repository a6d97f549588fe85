"""Telling ink from paper in uneven light, by a morphological top-hat.

Closing an image wipes out the strokes and keeps shadows, edges of the page and slopes of light. What the
image lacks of that background is ink.
"""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageFilter

from patrec.images.page.contrast import SMALLEST_SCENE, dark_on_light, stroke_radius
from patrec.images.page.ruling import erase_ruling
from patrec.images.pixels.blobs import find_blobs
from patrec.images.pixels.morphology import Pixels, closing, dilate, erode, extended
from patrec.images.pixels.quantiles import quantiles, weighted_median
from patrec_stat.arrays import Floats, Mask

INKED = 0.42
"""A pixel with more ink than this is part of a stroke."""

# Shares of the paper's light: the least that ink takes away, and the most that noise or a pattern does.
_FAINTEST, _SURELY_INK = 0.07, 0.18
_NOISE_DEVIATIONS = 4.5
# The share of the light that a dark stroke leaves.
_DARK_STROKE = np.float32(0.7)


@dataclass(frozen=True, eq=False)
class Ink:
    """`amounts` run from 0 to 1, which is the middle of a usual stroke.

    `clutter` marks where the ground is not plain paper, so that what looks like ink may be none.
    """

    amounts: Floats
    clutter: Mask


def find_ink(image: Image.Image) -> Ink:
    """How much ink each pixel of an L or RGB image holds."""
    grey = dark_on_light(image)
    paper = _paper(grey)
    # In deep shadow the plain ratio would be all noise.
    darkness = (paper - grey.astype(np.float32)) / np.maximum(paper, max(paper.max() // 3, 1))
    middle, deviation = _noise(darkness)
    floor = min(max(_NOISE_DEVIATIONS * deviation, _FAINTEST), _SURELY_INK)
    darkness = erase_ruling(np.maximum(darkness - middle, 0), floor / 2)
    is_scene = min(grey.shape) >= SMALLEST_SCENE
    clutter = _clutter(paper, darkness, floor) if is_scene else np.zeros(paper.shape, bool)
    return Ink(np.minimum(darkness / _stroke_darkness(darkness, floor, clutter), 1), clutter)


def _paper(grey: Pixels) -> Pixels:
    radius = stroke_radius(grey.shape)
    # Smoothing keeps the paper off the peaks of the noise, but would dim it between tiny strokes.
    smooth = _smoothed(grey) if min(grey.shape) > 40 else grey
    # What lies along the edge may go on beyond it. Believe that of fading light, but not of a dark stroke.
    beyond = closing(extended(smooth, radius, radius), radius, radius)[radius:-radius, radius:-radius]
    if beyond.min() > _DARK_STROKE * smooth.max():
        return beyond
    inside = closing(smooth, radius, radius)
    stroke = beyond <= _DARK_STROKE * inside
    if stroke.any():
        stroke &= dilate(_edges(beyond, 2), radius, radius)
    return np.where(stroke, inside, beyond)


def _smoothed(grey: Pixels) -> Pixels:
    """The rounded mean of three pixels across, and then of three down."""
    wide: Pixels = extended(grey, 1, 1).astype(np.uint16)
    wide = (wide[:, :-2] + wide[:, 1:-1] + wide[:, 2:] + 1) // 3
    return np.asarray((wide[:-2] + wide[1:-1] + wide[2:] + 1) // 3, np.uint8)


def _edges(paper: Pixels, reach: int) -> Mask:
    return np.asarray(erode(paper, reach, reach) < np.float32(0.85) * dilate(paper, reach, reach))


def _noise(darkness: Floats) -> tuple[float, float]:
    """The usual darkness of bare paper, and its standard deviation."""
    centre = darkness[tuple(slice(side // 6, side - side // 6, 2) for side in darkness.shape)]
    bare = centre[centre < max(centre.max() / 2, _SURELY_INK)]
    # Bold writing may cover most of a crop.
    low, middle = quantiles(bare if 0 < bare.size < 0.6 * centre.size else centre, 0.16, 0.5)
    return middle, middle - low


def _clutter(paper: Pixels, darkness: Floats, floor: float) -> Mask:
    """The rim of the frame, the edges of things and of shadows, and what is dim or grainy, like a desk."""
    radius = stroke_radius(paper.shape)
    edges = _edges(paper, 4)
    # Bold writing is as dense as grain, but it is the darkest thing there.
    faint = (darkness > floor / 2) & (darkness < max(darkness.max() / 2, _SURELY_INK))
    grain = Image.fromarray(faint).convert("L").filter(ImageFilter.BoxBlur(radius))
    clutter = dilate(edges, radius // 4, radius // 4) | (paper < paper.max() // 2) | (np.asarray(grain) > 100)
    rim = min(paper.shape) // 20
    return np.pad(clutter[rim:-rim, rim:-rim], rim, constant_values=True)


def _stroke_darkness(darkness: Floats, floor: float, clutter: Mask) -> float:
    """The darkness of usual strokes, or infinity if there are none. Marks off plain paper count little."""
    blobs = find_blobs(darkness > floor)
    values = blobs.values(darkness).astype(float)
    # This mean leans towards the middle of a stroke, and unlike the maximum it is steady under noise.
    cubes = values**2 * values
    cores = blobs.total(cubes * values) / blobs.total(cubes)
    marks = (blobs.areas > 3) & (cores > 1.3 * floor)
    if not marks.any():
        return np.inf
    weights = np.sqrt(blobs.areas) * cores**2 * np.where(blobs.at_edge | blobs.touching(clutter), 0.01, 1)
    return max(weighted_median(cores[marks], weights[marks]), 1.5 * floor)
