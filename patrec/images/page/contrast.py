"""Making writing of any colour, chalk included, dark on light."""

import numpy as np
from PIL import Image, ImageFilter

from patrec.images.pixels.morphology import Pixels, closing, dilate, erode, opening, rim

SMALLEST_SCENE = 240
"""An image with a shorter side is a crop, and has no room for anything but paper."""

_GLANCE_PIXELS = 120_000


def dark_on_light(image: Image.Image) -> Image.Image:
    """A grey image in which the strokes are darker than their ground."""
    grey = image if image.mode == "L" else _clearest_band(image)
    chalk = _is_light_on_dark(_glance(grey), is_crop=min(grey.size) < SMALLEST_SCENE)
    return Image.fromarray(255 - np.asarray(grey)) if chalk else grey


def stroke_radius(size: tuple[int, int]) -> int:
    """Half of a window wider than any stroke: much of a cropped line's height, and little of a page's."""
    side = min(size)
    return max(4, min(side // 3, 30), side // 14, min(side // 5, max(size) // 20))


def _clearest_band(image: Image.Image) -> Image.Image:
    """The luminance, unless one channel shows far more, as blue does of yellow ink."""
    glance = _glance(image)
    contrasts = [_detail(band)[0].sum() for band in (glance.convert("L"), *glance.split())]
    best = int(np.argmax(np.multiply(contrasts, [4, 1, 1, 1])))
    return image.getchannel(best - 1) if best else image.convert("L")


def _is_light_on_dark(grey: Image.Image, is_crop: bool) -> bool:
    """Around strokes the local mean lies nearer to the paper than to the ink. Close calls go to dark."""
    detail, light, dark = _detail(grey)
    mean = np.asarray(grey.filter(ImageFilter.BoxBlur(stroke_radius(grey.size))))
    leaning = mean - 0.55 * dark - 0.45 * light
    if is_crop:
        # Bold writing leaves less paper than ink around its strokes, but the rim of a crop is still paper.
        darkest, lightest = float(dark.min()), float(light.max())
        leaning += 0.5 * (rim(np.asarray(grey)).mean() - (darkest + lightest) / 2)
    return bool((detail * leaning).sum() < 0)


def _detail(grey: Image.Image) -> tuple[Pixels, Pixels, Pixels]:
    """How much each pixel stands out from all broad areas near it, and the image's upper and lower envelopes.

    The corner of a sheet does not stand out, and what lies at the edge of the frame counts little.
    """
    pixels, radius = np.asarray(grey), stroke_radius(grey.size)
    light, dark = closing(pixels, radius, radius), opening(pixels, radius, radius)
    shades = pixels.astype(np.float32)
    apart = np.maximum(erode(light, radius, radius) - shades, shades - dilate(dark, radius, radius))
    down, across = (np.hanning(side + 2)[1:-1].astype(np.float32) for side in pixels.shape)
    return np.square(np.maximum(apart, 0)) * down[:, None] * across, light, dark


def _glance(image: Image.Image) -> Image.Image:
    return image.reduce(int(np.ceil(np.sqrt(image.width * image.height / _GLANCE_PIXELS))))
