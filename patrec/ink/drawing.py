"""Ink drawn with a pen on paper, for a model that reads images."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from patrec.ink.groups import MOST_IN_SYMBOL, padded
from patrec.ink.line import InkLine, standard_line
from patrec.ink.strokes import Ink
from patrec.patterns import Unreadable
from patrec_base import Array, limits, past_limit

# In pixels.
_HEIGHT = 44
_PEN = 3.6
_FINENESS = 3


@dataclass(frozen=True, eq=False)
class Drawing:
    image: Image.Image
    line: InkLine
    origin: Array
    scale: float
    """A point of the ink lies at `(point - origin) * scale` in the image."""

    def places(self, boxes: Array) -> Array:
        """Boxes in the image as boxes in the ink, each followed by the strokes that lie within it."""
        boxes = boxes / self.scale + np.tile(self.origin, 2)
        within: list[list[int]] = [[] for _ in boxes]
        line = self.line
        strokes = line.origin + line.height * line.points.astype(float)
        for number, stroke in zip(line.numbers.tolist(), strokes, strict=True):
            inside = ((stroke >= boxes[:, None, :2]) & (stroke <= boxes[:, None, 2:])).all(axis=2)
            for box in np.flatnonzero(inside.mean(axis=1) > 0.8):
                within[box].append(number)
        return np.hstack([boxes, padded(within, max(map(len, within)))])


def draw(ink: Ink) -> Drawing:
    """Raises Unreadable if there is no ink."""
    line = standard_line(ink)
    scale = _HEIGHT / _height_without_rules(line)
    points = np.vstack(ink.strokes)
    origin = points.min(axis=0) - _HEIGHT / scale
    width, height = (np.ptp(points, axis=0) * scale + 2 * _HEIGHT).tolist()
    if not width * height * _FINENESS**2 <= limits.pixels:
        raise Unreadable(past_limit("the strokes lie too far apart to be drawn as one line", "pixels"))
    image = Image.new("L", (_FINENESS * int(width), _FINENESS * int(height)), 255)
    pen = ImageDraw.Draw(image)
    for stroke in filter(len, ink.strokes):
        path = (stroke - origin) * scale * _FINENESS
        pen.line(path.ravel().tolist(), 0, round(_PEN * _FINENESS))
        for point in path.tolist():
            pen.circle(point, _PEN * _FINENESS / 2, 0)
    return Drawing(image.reduce(_FINENESS), line, origin, scale)


def _height_without_rules(line: InkLine) -> float:
    """A long underline or a fraction's bar would have all the rest drawn as specks."""
    left, top, right, bottom = line.boxes.T
    middles = np.sort(left + right) / 2
    spanned = middles.searchsorted(right) - middles.searchsorted(left)
    is_rule = (spanned > MOST_IN_SYMBOL + 1) & (right - left > 8 * (bottom - top))
    if is_rule.all() or not is_rule.any():
        return line.height
    return line.height * standard_line(Ink(tuple(line.points[~is_rule]))).height
