"""Making writing of any colour, chalk included, dark on light."""

import numpy as np
from PIL import Image, ImageFilter

from patrec.images.pixels.morphology import Pixels, closing, dilate, erode, opening, rim

SMALLEST_SCENE = 240
"""An image with a shorter side is a crop, and has no room for anything but paper."""

_GLANCE_PIXELS = 120_000


def dark_on_light(image: Image.Image) -> Pixels:
    """A grey image in which the strokes are darker than their ground."""
    grey = image if image.mode == "L" else _clearest_band(image)
    chalk = _is_light_on_dark(_glance(grey), is_crop=min(grey.size) < SMALLEST_SCENE)
    return 255 - np.asarray(grey) if chalk else np.asarray(grey)


def stroke_radius(size: tuple[int, ...]) -> int:
    """Half of a window wider than any stroke: much of a cropped line's height, and little of a page's."""
    side = min(size)
    return max(4, min(side // 3, 30), side // 14, min(side // 5, max(size) // 20))


def _clearest_band(image: Image.Image) -> Image.Image:
    """The luminance, unless one channel shows far more, as blue does of yellow ink."""
    glance = _glance(image)
    contrasts = [_detail(np.asarray(band))[0].sum() for band in (glance.convert("L"), *glance.split())]
    best = int(np.argmax(np.multiply(contrasts, [4, 1, 1, 1])))
    return image.getchannel(best - 1) if best else image.convert("L")


def _is_light_on_dark(grey: Image.Image, is_crop: bool) -> bool:
    """Around strokes the local mean lies nearer to the paper than to the ink. Close calls go to dark."""
    pixels = np.asarray(grey)
    detail, light, dark = _detail(pixels)
    mean = np.asarray(grey.filter(ImageFilter.BoxBlur(stroke_radius(grey.size))))
    leaning = mean - np.float32(0.55) * dark - np.float32(0.45) * light
    if is_crop:
        # Bold writing leaves less paper than ink around its strokes, but the rim of a crop is still paper.
        leaning += 0.5 * (float(rim(pixels).mean()) - (int(dark.min()) + int(light.max())) / 2)
    return bool(np.vdot(detail, leaning) < 0)


def _detail(pixels: Pixels) -> tuple[Pixels, Pixels, Pixels]:
    """How much each pixel stands out from all broad areas near it, and the image's upper and lower envelopes.

    The corner of a sheet does not stand out, and what lies at the edge of the frame counts little.
    """
    radius = stroke_radius(pixels.shape)
    light, dark = closing(pixels, radius, radius), opening(pixels, radius, radius)
    broad_light, broad_dark = erode(light, radius, radius), dilate(dark, radius, radius)
    # Bytes cannot go below 0.
    apart = np.maximum(np.maximum(broad_light, pixels) - pixels, pixels - np.minimum(broad_dark, pixels))
    down, across = (np.hanning(side + 2)[1:-1].astype(np.float32) for side in pixels.shape)
    return np.square(apart, dtype=np.float32) * down[:, None] * across, light, dark


def _glance(image: Image.Image) -> Image.Image:
    return image.reduce(int(np.ceil(np.sqrt(image.width * image.height / _GLANCE_PIXELS))))
