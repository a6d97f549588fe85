"""Pen ink: strokes of points, as a tablet records them."""

from patrec.ink.strokes import Ink, as_ink

__all__ = ["Ink", "as_ink"]
