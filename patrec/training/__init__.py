"""Learning models from labelled examples.

`request` sees what the data are, and hands them on:

    classes of any kind        classifier ─► patrec.classes
    images of single symbols   glyphs ─► composing ─► camera ─► harvest ─► reader
    images of lines            labels ─► image_lines
    ink                        labels ─► strokes ─► ink_reader
"""

from patrec.training.camera import photograph
from patrec.training.composing import MarkedLine, compose
from patrec.training.glyphs import EM, Glyph
from patrec.training.reader import train_reader
from patrec.training.request import train

__all__ = ["EM", "Glyph", "MarkedLine", "compose", "photograph", "train", "train_reader"]
