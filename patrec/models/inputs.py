"""Giving a detector the rows that it was fitted on, when someone else fitted it."""

from dataclasses import dataclass
from math import isqrt
from typing import Any, Self

import numpy as np
from PIL import Image

from patrec.images import FEATURES, Segments, find_line, segment
from patrec.images.features import MNIST_SIDE, pixels
from patrec.images.morphology import Pixels
from patrec_base import InputError
from patrec_stat.arrays import Ints

_USUAL_INKS = (255.0, 1.0)
_MOST_PROBES = 12


@dataclass(frozen=True)
class Inputs:
    """A kind of features. For `pixels`, `side` is that of the square and `ink` the value of full ink."""

    features: str
    side: int = MNIST_SIDE
    ink: float = 1.0

    @classmethod
    def suiting(cls, detector: Any, features: str, ink: float | None) -> Self:
        """Fill in from the detector what was not said."""
        if features not in FEATURES:
            raise InputError(f"there are no features named {features!r}; choose from {', '.join(FEATURES)}")
        if features != "pixels":
            return cls(features)
        width = getattr(detector, "n_features_in_", MNIST_SIDE**2)
        side = isqrt(width)
        if side * side != width:
            raise InputError(f"the detector takes {width} features, which are not a square image's pixels")
        return cls(features, side, float(ink or _likelier_ink(detector, side)))

    def rows(self, segments: Segments, chosen: Ints) -> Pixels:
        if self.features == "pixels":
            return self.ink * pixels(segments, chosen, self.side)
        return FEATURES[self.features](segments, chosen)


def _likelier_ink(detector: Any, side: int) -> float:
    """Nothing on a fitted classifier says whether its pixels went up to 1 or to 255, so try both."""
    labels = enumerate(map(str, detector.classes_))
    probes = [
        (column, label) for column, label in labels if len(label) == 1 and label.isascii() and label.isalnum()
    ]
    if not probes:
        raise InputError("say what value full ink had in the detector's training images, such as ink=255")
    columns, characters = zip(*probes[:_MOST_PROBES], strict=True)
    rows = np.vstack([_printed(character, side) for character in characters])

    def likelihood(ink: float) -> float:
        right = np.asarray(detector.predict_proba(ink * rows))[np.arange(len(rows)), columns]
        return float(np.log(np.maximum(right, 1e-6)).sum())

    return max(_USUAL_INKS, key=likelihood)


def _printed(character: str, side: int) -> Pixels:
    """The row of pixels for a character in Pillow's own font."""
    from PIL import ImageDraw

    page = Image.new("L", (128, 128), "white")
    ImageDraw.Draw(page).text((32, 24), character, "black", font_size=60)
    segments = segment(find_line(page))
    return pixels(segments, segments.members.sum(axis=1).argmax(keepdims=True), side)
