"""A line as an engine read it, and its lattice. Engines misread marks, invent them, and drop symbols."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from patrec.ocr.confusions import alphabet_for, spread
from patrec.ocr.markup import UNKNOWN
from patrec.patterns import Unreadable
from patrec_base import Array, limits, past_limit
from patrec_syntax import Lattice
from patrec_syntax.inputs.frames import Frames

Box = tuple[int, int, int, int]

# Each is a probability, against 1 for the engine's first choice.
UNLISTED = 1e-4
INVENTED = 3e-3
SPECK = 0.05
"""That a mark which reads as punctuation is dirt, or a piece of its neighbour."""
DROPPED = 1e-5
UNLISTED_IN_FRAME = 1e-4

_ENTRIES_A_CHOICE = 32
"""Each symbol that a mark may be takes about as much memory as so many entries of a chart."""


@dataclass(frozen=True)
class Mark:
    choices: Mapping[str, float]
    """Each symbol's probability, up to a factor. "" is the blank, in a frame."""
    box: Box
    is_frame: bool = False
    """Whether this is one time step of a CTC network, rather than one character."""

    @property
    def seen(self) -> str:
        return max(self.choices, key=self.choices.__getitem__)


@dataclass(frozen=True)
class Fork:
    """Several readings of one stretch, each with its log probability."""

    branches: Sequence[tuple[float, Sequence["Mark | Fork"]]]


Line = Sequence[Mark | Fork]


def space(before: Box, after: Box, is_frame: bool) -> Mark:
    """The gap between two words or lines. Engines often see one where none was meant."""
    left, right = sorted((before[2], after[0]))
    return Mark(
        {" ": 1.0, "": 0.3}, (left, min(before[1], after[1]), right, max(before[3], after[3])), is_frame
    )


def parts(box: Box, count: int) -> list[Box]:
    """A box cut into equal parts, for want of better."""
    left, top, right, bottom = box
    edges = [left + (right - left) * index // max(count, 1) for index in range(count + 1)]
    return [(edges[index], top, edges[index + 1], bottom) for index in range(count)]


def marks_of(line: Line) -> Iterator[Mark]:
    for item in line:
        if isinstance(item, Mark):
            yield item
        else:
            yield from (mark for _, branch in item.branches for mark in marks_of(branch))


def spaced(pieces: Sequence[Line]) -> Line:
    """Words or lines, one after another. The frames of a word may begin with a space of their own."""
    items: list[Mark | Fork] = []
    last: Mark | None = None
    for piece in pieces:
        if marks := list(marks_of(piece)):
            first = next((mark for mark in marks if mark.seen), marks[0])
            if last and not (first.is_frame and first.seen == " "):
                items.append(space(last.box, marks[0].box, last.is_frame))
            items += piece
            last = marks[-1]
    return items


def lattice_of(line: Line) -> Lattice:
    marks = list(marks_of(line))
    alphabet = alphabet_for(symbol for mark in marks for symbol in mark.choices)
    if len(marks) * len(alphabet) * _ENTRIES_A_CHOICE > limits.chart:
        raise Unreadable(past_limit(f"{len(marks):,} marks are too many to be read as one string", "chart"))
    if marks and all(mark.is_frame for mark in marks):
        rows = spread([mark.choices for mark in marks], alphabet) + UNLISTED_IN_FRAME
        # The odds were learned on codes, where a sign such as & was always a mistake.
        for row, mark in zip(rows, marks, strict=True):
            if mark.seen.strip() and not mark.seen.isalnum():
                _keep_best(row, alphabet.index(mark.seen))
        return Frames(_shares(rows), alphabet, -1, np.array([mark.box for mark in marks]))
    segments = _Segments(alphabet)
    _, top, right, bottom = marks[-1].box if marks else (0, 0, 0, 0)
    segments.doubt(segments.add(line, 0), (right, top, right, bottom))
    with np.errstate(divide="ignore"):
        logs = np.log(segments.rows)
    return Lattice.from_spans(segments.spans, logs, [*alphabet[:-1], None], segments.boxes)


class _Segments:
    """The rows of a lattice. Each method takes the node that it starts from, and gives where it ends."""

    def __init__(self, alphabet: tuple[str, ...]) -> None:
        self.spans: list[tuple[int, int]] = []
        self.rows: list[Array] = []
        self.boxes: list[Box] = []
        self._alphabet, self._nodes = alphabet, 0
        self._nothing = np.append(np.zeros(len(alphabet) - 1), 1.0)

    def add(self, line: Line, node: int) -> int:
        for item in line:
            if isinstance(item, Fork):
                ends = [(self.add(branch, node), log) for log, branch in item.branches]
                node = self._nodes = self._nodes + 1
                for end, log in ends:
                    self._row(end, np.exp(log) * self._nothing, (0, 0, 0, 0), node)
            else:
                node = self._row(self.doubt(node, item.box), self._readings(item), item.box)
        return node

    def doubt(self, node: int, box: Box) -> int:
        """Room for a symbol that the engine dropped, at the left edge of a box."""
        return self._row(node, _shares(self._nothing + DROPPED), (box[0], box[1], box[0], box[3]))

    def _readings(self, mark: Mark) -> Array:
        likeliest = mark.seen
        row = spread([mark.choices], self._alphabet)[0] / mark.choices[likeliest] + UNLISTED
        row[-1] += INVENTED if likeliest.isalnum() or likeliest == UNKNOWN else SPECK
        _keep_best(row, self._alphabet.index(likeliest))
        return _shares(row)

    def _row(self, start: int, row: Array, box: Box, end: int | None = None) -> int:
        self._nodes = end or self._nodes + 1
        self.spans.append((start, self._nodes))
        self.rows.append(row)
        self.boxes.append(box)
        return self._nodes


def _keep_best(row: Array, written: int) -> None:
    """What the engine wrote stays the best reading where no grammar has a say."""
    row[written] = 1.01 * row.max()


def _shares(rows: Array) -> Array:
    shares: Array = rows / rows.sum(axis=-1, keepdims=True)
    return shares
