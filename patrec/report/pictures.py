"""The input, with the primitives that were found drawn on it."""

import base64
import io
from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any

import numpy as np

from patrec.ink import as_ink
from patrec.patterns import kind_of
from patrec.recognition.result import Found, Recognition
from patrec.report.markup import Html, tag
from patrec_base import Array, PatrecError

# Neighbours get different colours, and what the grammar overruled gets one of its own.
_COLOURS = ("#2563eb", "#067647", "#7c3aed")
_OVERRULED, _BLAMED, _UNUSED = "#ea580c", "#b42318", "#98a2b3"
_LONGEST_TEXT = 2000
_MOST_LABELS = 80


def picture(result: Recognition, side: int = 1000) -> Html | None:
    """`side` is the most pixels that the picture is across."""
    x, kind = result.pattern, kind_of(result.pattern)
    primitives = [found for figure in result.figures or [result] for found in figure.primitives]
    if x is None:
        return None
    if kind == "image":
        return _image(x, result, primitives, side)
    if kind == "ink":
        return _ink(as_ink(x).strokes, result, primitives, side)
    if boxes := [found.place for found in primitives if len(found.place) == 4]:
        corners = np.reshape(boxes, (-1, 2))
        return _drawn([], corners.min(axis=0), corners.max(axis=0), result, primitives, side)
    return _text(x if isinstance(x, str) else str(x) if kind == "tree" else result.detected, result)


def _text(text: str, result: Recognition) -> Html:
    start, end = map(int, result.place) if text is result.pattern and len(result.place or ()) == 2 else (0, 0)
    shown = text[:_LONGEST_TEXT] + "…" * (len(text) > _LONGEST_TEXT)
    return tag("p", tag("code", shown[:start], tag("mark", shown[start:end]) if end else None, shown[end:]))


def _image(x: Any, result: Recognition, primitives: Sequence[Found], side: int) -> Html | None:
    from patrec.images import load_image

    try:
        image = load_image(x)
    except (PatrecError, OSError):
        return None
    window = np.array([0, 0, *image.size])
    if boxes := [found.place for found in primitives if len(found.place) == 4]:
        # Writing may be a small part of a large photo.
        corners = np.reshape(boxes, (-1, 2))
        margin = np.ptp(corners, axis=0).max() * 0.2
        window = np.clip([corners.min(axis=0) - margin, corners.max(axis=0) + margin], 0, image.size).ravel()
    left, top, right, bottom = window.astype(int).tolist()
    view, encoded = image.crop((left, top, max(right, left + 1), max(bottom, top + 1))), io.BytesIO()
    view.thumbnail((side, side))
    view.save(encoded, "JPEG", quality=88)
    source = "data:image/jpeg;base64," + base64.b64encode(encoded.getvalue()).decode()
    photo = tag("image", href=source, x=left, y=top, width=right - left, height=bottom - top, opacity=0.8)
    return _drawn([photo], window[:2], window[2:], result, primitives, side)


def _ink(
    strokes: Sequence[Array], result: Recognition, primitives: Sequence[Found], side: int
) -> Html | None:
    if not any(map(len, strokes)):
        return None
    colours = {stroke: colour for found, colour in _coloured(primitives) for stroke in found.strokes}
    paths = [
        _line(stroke, colours.get(number, _UNUSED)) for number, stroke in enumerate(strokes) if len(stroke)
    ]
    points = np.vstack(strokes)
    return _drawn(paths, points.min(axis=0), points.max(axis=0), result, primitives, side)


def _drawn(
    under: list[Html], low: Array, high: Array, result: Recognition, primitives: Sequence[Found], side: int
) -> Html:
    """Boxes and labels over what lies `under`, all in the input's own coordinates."""
    width, height = (high - low).tolist()
    pixel = max(width / side, height / (side * 0.28), 1e-9)
    letter, marks = min(17 * pixel, 2.2 * width / max(len(primitives), 1)) or pixel, []
    for found, colour in _coloured(primitives):
        if len(found.place) != 4:
            continue
        left, top, right, _ = found.place
        x, y = ((left + right) / 2, top - 5 * pixel)
        if found.outline:
            x, y = found.outline[len(found.outline) // 2]
            marks.append(_line(np.array(found.outline), colour))
        elif not found.strokes:
            marks.append(_box(found.place, colour))
        if len(primitives) <= _MOST_LABELS:
            marks.append(tag("text", found.symbol, x=float(x), y=float(y), fill=colour))
    if result.place and len(result.place) == 4:
        marks.append(_box(result.place, _BLAMED, stroke_dasharray="5 3"))
    frame = [*(low - 1.5 * letter).tolist(), width + 3 * letter, height + 2.5 * letter]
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
    view = " ".join(f"{number:.8g}" for number in frame)
    return tag(
        "svg", *under, labelled, viewBox=view, class_="picture", style=f"max-width:{frame[2] / pixel:.0f}px"
    )


def _coloured(primitives: Sequence[Found]) -> Iterator[tuple[Found, str]]:
    for found, colour in zip(primitives, cycle(_COLOURS)):
        yield found, _OVERRULED if found.is_overruled else colour


def _line(points: Array, colour: str) -> Html:
    # A point given twice makes a dot visible.
    listed = " ".join(f"{x:.7g},{y:.7g}" for x, y in [points[0], *points])
    return _outlined("polyline", colour, 2.5, points=listed, stroke_linecap="round", stroke_linejoin="round")


def _box(place: Sequence[float], colour: str, **attributes: object) -> Html:
    left, top, right, bottom = place
    return _outlined(
        "rect", colour, 1.5, x=left, y=top, width=right - left, height=bottom - top, **attributes
    )


def _outlined(name: str, colour: str, pen: float, **attributes: object) -> Html:
    return tag(
        name, fill="none", stroke=colour, stroke_width=pen, vector_effect="non-scaling-stroke", **attributes
    )
