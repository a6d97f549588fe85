"""Telling ink from paper in uneven light, by a morphological top-hat.

Closing an image wipes out the strokes and keeps shadows, edges of the page and slopes of light. What the
image lacks of that background is ink.
"""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageFilter

from patrec.images.page.contrast import SMALLEST_SCENE, dark_on_light, stroke_radius
from patrec.images.page.ruling import erase_ruling
from patrec.images.pixels.blobs import find_blobs, weighted_median
from patrec.images.pixels.morphology import Pixels, closing, dilate, erode
from patrec_stat.arrays import Floats, Mask

INKED = 0.42
"""A pixel with more ink than this is part of a stroke."""

# Shares of the paper's light: the least that ink takes away, and the most that noise or a pattern does.
_FAINTEST, _SURELY_INK = 0.07, 0.18
_NOISE_DEVIATIONS = 4.5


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
    darkness = (paper - np.asarray(grey, np.float32)) / np.maximum(paper, max(paper.max() // 3, 1))
    middle, deviation = _noise(darkness)
    floor = min(max(_NOISE_DEVIATIONS * deviation, _FAINTEST), _SURELY_INK)
    darkness = erase_ruling(np.maximum(darkness - middle, 0), floor / 2)
    is_scene = min(grey.size) >= SMALLEST_SCENE
    # Bold writing is as dense as grain, but it is the darkest thing there.
    faint = (darkness > floor / 2) & (darkness < max(darkness.max() / 2, _SURELY_INK))
    clutter = _clutter(paper, faint) if is_scene else np.zeros(paper.shape, bool)
    return Ink(np.minimum(darkness / _stroke_darkness(darkness, floor, clutter), 1), clutter)


def _paper(grey: Image.Image) -> Pixels:
    radius = stroke_radius(grey.size)
    # Smoothing keeps the paper off the peaks of the noise, but would dim it between tiny strokes.
    smooth = np.asarray(grey.filter(ImageFilter.BoxBlur(1)) if min(grey.size) > 40 else grey)
    inside = closing(smooth, radius, radius)
    # What lies along the edge may go on beyond it. Believe that of fading light, but not of a dark stroke.
    beyond = closing(np.pad(smooth, radius, mode="edge"), radius, radius)[radius:-radius, radius:-radius]
    stroke = beyond <= np.float32(0.7) * inside
    if stroke.any():
        stroke &= dilate(_edges(beyond, 2), radius, radius)
    return np.where(stroke, inside, beyond)


def _edges(paper: Pixels, reach: int) -> Mask:
    return np.asarray(erode(paper, reach, reach) < np.float32(0.85) * dilate(paper, reach, reach))


def _noise(darkness: Floats) -> tuple[float, float]:
    """The usual darkness of bare paper, and its standard deviation."""
    centre = darkness[tuple(slice(side // 6, side - side // 6, 2) for side in darkness.shape)]
    bare = centre[centre < max(centre.max() / 2, _SURELY_INK)]
    # Bold writing may cover most of a crop.
    low, middle = np.quantile(bare if 0 < bare.size < 0.6 * centre.size else centre, [0.16, 0.5]).tolist()
    return middle, middle - low


def _clutter(paper: Pixels, faint: Mask) -> Mask:
    """The rim of the frame, the edges of things and of shadows, and what is dim or grainy, like a desk."""
    radius = stroke_radius(paper.shape)
    edges = _edges(paper, 4)
    grain = Image.fromarray(faint).convert("L").filter(ImageFilter.BoxBlur(radius))
    clutter = dilate(edges, radius // 4, radius // 4) | (paper < paper.max() // 2) | (np.asarray(grain) > 100)
    rim = min(paper.shape) // 20
    return np.pad(clutter[rim:-rim, rim:-rim], rim, constant_values=True)


def _stroke_darkness(darkness: Floats, floor: float, clutter: Mask) -> float:
    """The darkness of usual strokes, or infinity if there are none. Marks off plain paper count little."""
    blobs = find_blobs(darkness > floor)
    values = blobs.values(darkness).astype(float)
    # This mean leans towards the middle of a stroke, and unlike the maximum it is steady under noise.
    cores = blobs.total(values**4) / blobs.total(values**3)
    marks = (blobs.areas > 3) & (cores > 1.3 * floor)
    if not marks.any():
        return np.inf
    weights = np.sqrt(blobs.areas) * cores**2 * np.where(blobs.at_edge | blobs.touching(clutter), 0.01, 1)
    return max(weighted_median(cores[marks], weights[marks]), 1.5 * floor)
