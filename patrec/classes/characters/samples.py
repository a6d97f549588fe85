"""The examples in the training data: its rows, and the components in them that are classes themselves."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from patrec.classes.characters.traces import Strokes
from patrec.classes.characters.writing import Nesting, nestings_in
from patrec.classes.matcher import Course
from patrec.classes.prototypes.courses import blaming
from patrec.ink import as_ink
from patrec_base import Array

_ENOUGH = 4
"""Components make up a class's examples to so many."""
_MOST_SQUEEZED = 0.7
"""In the log of its proportions, how far a component may be from its class's own example."""
_FARTHEST = 0.25
"""And how far the end of any stroke may be from its place there, in a figure about 1 across."""


class Sample(NamedTuple):
    strokes: Strokes
    label: str
    writer: str
    nestings: Sequence[Nesting]
    """For each stroke."""


def samples_in(course: Course) -> list[Sample]:
    """The rows come first, in their own order."""
    rows = list(_rows(course))
    own: dict[str, list[Sample]] = defaultdict(list)
    parts: dict[str, list[Sample]] = defaultdict(list)
    for row in rows:
        own[row.label].append(row)
    wanting = {label for label, examples in own.items() if len(examples) < _ENOUGH}
    for row in rows:
        for part in _parts(row, wanting):
            parts[part.label].append(part)
    for label, found in parts.items():
        rows += _likest(found, own[label][0].strokes)[: _ENOUGH - len(own[label])]
    return rows


def _rows(course: Course) -> Iterator[Sample]:
    for index, (label, extras) in enumerate(zip(course.labels, course.extras, strict=True)):
        with blaming(course, index):
            ink = as_ink(course.patterns[index])
            strokes, nestings = Strokes.of(ink), nestings_in(extras.get("tree") or [], len(ink))
        yield Sample(strokes, label, str(extras.get("writer")), [nestings[one] for one in strokes.numbers])


def _parts(row: Sample, labels: set[str]) -> Iterator[Sample]:
    """Its components of these names. One stroke alone says nothing of a character, nor do all of them."""
    members: dict[tuple[int, int, str], list[int]] = defaultdict(list)
    for stroke, nesting in enumerate(row.nestings):
        for depth, (number, name) in enumerate(nesting, 1):
            if name in labels:
                members[depth, number, name].append(stroke)
    lines = row.strokes.split() if members else []
    for (depth, _, name), strokes in members.items():
        if 1 < len(strokes) < len(lines):
            nestings = [row.nestings[stroke][depth:] for stroke in strokes]
            yield Sample(Strokes.joined([lines[stroke] for stroke in strokes]), name, row.writer, nestings)


def _likest(parts: Sequence[Sample], model: Strokes) -> list[Sample]:
    """Those that are written as the model is, stretched to its box, with the least squeezed first."""
    corner, size = _box(model.points)
    found = []
    for part in parts:
        own_corner, own_size = _box(part.strokes.points)
        if len(part.strokes.ends) != len(model.ends) or min(*size, *own_size) <= 0:
            continue
        (across, down), points = size / own_size, part.strokes.points - own_corner
        strokes = part.strokes._replace(points=corner + across * points.real + 1j * down * points.imag)
        squeeze = abs(np.log(across / down))
        if squeeze < _MOST_SQUEEZED and np.abs(_tips(strokes) - _tips(model)).max() < _FARTHEST * size.max():
            found.append((squeeze, part._replace(strokes=strokes)))
    return [part for _, part in sorted(found, key=lambda pair: pair[0])]


def _box(points: Array) -> tuple[complex, Array]:
    corner = complex(points.real.min(), points.imag.min())
    return corner, np.array([points.real.max() - corner.real, points.imag.max() - corner.imag])


def _tips(strokes: Strokes) -> Array:
    tips: Array = strokes.points[np.concatenate([[0], strokes.ends[:-1], strokes.ends - 1])]
    return tips
