"""Learning models from labelled examples.

`request` sees what the data are, and hands them on:

    classifier ─► patrec.classes        one grammar a class, of any kind
    reader ─► images, ink               lines of symbols; both use `labels` and `fitting`
"""

from patrec.training.images.camera import photograph
from patrec.training.images.composing import MarkedLine, compose
from patrec.training.images.from_symbols import train_reader
from patrec.training.images.glyphs import EM, Glyph
from patrec.training.request import train

__all__ = ["EM", "Glyph", "MarkedLine", "compose", "photograph", "train", "train_reader"]
