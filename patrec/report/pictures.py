"""The input, with the primitives that were found drawn on it."""

import base64
import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import cycle
from typing import Any

import numpy as np

from patrec.ink import as_ink
from patrec.patterns import kind_of
from patrec.recognition.primitives import Found
from patrec.recognition.result import Recognition
from patrec.report.canvas import Canvas
from patrec.report.markup import Html, joined, tag
from patrec_base import Array, PatrecError
from patrec_base.errors import FAULTS, shortened
from patrec_syntax import Lattice
from patrec_syntax.graphs.text import graph_text
from patrec_syntax.inputs.trees import as_tree

# Neighbours get different colours, and what the grammar overruled gets one of its own.
_COLOURS = ("#2563eb", "#067647", "#7c3aed")
_OVERRULED, _BLAMED, _UNUSED = "#ea580c", "#b42318", "#98a2b3"
_LONGEST_TEXT = 2000
_MOST_LABELS = 80
_LETTER = 17


def picture(result: Recognition, side: int = 1000) -> Html | None:
    """`side` is the most pixels that the picture is across."""
    x, kind = result.pattern, kind_of(result.pattern)
    primitives = [
        found for figure in result.figures or [result] for found in figure.primitives if len(found.place) == 4
    ]
    if x is None:
        return None
    if kind == "image":
        return _image(x, result, primitives, side)
    if kind == "ink":
        return _ink(as_ink(x).strokes, result, primitives, side)
    if primitives:
        return _marked(Canvas(_corners(primitives), side), [], result, primitives)
    text = _text(_as_text(x) or result.detected, result)
    return joined([text, _bars(result, side)]) if isinstance(x, Lattice) and result.primitives else text


def is_character(result: Recognition) -> bool:
    """Whether the primitives are pieces of strokes, whose names say nothing beside the ink."""
    return any(found.strokes and found.outline for found in result.primitives)


def _as_text(x: Any) -> str | None:
    with suppress(PatrecError):
        if kind_of(x) == "tree":
            return str(as_tree(x))
        if kind_of(x) == "graph":
            return graph_text(x)
    return x if isinstance(x, str) else None


def _text(text: str, result: Recognition) -> Html:
    place = result.place or ()
    start, end = map(int, place) if text is result.pattern and len(place) == 2 else (0, 0)
    shown = shortened(text, _LONGEST_TEXT)
    return tag("p", tag("code", shown[:start], tag("mark", shown[start:end]) if end else None, shown[end:]))


def _bars(result: Recognition, side: int) -> Html:
    """Scores have no picture, so each symbol is a bar over its span, as high as it is probable."""
    height = (np.ptp([found.place for found in result.primitives]) or 1) / 12
    bars = [
        replace(found, place=(found.place[0], -height * min(found.probability, 1), found.place[-1], 0))
        for found in result.primitives
    ]
    return _marked(Canvas(_corners(bars), side * 2 // 3), [], result, bars)


def _image(x: Any, result: Recognition, primitives: Sequence[Found], side: int) -> Html | None:
    from patrec.images import load_image

    try:
        image = load_image(x)
    except FAULTS:
        return None
    window = np.array([0, 0, *image.size])
    if primitives:
        # Writing may be a small part of a large photo.
        corners = _corners(primitives)
        margin = np.ptp(corners, axis=0).max() * 0.2
        window = np.clip([corners.min(axis=0) - margin, corners.max(axis=0) + margin], 0, image.size).ravel()
    left, top, right, bottom = window.astype(int).tolist()
    box = left, top, max(right, left + 1), max(bottom, top + 1)
    view, encoded = image.crop(box), io.BytesIO()
    view.thumbnail((side, side))
    view.save(encoded, "JPEG", quality=88)
    source = "data:image/jpeg;base64," + base64.b64encode(encoded.getvalue()).decode()
    canvas = Canvas(np.reshape(box, (2, 2)), side)
    return _marked(canvas, [tag("image", href=source, opacity=0.8, **canvas.frame(box))], result, primitives)


def _ink(
    strokes: Sequence[Array], result: Recognition, primitives: Sequence[Found], side: int
) -> Html | None:
    if not any(map(len, strokes)):
        return None
    canvas = Canvas(np.vstack([*strokes, _corners(primitives)]), side)
    colours = {
        stroke: colour
        for found, colour in _coloured(primitives)
        for stroke in found.strokes
        if not found.outline
    }
    paths = [
        canvas.line(stroke, colours.get(number, _UNUSED))
        for number, stroke in enumerate(strokes)
        if len(stroke)
    ]
    if not is_character(result):
        return _marked(canvas, paths, result, primitives)
    pieces = [
        tag("g", tag("title", found.symbol), canvas.line(found.outline, colour))
        for found, colour in _coloured([found for found in primitives if found.outline])
    ]
    return canvas.picture([*paths, *pieces], _LETTER)


def _marked(canvas: Canvas, under: list[Html], result: Recognition, primitives: Sequence[Found]) -> Html:
    """Boxes and labels over what lies `under`. Several figures get their numbers instead of labels."""
    figures = result.figures if len(result.figures) > 1 else ()
    letter, marks = min(_LETTER, max(2.2 * canvas.width / max(len(primitives), 1), 8)), []
    for found, colour in _coloured(primitives):
        left, top, right, _ = found.place
        x, y = canvas.pixels([(left + right) / 2, top]) - [0, 5]
        if found.outline:
            x, y = canvas.pixels(found.outline[len(found.outline) // 2])
            marks.append(canvas.line(found.outline, colour))
        elif not found.strokes:
            marks.append(canvas.box(found.place, colour))
        if len(primitives) <= _MOST_LABELS and not figures:
            marks.append(tag("text", found.symbol, x=x, y=y, fill=colour))
    for number, figure in enumerate(figures, 1):
        if figure.primitives:
            x, y = canvas.pixels(_corners(figure.primitives).mean(axis=0))
            marks.append(tag("text", number, x=x, y=y + _LETTER / 3, font_size=_LETTER))
    if result.place and len(result.place) == 4:
        marks.append(canvas.box(result.place, _BLAMED, stroke_dasharray="5 3"))
    labelled = tag(
        "g",
        *marks,
        font_size=letter,
        font_family="monospace",
        font_weight="bold",
        text_anchor="middle",
        paint_order="stroke",
        stroke="white",
        stroke_width=letter / 6,
    )
    return canvas.picture([*under, labelled], 1.5 * letter)


def _corners(primitives: Sequence[Found]) -> Array:
    return np.reshape([found.place for found in primitives], (-1, 2))


def _coloured(primitives: Sequence[Found]) -> Iterator[tuple[Found, str]]:
    for found, colour in zip(primitives, cycle(_COLOURS)):
        yield found, _OVERRULED if found.is_overruled else colour
