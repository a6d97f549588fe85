"""Drawing in SVG. A browser reckons in single precision, so an input's coordinates become pixels first."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from patrec.report.markup import Html, tag
from patrec_base import Array

_TALLEST = 0.28
"""As a share of the greatest width."""


class Canvas:
    """Just large enough for some points of the input, and at most `side` pixels across."""

    def __init__(self, points: Array, side: int) -> None:
        # Halves, since their differences cannot overflow.
        self._origin = points.min(axis=0) / 2
        width, height = np.ptp(points / 2, axis=0).tolist()
        self._pixel = max(width / side, height / (side * _TALLEST)) or 1
        self.width, self.height = width / self._pixel, height / self._pixel

    def pixels(self, points: ArrayLike) -> Array:
        pixels: Array = ((np.asarray(points, float) / 2 - self._origin) / self._pixel).round(1)
        return pixels

    def frame(self, box: Sequence[float]) -> dict[str, float]:
        """The attributes that put an element on a box."""
        (left, top), (right, bottom) = self.pixels([box[:2], box[2:]]).tolist()
        return {"x": left, "y": top, "width": right - left, "height": bottom - top}

    def line(self, points: ArrayLike, colour: str) -> Html:
        pixels = self.pixels(points)
        # One point in each pixel is enough. The last is given twice, which makes a dot visible.
        is_new = np.diff(pixels.round(), axis=0, prepend=np.nan).any(axis=1)
        listed = " ".join(f"{x:g},{y:g}" for x, y in [*pixels[is_new].tolist(), pixels[-1]])
        return _outlined(
            "polyline", colour, 2.5, points=listed, stroke_linecap="round", stroke_linejoin="round"
        )

    def box(self, box: Sequence[float], colour: str, **attributes: object) -> Html:
        return _outlined("rect", colour, 1.5, **self.frame(box), **attributes)

    def picture(self, parts: Iterable[Html], margin: float) -> Html:
        width, height = self.width + 2 * margin, self.height + 2 * margin
        view = f"{-margin:.1f} {-margin:.1f} {width:.1f} {height:.1f}"
        return tag("svg", *parts, viewBox=view, class_="picture", style=f"max-width:{width:.0f}px")


def _outlined(name: str, colour: str, pen: float, **attributes: object) -> Html:
    return tag(
        name, fill="none", stroke=colour, stroke_width=pen, vector_effect="non-scaling-stroke", **attributes
    )
