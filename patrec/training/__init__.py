"""Learning models from labelled examples.

A reader learns from lines, and makes them itself out of single symbols:

    glyphs ─► composing ─► camera ─► harvest ─► reader
"""

from patrec.training.camera import photograph
from patrec.training.composing import MarkedLine, compose
from patrec.training.glyphs import EM, Glyph
from patrec.training.reader import train_reader
from patrec.training.request import train

__all__ = ["EM", "Glyph", "MarkedLine", "compose", "photograph", "train", "train_reader"]
