"""Giving a detector the rows that it was fitted on, when someone else fitted it."""

from dataclasses import dataclass
from itertools import product
from math import isqrt
from typing import Any, Self

import numpy as np
from PIL import Image

from patrec.images import FEATURES, Segments, find_line, segment
from patrec.images.features import MNIST_MARGIN, MNIST_SIDE, pixels
from patrec.images.pixels.morphology import Pixels
from patrec_base import InputError
from patrec_stat.arrays import Ints

# The values of paper and of full ink.
_USUAL_SHADES = ((0.0, 255.0), (0.0, 1.0))
_RARE_SHADES = ((255.0, 0.0), (1.0, 0.0), (-1.0, 1.0))
# An image of 8 × 8, as scikit-learn's digits are, often counts the pixels in blocks of 4 × 4.
_COUNTS_SIDE, _COUNTS = 8, (0.0, 16.0)
# In nats a probe: how much better an unusual form has to read.
_HANDICAP = 0.4
_MOST_PROBES = 12
_LARGEST_FILLED = 16
_WIDEST_MARGIN = 4


@dataclass(frozen=True)
class Inputs:
    """A kind of features. The rest describes `pixels`: their side, values and margin."""

    features: str
    side: int = MNIST_SIDE
    paper: float = 0.0
    ink: float = 1.0
    margin: float = MNIST_MARGIN

    @classmethod
    def suiting(
        cls, detector: Any, features: str, paper: float, ink: float | None, margin: float | None
    ) -> Self:
        """Fill in from the detector what was not said.

        Nothing on a fitted classifier tells how its images were scaled and framed, so the usual forms are
        tried on printed samples of its classes.
        """
        if features not in FEATURES:
            raise InputError(f"there are no features named {features!r}; choose from {', '.join(FEATURES)}")
        if features != "pixels":
            return cls(features)
        width = getattr(detector, "n_features_in_", MNIST_SIDE**2)
        side = isqrt(width)
        if side * side != width:
            raise InputError(f"the detector takes {width} features, which are not a square image's pixels")
        if ink == paper:
            raise InputError(f"ink and paper are both {ink}; for dark ink on white, say ink=0 and paper=255")
        if not np.isfinite([paper, ink or 0]).all() or not 0 <= (margin or 0) <= _WIDEST_MARGIN:
            raise InputError(f"paper and ink must be finite, and the margin from 0 to {_WIDEST_MARGIN}")
        known = [_COUNTS] * (side == _COUNTS_SIDE) + [*_USUAL_SHADES, *_RARE_SHADES]
        shades = known if ink is None else [(float(paper), float(ink))]
        margins = (MNIST_MARGIN, 0.0) if margin is None else (float(margin),)
        forms = [cls(features, side, *pair, margin) for pair, margin in product(shades, margins)]
        probes = _probes(detector) if len(forms) > 1 else {}
        if probes:
            return max(forms, key=lambda form: form._merit(detector, probes))
        if ink is None:
            raise InputError(
                "say what value full ink had in the detector's training images: Reader(detector, ink=255)"
            )
        return forms[0]

    def rows(self, segments: Segments, chosen: Ints) -> Pixels:
        if self.features == "pixels":
            return self.paper + (self.ink - self.paper) * pixels(segments, chosen, self.side, self.margin)
        return FEATURES[self.features](segments, chosen)

    @property
    def _usual_margin(self) -> float:
        """Small images have no pixels to spare."""
        return MNIST_MARGIN if self.side > _LARGEST_FILLED else 0.0

    def _merit(self, detector: Any, probes: dict[int, Segments]) -> float:
        """How well the detector reads the probes in this form, in nats a probe."""
        rows = [
            self.rows(probe, probe.members.sum(axis=1).argmax(keepdims=True)) for probe in probes.values()
        ]
        try:
            answers = np.asarray(detector.predict_proba(np.vstack(rows)), float)
        except ValueError:
            # Some refuse values outside their range, such as negative counts.
            if (self.paper, self.ink) in _RARE_SHADES:
                return -np.inf
            raise
        # A detector that answers wrongly is reported when it reads a line.
        if answers.shape != (len(rows), len(detector.classes_)):
            return -np.inf
        answers = np.fmax(answers, 0.01)
        right = answers[np.arange(len(rows)), list(probes)]
        # Ink that is too faint leaves a detector undecided, which must not beat a few confident mistakes.
        merits = np.log(right) + 0.5 * np.log(answers.max(axis=1)) + (right == answers.max(axis=1))
        oddities = ((self.paper, self.ink) in _RARE_SHADES) + (self.margin != self._usual_margin)
        # Ink that is far too strong only makes many detectors surer, so 255 has to earn its place too.
        return float(merits.mean() - _HANDICAP * (oddities + 1.5 * (abs(self.ink - self.paper) == 255)))


def _probes(detector: Any) -> dict[int, Segments]:
    """Samples in Pillow's own font of the classes that it can print, by their column."""
    printable = [
        (column, label)
        for column, label in enumerate(map(str, detector.classes_))
        if len(label) == 1 and label.isascii() and (label.isalnum() or label in "+-=/()[]<>")
    ]
    return {column: _printed(label) for column, label in printable[:_MOST_PROBES]}


def _printed(character: str) -> Segments:
    from PIL import ImageDraw

    page = Image.new("L", (128, 128), "white")
    ImageDraw.Draw(page).text((32, 24), character, "black", font_size=60)
    return segment(find_line(page))
