"""Symbols cut out of their images, and given back the size and place in a line that cropping took away."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator
from PIL import Image

from patrec.datasets import Example
from patrec.images import load_image
from patrec.images.page.ink import INKED, find_ink
from patrec.images.pixels.morphology import dilate, rim
from patrec.images.pixels.resampling import about_middle, warp
from patrec.recognition.batches import portable_example
from patrec_base import InputError
from patrec_base.batches import spread
from patrec_stat.arrays import Floats

EM = 44
"""The height in pixels of a digit in a composed line."""

_PAPER_SAMPLE = 200
# In levels of grey.
_OTHER_SHADE = 80

Place = tuple[tuple[float, float], tuple[float, float]]
"""The range of a symbol's longer side, and of the depth of its middle under the line's top, in EMs."""

_FULL = (0.85, 1.12), (0.45, 0.55)
_ANY = (0.55, 1.15), (0.42, 0.68)
_POINT = (0.1, 0.2), (0.75, 1.0)
_OPERATOR = (0.45, 0.85), (0.4, 0.65)
_BRACKET = (1.0, 1.45), (0.45, 0.55)
_PLACES = {".": _POINT, ",": ((0.25, 0.45), (0.9, 1.1)), ":": ((0.4, 0.65), (0.5, 0.7))}
_PLACES |= dict.fromkeys("+-−×÷=*<>", _OPERATOR) | dict.fromkeys("()[]{}/", _BRACKET)


@dataclass(frozen=True, eq=False)
class Glyph:
    """A symbol's ink, from 0 to 1. `top` is how many pixels its first row lies under the top of the line."""

    label: str
    ink: Floats
    top: int


class SymbolSet:
    """Labelled images of single symbols, from which glyphs are drawn at random."""

    def __init__(self, examples: Iterable[Example]) -> None:
        labelled = [example for example in examples if example.label]
        if not labelled:
            raise InputError("none of the examples has a label")
        paper = _usual_paper(labelled)
        self._images: dict[str, list[Image.Image]] = {}
        cuts = spread(partial(cut_out, usual_paper=paper), labelled, "Reading symbols", pack=portable_example)
        for example, cut in zip(labelled, cuts, strict=True):
            self._images.setdefault(example.label, []).extend(filter(None, [cut]))
        self.labels = sorted(self._images)
        if blank := [label for label in self.labels if not self._images[label]]:
            raise InputError(f"no ink was found in any image of {', '.join(map(repr, blank))}")
        self._places = {label: _place(label, images) for label, images in self._images.items()}

    def draw(self, label: str, rng: Generator) -> Glyph:
        """One of the label's images, a little distorted, at a size and height that suit the label."""
        images = self._images[label]
        size, middle = (EM * rng.uniform(*bounds) for bounds in self._places[label])
        distortion = np.eye(2) + rng.normal(0, [[0.08, 0.1], [0.04, 0]])
        ink = _redraw(images[rng.integers(len(images))], size, distortion)
        ink = _reweigh(ink, rng.uniform(-0.4, 1))
        return Glyph(label, ink, round(middle - len(ink) / 2))


def cut_out(example: Example, usual_paper: float | None = None) -> Image.Image | None:
    """The ink of an image of one symbol, white on black and cropped. None if the image is blank.

    `usual_paper` is the grey of the paper in its data set, which settles what a tight crop leaves open.
    """
    image = _thumbnail(example)
    # Ink can only be told from paper that surrounds it, and a symbol may fill its image.
    side = 3 * max(image.size)
    page = Image.new(image.mode, (side, side), _paper_colour(image, usual_paper))
    page.paste(image, (side // 3, side // 3))
    ink = find_ink(page).amounts
    strokes = ink > INKED
    box = Image.fromarray(strokes).getbbox()
    return Image.fromarray((255 * ink * dilate(strokes, 1, 1)).astype(np.uint8)).crop(box) if box else None


def _thumbnail(example: Example) -> Image.Image:
    if isinstance(example.pattern, str):
        raise InputError(f"{example.name} is text, and a reader learns from images")
    image = load_image(example.pattern)
    image.thumbnail((4 * EM, 4 * EM))
    return image


def _usual_paper(examples: Sequence[Example]) -> float | None:
    """The grey that most of a sample of the images have around them, if they agree."""
    sample = examples[:: len(examples) // _PAPER_SAMPLE + 1]
    shades = np.array([np.median(rim(np.asarray(_thumbnail(example).convert("L")))) for example in sample])
    usual = float(np.median(shades))
    return usual if np.mean(np.abs(shades - usual) < _OTHER_SHADE) >= 0.7 else None


def _paper_colour(image: Image.Image, usual: float | None) -> tuple[int, ...]:
    """The colour of the rim, unless that is mostly ink, as it is of a tightly cropped = or minus."""
    colours = rim(np.atleast_3d(np.asarray(image)))
    if usual is not None:
        apart = np.abs(np.asarray(image.convert("L"), float) - usual)
        paper = rim(apart) < np.median(rim(apart)) - _OTHER_SHADE
        if paper.mean() > 0.05:
            colours = colours[paper]
        elif np.ptp(apart) < _OTHER_SHADE < apart.min():
            colours = np.full_like(colours, usual)
    return tuple(np.median(colours, axis=0).astype(int).tolist())


def usual_place(label: str) -> Place:
    """Known characters go where they are written."""
    return _PLACES.get(label, _FULL if len(label) == 1 and (label.isdigit() or label.isupper()) else _ANY)


def _place(label: str, images: list[Image.Image]) -> Place:
    """For a name such as `dot`, the shape decides."""
    filled = np.median([np.asarray(image).sum() / 255 / max(image.size) ** 2 for image in images[:100]])
    return _POINT if usual_place(label) is _ANY and filled > 0.52 else usual_place(label)


def _redraw(image: Image.Image, size: float, distortion: Floats) -> Floats:
    scale = size / max(image.size)
    width, height = (max(1, round(side * scale)) for side in image.size)
    scaled = image.resize((width, height), Image.Resampling.BICUBIC)
    return warp(scaled, *about_middle(distortion, scaled.size, 1), Image.Resampling.BILINEAR) / np.float32(
        255
    )


def _reweigh(ink: Floats, thinning: float) -> Floats:
    """Move the edges of the strokes along their soft slopes, as a finer or a broader pen would."""
    relative = ink / np.maximum(dilate(ink, 2, 2), 0.4)
    return np.clip((relative - 0.5 - 0.35 * thinning) * 4 + 0.5, 0, 1) * (ink > 0.05)
