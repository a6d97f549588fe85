"""A made-up writer, whose slant, pen, forms and habits of size and place last for one line."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from unicodedata import normalize

import numpy as np
from numpy.random import Generator

from patrec.training import EM, Glyph
from patrec_stat.arrays import Floats
from recipes.handwriting import fonts, pen
from recipes.handwriting.forms import DOTS, FORMS, spline, write
from recipes.handwriting.texts import SCRIBBLE, pick

Tracer = Callable[[str], Floats | None]
"""Gives a trace of a symbol from some set of samples, or None if the set has none."""


class Hand:
    """Writes glyphs. Shapes come from `tracer` if it has them, else from the forms or a script font."""

    def __init__(self, tracer: Tracer, font: Path | None, width: float, rng: Generator) -> None:
        self._tracer, self._font, self._rng = tracer, font, rng
        self.width = width
        self._slant = rng.normal(0.08, 0.16)
        self._breadth = rng.lognormal(0.02, 0.21)
        self._unrest = rng.uniform(0.4, 1.8)
        self._operator = rng.triangular(0.35, 0.6, 1.2)
        self._axis = rng.normal(0.56, 0.09)
        self._bracket = rng.triangular(0.95, 1.25, 2.0)
        self._minus = rng.uniform(0.7, 1.0) if rng.random() < 0.15 else self._axis
        self._point = rng.uniform(0.4, 0.8) if rng.random() < 0.25 else rng.uniform(0.8, 1.0)
        self._forms = {symbol: pick(forms, rng) for symbol, forms in FORMS.items()}
        self._dot = pick(DOTS, rng), pick([0.0, 0.02, 0.05, 0.08, 0.12, 0.16], rng)

    def glyph(self, symbol: str, label: str, joined: bool = False) -> Glyph:
        """With `joined`, the pen runs on from the top of the symbol towards the next."""
        trace, middle = self._shape(symbol)
        if joined:
            start = trace[trace[:, 1].argmin()]
            end = np.add((trace[:, 0].max(), start[1]), self._rng.uniform([0.05, 0], [0.3, 0.25]))
            trace = np.vstack([trace, pen.along([np.array([start, end])])])
        angle = self._rng.normal(0, 0.05 * self._unrest)
        slant = self._slant + self._rng.normal(0, 0.04)
        trace = trace @ np.array([[1, angle], [-angle - slant, 1]])
        trace = trace * self._vary(0.08) + (0, middle + self._rng.normal(0, 0.05 * self._unrest))
        width = self.width * (self._rng.triangular(0.9, 1, 1.6) if symbol in ".:" else 1)
        return pen.draw(label, trace, width, self._rng)

    def _shape(self, symbol: str) -> tuple[Floats, float]:
        """A trace around the origin in EMs, and the depth of its middle under the top of the line."""
        uniform = self._rng.uniform
        match symbol:
            case "+" | "×" | "=":
                return self._traced(symbol) * self._operator * (self._vary(0.2), self._vary(0.17)), self._axis
            case "-":
                bar = self._traced(symbol) * self._operator * self._vary(0.25)
                return bar * (1, 0.7), self._minus
            case "÷":
                bar = self._traced(symbol) * self._operator * uniform(0.9, 1.5)
                return np.vstack([bar, self._two_dots(uniform(0.17, 0.4) + self.width / 2)]), self._axis
            case ":":
                return self._two_dots(uniform(0.14, 0.3) + self.width / 3), uniform(0.45, 0.7)
            case "." if self._rng.random() > 0.12:
                return self._one_dot(), self._point
            case "." | ",":
                return self._traced(",") * (uniform(0.08, 0.25), uniform(0.25, 0.55)), uniform(0.9, 1.12)
            case "(" | ")":
                return self._traced(symbol) * (uniform(0.17, 0.55), self._bracket), 0.52
            case "²" | "³":
                return self._traced(normalize("NFKC", symbol)) * uniform(0.4, 0.55), uniform(-0.15, 0.05)
            case "/":
                return self._traced(symbol) * (uniform(0.22, 0.8), uniform(1.05, 1.8)), 0.52
        if symbol.isdigit():
            size = uniform(0.65, 1) if symbol == "0" and uniform() < 0.3 else 1
            tail = uniform(0, 0.35) if symbol in "34579" and uniform() < 0.15 else 0
            trace = self._traced(symbol) * (self._breadth * self._vary(0.1) / size**0.5, 1)
            return trace * (size + tail), 0.5 + (tail + (1 - size) * uniform()) / 2
        return self._foreign(symbol)

    def _traced(self, symbol: str) -> Floats:
        trace = self._tracer(symbol)
        if trace is None:
            form = self._forms[symbol] if self._rng.random() < 0.7 else pick(FORMS[symbol], self._rng)
            trace = pen.along(self._hooked(write(form, self._rng.uniform(0.15, 0.45), self._rng)))
            trace *= (self._rng.uniform(0.55, 0.85) if symbol.isdigit() else 1, 1)
        trace = pen.centred(pen.bend(pen.centred(trace), 0.021 * self._unrest, self._rng))
        # A digit is as high as the line, however broad it is.
        return trace / max(float(np.ptp(trace[:, 1])), 0.75) if symbol.isdigit() else trace

    def _hooked(self, strokes: list[Floats]) -> list[Floats]:
        """Add the flicks that a pen leaves as it lands and lifts."""
        ends = [end for stroke in strokes for end in stroke[[0, -1]] if self._rng.random() < 0.1]
        return strokes + [np.array([end, end + self._rng.normal(0, 0.06, 2)]) for end in ends]

    def _one_dot(self) -> Floats:
        form, size = self._dot
        return np.asarray((pen.along(write(form, 0.9, self._rng))[::4] - 0.5) * size * self._vary(0.25))

    def _two_dots(self, reach: float) -> Floats:
        places = self._rng.normal([[0, -reach], [0, reach]], [0.05, 0.03])
        return np.vstack([0.8 * self._one_dot() + place for place in places])

    def _foreign(self, symbol: str) -> tuple[Floats, float]:
        written = None if symbol == SCRIBBLE or not self._font else _written(self._font, symbol)
        if written is None:
            knots = self._rng.uniform(-0.5, 0.5, (self._rng.integers(7, 16), 2))
            return pen.along([spline(knots)]) * self._rng.uniform(0.6, 1.3, 2), 0.5
        trace, size, middle = written
        return pen.bend(trace, 0.02, self._rng) * size, middle

    def _vary(self, amount: float) -> float:
        return float(self._rng.lognormal(0, amount * self._unrest))


def font_tracer(font: Path) -> Tracer:
    """Traces of a script font's digits."""
    return lambda symbol: written[0] if symbol.isdigit() and (written := _written(font, symbol)) else None


@cache
def _written(font: Path, symbol: str) -> tuple[Floats, float, float] | None:
    """A character's centred trace, its size, and the depth of its middle."""
    if (found := fonts.character(font, symbol)) is None:
        return None
    image, top = found
    return pen.centred(pen.skeleton(image)), max(image.size) / EM, (top + image.height / 2) / EM
