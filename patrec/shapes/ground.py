"""Telling figures from their ground, which may be of any colour and unevenly lit.

A figure may be filled, so the ground cannot be had by wiping out strokes, as it is for writing. It is the
colour that holds the rim of the image, or in a photo the smooth region that does, continued under the rest.
"""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from patrec.images.loading import load_image
from patrec.images.pixels.morphology import dilate, rim
from patrec.images.pixels.resampling import spread
from patrec.ink import as_ink
from patrec.patterns import Unreadable, kind_of, opened
from patrec.shapes.figure import Figure
from patrec_base import Array, InputError

# In pixels: images are brought between these sizes, and ink is drawn at the third.
_SMALLEST, _LARGEST, _DRAWN = 100, 1400, 700
# In levels of grey: how far a plain ground varies, and how far a figure stands out at least.
_PLAIN, _FAINTEST = 4, 12
_NOISY = 0.35
"""In noise, more than this share of the pixels differ from their neighbour."""
_WIDEST_PIXEL = 1e60
"""In the units of ink. Beyond it, the moments of a figure overflow."""
_NOTHING = "no figure was found"


def marks_in(x: Any, as_it_is: bool = False) -> Figure:
    """All that is drawn in an image or in ink. Raises Unreadable if there is nothing.

    A very small or very large image is resized, unless it is wanted `as_it_is`.
    """
    if isinstance(x, Figure):
        return x
    x = opened(Path(x) if isinstance(x, str) else x)
    if (kind := kind_of(x)) == "ink":
        return _drawn(as_ink(x).strokes)
    if kind != "image":
        raise InputError(f"figures are found in an image or in ink, and not in a {kind}")
    image = load_image(x)
    factor = 1 if as_it_is else -(-max(image.size) // _LARGEST)
    contrast, noise = _contrast(np.atleast_3d(np.asarray(image.reduce(factor), np.float32)))
    # The very strongest contrast may be a speck's.
    rank = max(contrast.shape) // 4 + 1
    strong = float(np.partition(contrast, -rank, axis=None)[-rank])
    floor = max(0.3 * strong, 5 * noise, _FAINTEST)
    excess = contrast - np.maximum(0.45 * dilate(contrast, 2, 2), floor)
    if excess.max() <= 0:
        raise Unreadable(f"{_NOTHING}, since no ink was found")
    if min(excess.shape) > 32 and np.diff(excess > 0).mean() > _NOISY:
        raise Unreadable(f"{_NOTHING}, only noise")
    zoom = 1 if as_it_is else -(-_SMALLEST // max(excess.shape))
    return Figure(_enlarged(excess, zoom) if zoom > 1 else excess > 0, 0j, factor / zoom)


def _enlarged(excess: Array, zoom: int) -> Array:
    """Where it is positive, to a fraction of a pixel. Interpolation alone would break a hairline."""
    size = zoom * excess.shape[1], zoom * excess.shape[0]
    smooth = np.asarray(Image.fromarray(excess).resize(size, Image.Resampling.BICUBIC)) > 0
    hairlines = (excess > 0) & ~ndimage.binary_opening(excess > 0, np.ones((2, 2)))
    return np.asarray(smooth | hairlines.repeat(zoom, axis=0).repeat(zoom, axis=1))


def _contrast(pixels: Array) -> tuple[Array, float]:
    """How far each pixel is from the ground in its clearest channel, and the deviation of the noise."""
    colour, is_plain = _rim_colour(pixels)
    if is_plain or min(pixels.shape[:2]) < 24:
        return _farthest(pixels - colour), 0.0
    noise = float(np.median(np.abs(np.diff(pixels[::4], axis=1))))
    if noise > 2:
        pixels, noise = ndimage.gaussian_filter(pixels, (0.8, 0.8, 0)), 0.4 * noise
    return _farthest(pixels - _shaded_ground(pixels, noise)), noise


def _farthest(differences: Array) -> Array:
    channels: Array = np.maximum.reduce([np.abs(channel) for channel in np.moveaxis(differences, 2, 0)])
    return channels


def _rim_colour(pixels: Array) -> tuple[Array, bool]:
    """The ground's colour, and whether it is the same all round.

    A tightly cropped figure may hold most of the rim, but it seldom holds the corners, and often the middle.
    """
    colours, (height, width) = rim(pixels), pixels.shape[:2]
    if np.ptp(colours, axis=0).max() <= _PLAIN:
        return colours[0], True
    band = np.ptp(colours, axis=0).argmax()
    between = (colours[:, band].min() + colours[:, band].max()) / 2
    is_light, light = colours[:, band] > between, pixels[..., band] > between
    corners = light[[0, 0, -1, -1], [0, -1, 0, -1]].mean()
    middle = light[height // 4 : height - height // 4, width // 4 : width - width // 4].mean()
    own = colours[is_light == (is_light.mean() + corners - 0.6 * middle > 0.7)]
    colour = np.median(own, axis=0)
    # Under a slope of light, the rest of the rim has shades between the ground's and the figure's.
    apart = np.abs(colours - colour).max(axis=1)
    return colour, bool(((apart > _PLAIN) & (apart < 0.8 * apart.max())).mean() < 0.1)


def _shaded_ground(pixels: Array, noise: float) -> Array:
    """The region without edges that holds most of the rim, spread over the whole image."""
    steps = np.maximum.reduce(
        [dilate(band, 1, 1) + dilate(-band, 1, 1) for band in np.moveaxis(pixels, 2, 0)]
    )
    edges = dilate(steps > max(0.2 * steps.max(), 6 * noise, _FAINTEST / 2), 1, 1)
    regions, count = ndimage.label(~edges)
    shares = np.bincount(rim(regions), minlength=count + 2)[1:]
    if not shares.any():
        return np.asarray(np.median(rim(pixels), axis=0))
    is_ground = regions == shares.argmax() + 1
    return np.dstack([_continued(band, is_ground) for band in np.moveaxis(pixels, 2, 0)])


def _continued(band: Array, is_known: Array) -> Array:
    """A plane carries the slope of the light across a wide figure, and local means add the rest."""
    rows, columns = (axis[:: is_known.sum() // 2000 + 1] for axis in is_known.nonzero())
    slopes = np.linalg.lstsq(np.column_stack([rows, columns, np.ones(len(rows))]), band[rows, columns])[0]
    plane = np.add.outer(slopes[0] * np.arange(len(band)), slopes[1] * np.arange(band.shape[1]) + slopes[2])
    weights = is_known.astype(np.float32)
    return np.asarray(plane + spread(weights * (band - plane), weights), np.float32)


def _drawn(strokes: tuple[Array, ...]) -> Figure:
    paths = [stroke for stroke in strokes if len(stroke)]
    with np.errstate(over="ignore"):
        scale = float(np.ptp(np.vstack(paths), axis=0).max()) / _DRAWN if paths else 0.0
    if not 1 / _WIDEST_PIXEL < scale < _WIDEST_PIXEL:
        raise Unreadable(f"{_NOTHING}: the ink is too small or too large to measure" if scale else _NOTHING)
    origin = np.vstack(paths).min(axis=0) - 4 * scale
    image = Image.new("1", (_DRAWN + 8, _DRAWN + 8))
    for path in paths:
        ImageDraw.Draw(image).line(((np.vstack([path[:1], path]) - origin) / scale).ravel().tolist(), 1)
    return Figure(dilate(np.array(image.convert("L")) > 0, 1, 1), complex(*origin), scale)
