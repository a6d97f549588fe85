"""The W3C's Ink Markup Language, as far as it says where the pen went."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from patrec.ink.strokes import Ink, as_ink
from patrec_base import Array, InputError
from patrec_base.markup import descendants, name_of, read_xml

_XML_ID = "http://www.w3.org/XML/1998/namespace}id"
_VALUE = re.compile(
    r"""\s*+([!'"]?)\s*+([-+]?\s*+(?:#[\dA-Fa-f]+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|[TF*?])"""
)
_ORDERS = {"!": 0, "'": 1, '"': 2}
_FORMAT_REFERENCES = ("traceFormatRef", "inkSourceRef", "contextRef")


@dataclass(frozen=True)
class _Format:
    """Which of a point's values are x and y, and which way each grows."""

    columns: tuple[int, ...] = (0, 1)
    signs: tuple[int, ...] = (1, 1)


def read_inkml(path: Path) -> Ink:
    """The strokes in a file, in its order. Raises InputError if it is not InkML."""
    if not path.stat().st_size:
        raise InputError(f"{path} is empty")
    root = read_xml(path)
    if name_of(root) != "ink":
        raise InputError(f"{path} is not InkML: its root is <{name_of(root)}> and not <ink>")
    strokes: list[Array] = []
    numbers: dict[str | None, int] = {}
    try:
        for trace, format in _traces(root):
            points, number = _points(trace.text or "", format), len(strokes)
            if trace.get("continuation") in ("middle", "end") and strokes:
                number = numbers.get(_target(trace, "priorRef"), number - 1)
                strokes[number] = np.vstack([strokes[number], points])
            else:
                strokes.append(points)
            numbers[_id(trace)] = number
        return as_ink(strokes)
    except (OverflowError, ValueError) as error:
        raise InputError(f"{path} has a damaged trace: {error}") from None


def _traces(root: Element) -> Iterator[tuple[Element, _Format]]:
    """Each trace with the pen down. A definition counts where a view first shows it."""
    named = {_id(element): element for element in root.iter()} | {None: Element("none")}
    current, seen = _Format(), set[Element]()
    # Without a reference, a format that stands alone among the definitions is the one that is meant.
    if len(formats := descendants(root, "traceformat")) == 1:
        current = _format(formats[0], named, current)
    defined = {inner for outer in descendants(root, "definitions") for inner in outer.iter()}
    stack: list[tuple[Element, _Format | None]] = [(child, None) for child in reversed(root)]
    while stack:
        element, inherited = stack.pop()
        if element in seen:
            continue
        seen.add(element)
        name, context = name_of(element), named.get(_target(element, "contextRef"), named[None])
        own = _format(context, named, inherited or current)
        if name in ("context", "traceformat"):
            current = _format(element, named, current)
        elif name == "trace" and element.get("type") != "penUp":
            yield element, own
        elif name in ("tracegroup", "traceview"):
            shown = [found for found in [named.get(_target(element, "traceDataRef"))] if found in defined]
            stack += [(child, own) for child in reversed([*shown, *element]) if child is not None]


def _format(element: Element, named: dict[str | None, Element], otherwise: _Format) -> _Format:
    """The format that a context holds or refers to."""
    for _ in named:  # References may go round in a circle.
        if formats := descendants(element, "traceformat"):
            channels = descendants(formats[0], "channel")
            names = [channel.get("name", "").upper() for channel in channels]
            if not {"X", "Y"} <= set(names):
                raise ValueError("its format has no channels X and Y")
            columns = names.index("X"), names.index("Y")
            return _Format(
                columns, tuple(-1 if channels[at].get("orientation") == "-ve" else 1 for at in columns)
            )
        targets = [
            target for key in _FORMAT_REFERENCES if (target := _target(element, key)) and target in named
        ]
        if not targets:
            break
        element = named[targets[0]]
    return otherwise


def _points(text: str, format: _Format) -> Array:
    rows = [_values(point, max(format.columns) + 1) for point in text.split(",") if point.strip()]
    coordinates = [_channel([row[column] for row in rows]) for column in format.columns]
    points: Array = np.array(coordinates, float).T * format.signs
    return points


def _values(point: str, count: int) -> list[tuple[str, str]]:
    values, at = [], 0
    for _ in range(count):
        if not (match := _VALUE.match(point, at)):
            raise ValueError(f"{point.strip()!r:.40} is not a point")
        values.append((match[1], match[2]))
        at = match.end()
    return values


def _channel(values: list[tuple[str, str]]) -> list[float]:
    """A value is a place, or after `'` a velocity, or after `"` an acceleration, until the next such mark."""
    places, order, state = [], 0, [0.0, 0.0, 0.0]
    for mark, word in values:
        order = _ORDERS.get(mark, order)
        given = state[order] if word == "*" else _number("".join(word.split()))
        place = sum(state[:order]) + given
        state = [place, place - state[0], place - state[0] - state[1]]
        places.append(place)
    return places


def _number(word: str) -> float:
    return int(word.replace("#", ""), 16) if "#" in word else float(word)


def _id(element: Element) -> str | None:
    return element.get(_XML_ID, element.get("id"))


def _target(element: Element, key: str) -> str | None:
    return element.get(key, "").removeprefix("#") or None
