"""Telling ink from paper in uneven light, by a morphological top-hat.

Closing an image wipes out the strokes and keeps shadows, edges of the page and slopes of light. What the
image lacks of that background is ink.
"""

import numpy as np
from PIL import Image, ImageFilter

from patrec.images.blobs import find_blobs, weighted_median
from patrec.images.morphology import Pixels, closing, opening
from patrec.images.ruling import erase_ruling
from patrec_stat.arrays import Floats

# The least share of the paper's light that ink takes away.
_FAINTEST = 0.07
_NOISE_DEVIATIONS = 4.5
_GLANCE_PIXELS = 150_000


def find_ink(image: Image.Image) -> Floats:
    """How much ink each pixel holds, from 0 to 1, where 1 is the middle of a usual stroke."""
    darkness = _darkness(_dark_on_light(_grey(image)))
    sample = darkness[::2, ::3]
    low, middle = np.quantile(sample, [0.16, 0.5]).tolist()
    darkness = np.maximum(darkness - middle, 0)
    floor = max(_FAINTEST, _NOISE_DEVIATIONS * (middle - low))
    darkness = erase_ruling(darkness, floor / 2)
    return np.minimum(darkness / _stroke_darkness(darkness, floor), 1)


def _grey(image: Image.Image) -> Image.Image:
    """The luminance, unless one channel shows far more, as blue does of yellow ink."""
    if image.mode == "L":
        return image
    glance = _glance(image)
    bands = [glance.convert("L"), *glance.split()]
    contrasts = [np.square(np.subtract(*_envelopes(band), dtype=float)).mean() for band in bands]
    best = int(np.argmax(np.multiply(contrasts, [3, 1, 1, 1])))
    return image.getchannel(best - 1) if best else image.convert("L")


def _dark_on_light(grey: Image.Image) -> Image.Image:
    """Invert chalk on a board. Around strokes, the local mean lies nearer to the paper than to the ink."""
    glance = _glance(grey)
    light, dark = (envelope.astype(np.float32) for envelope in _envelopes(glance))
    mean = np.asarray(glance.filter(ImageFilter.BoxBlur(_radius(glance))))
    lightness = ((light - dark) ** 2 * (mean - 0.55 * dark - 0.45 * light)).sum()
    return grey if lightness >= 0 else Image.fromarray(255 - np.asarray(grey))


def _glance(image: Image.Image) -> Image.Image:
    return image.reduce(int(np.ceil(np.sqrt(image.width * image.height / _GLANCE_PIXELS))))


def _envelopes(grey: Image.Image) -> tuple[Pixels, Pixels]:
    pixels, radius = np.asarray(grey), _radius(grey)
    return closing(pixels, radius, radius), opening(pixels, radius, radius)


def _radius(image: Image.Image) -> int:
    """Half of a window wider than any stroke: much of a cropped line's height, and little of a page's."""
    side = min(image.size)
    return max(4, min(side // 3, 30), side // 14, min(side // 5, max(image.size) // 20))


def _darkness(grey: Image.Image) -> Floats:
    pixels, radius = np.asarray(grey), _radius(grey)
    # Smoothing keeps the background off the peaks of the noise, but would dim the paper between small strokes.
    smooth = np.asarray(grey.filter(ImageFilter.BoxBlur(1))) if min(grey.size) > 40 else pixels
    paper = closing(smooth, radius, radius).astype(np.float32)
    # In deep shadow the ratio would be all noise.
    darkness: Floats = (paper - pixels) / np.maximum(paper, max(paper.max() / 3, 1))
    return darkness


def _stroke_darkness(darkness: Floats, floor: float) -> float:
    """The darkness of usual strokes, or infinity if there are none. What lies at the edge counts little."""
    blobs = find_blobs(darkness > floor)
    rows, columns, _ = blobs.pixels
    values = darkness[rows, columns].astype(float)
    # This mean leans towards the middle of a stroke, and unlike the maximum it is steady under noise.
    cores = blobs.total(values**4) / blobs.total(values**3)
    # A slope of light leaves a faint band along the edge.
    marks = (blobs.areas > 3) & (cores > np.where(blobs.at_edge, 2.5, 1.3) * floor)
    if not marks.any():
        return np.inf
    weights = np.sqrt(blobs.areas) * cores**2 * np.where(blobs.at_edge, 0.02, 1)
    return max(weighted_median(cores[marks], weights[marks]), 1.5 * floor)
