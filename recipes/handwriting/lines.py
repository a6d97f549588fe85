"""Random lines in handwriting and in print, each in one consistent style."""

import string
from pathlib import Path

import numpy as np
from numpy.random import Generator

from patrec.datasets import Example
from patrec.models import NOT_A_SYMBOL
from patrec.training import Glyph, MarkedLine, compose, photograph
from patrec.training.images.glyphs import SymbolSet
from patrec_stat.arrays import Floats, Mask
from recipes.handwriting import fonts
from recipes.handwriting.hand import Hand, font_tracer
from recipes.handwriting.samples import image_tracer, read_images, read_writers, writer_tracer
from recipes.handwriting.texts import ALPHABET, pick, random_text

# Other characters that are printed for the same symbol.
_STAND_INS = {"-": "---−−–", "×": "××××x*"}


class LineMaker:
    """Makes marked lines from the public sets under `data` and the fonts under `font_folder`."""

    def __init__(self, data: Path, font_folder: Path, rng: Generator) -> None:
        self._rng = rng
        self._mnist = read_images(data / "mnist/train.npz")
        self._bhmsds = read_images(data / "bhmsds/train.npz")
        self._writers = read_writers(data / "pendigits/train.jsonl.gz")
        self._print = fonts.families(fonts.PRINT, font_folder)
        self._script = fonts.families(fonts.SCRIPT, font_folder)

    def line(self) -> MarkedLine:
        rng, text = self._rng, random_text(self._rng)
        style = pick(15 * [self._penned] + 3 * [self._scanned] + 4 * [self._printed], rng)
        glyphs, gaps = style(text)
        return photograph(compose(glyphs, gaps, rng.poisson(pick([0, 0, 0, 0.3, 1.2], rng)), rng), rng)

    def _penned(self, text: str) -> tuple[list[Glyph], Floats]:
        """Traces from any source, all drawn with one pen."""
        font = self._font(self._script)
        tracers = 7 * [lambda _: None] + 4 * [writer_tracer(self._writers, self._rng)] + [font_tracer(font)]
        tracers += 4 * [image_tracer(self._mnist, self._rng)] + 2 * [image_tracer(self._bhmsds, self._rng)]
        width = np.exp(self._rng.uniform(np.log(0.035), np.log(0.15)))
        hand = Hand(pick(tracers, self._rng), font, width, self._rng)
        # Noughts are often written in one go, pressed together or tied at the top.
        hurried, tied = self._rng.random(2) < 0.5
        joins = [hurried and text[place : place + 2] == "00" for place in range(len(text))]
        glyphs = [hand.glyph(s, _label(s), join and tied) for s, join in zip(text, joins, strict=True)]
        pressed = self._rng.uniform(-0.1, -0.02, len(text))
        return glyphs, np.where(np.roll(joins, 1), pressed, self._loose_gaps(text))

    def _scanned(self, text: str) -> tuple[list[Glyph], Floats]:
        """Digits with their own ink, among signs from a pen about as broad."""
        rng = self._rng
        images = pick([self._mnist, self._mnist, self._bhmsds], rng)
        hand = Hand(lambda _: None, self._font(self._script), rng.uniform(0.07, 0.14), rng)
        examples = [Example(np.asarray(pick(images[s], rng)), s, s) for s in text if s in string.digits]
        digits = SymbolSet(examples) if examples else None
        glyphs = [
            digits.draw(s, rng) if digits and s in digits.labels else hand.glyph(s, _label(s)) for s in text
        ]
        return glyphs, self._loose_gaps(text)

    def _printed(self, text: str) -> tuple[list[Glyph], Floats]:
        rng = self._rng
        font = self._font(pick(4 * [self._print] + [self._script], rng))
        choices = [font, *(files[0] for files in self._print)]
        breadth, glyphs = rng.lognormal(0, 0.12), []
        for symbol in text:
            shown = pick(_STAND_INS.get(symbol, symbol), rng)
            image, top = next(filter(None, (fonts.character(file, shown) for file in choices)))
            image = image.resize((max(1, round(image.width * breadth)), image.height))
            glyphs.append(Glyph(_label(symbol), np.asarray(image) / np.float32(255), top))
        gaps = rng.normal(rng.triangular(0.02, 0.1, 0.35), 0.05, len(text))
        gaps += pick([0, 0.1, 0.4], rng) * _at_signs(text)
        return glyphs, np.maximum(gaps, -0.02)

    def _loose_gaps(self, text: str) -> Floats:
        rng = self._rng
        usual = rng.uniform(-0.02, 0.15) if rng.random() < 0.25 else rng.uniform(0.12, 0.55)
        gaps = rng.normal(usual, 0.06 + usual / 4, len(text)) + rng.exponential(0.2) * _at_signs(text)
        # A point that is buried in a digit cannot be read by anyone.
        points = _beside(text, ".,:")
        return np.maximum(gaps, np.where(points & (rng.random(len(text)) < 0.8), 0.05, -0.09 + 0.07 * points))

    def _font(self, families: list[list[Path]]) -> Path:
        return pick(pick(families, self._rng), self._rng)


def _label(symbol: str) -> str:
    return symbol if symbol in ALPHABET else NOT_A_SYMBOL


def _at_signs(text: str) -> Mask:
    return _beside(text, "+-×÷=")


def _beside(text: str, symbols: str) -> Mask:
    """Which gaps, one before each symbol of the text, are next to one of these symbols."""
    return np.array(
        [this in symbols or before in symbols for before, this in zip("0" + text, text, strict=False)]
    )
