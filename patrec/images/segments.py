"""Over-segmentation: every run of neighbouring pieces that could be one symbol, as arcs of a graph.

A node is a set of pieces that have been read, so every path from the first node to the last uses each piece
once. Pieces are put in two orders, because no one order suits both a dot under the arm of a 7 and a digit
that touches one bar of an equals sign.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from operator import or_

import numpy as np

from patrec.images.line import HEIGHT, Line
from patrec.images.page.ink import INKED
from patrec.images.pixels.blobs import Blobs, find_blobs
from patrec.images.pixels.morphology import dilate
from patrec.images.segmenters import DEFAULT, Cut, Segmenter, cut_of
from patrec.patterns import Unreadable
from patrec_base import InputError, limits, past_limit
from patrec_stat.arrays import Floats, Ints, Mask

_PIECES_A_MARK = 1.5
_MOST_IN_SYMBOL = 7
_WIDEST = 1.9 * HEIGHT
_WIDEST_GAP = 0.22 * HEIGHT


@dataclass(frozen=True, eq=False)
class Segments:
    """The candidate symbols of a line.

    `parents` has the blob that each of the `pieces` was cut from. Segment i is made of the pieces marked in
    `members[i]`, and leads from node `spans[i, 0]` to the later node `spans[i, 1]`.
    """

    line: Line
    blobs: Blobs
    pieces: Blobs
    parents: Ints
    members: Mask
    spans: Ints

    def __len__(self) -> int:
        return len(self.spans)

    @cached_property
    def boxes(self) -> Ints:
        """Left, top, right and bottom of each segment, in the line's pixels."""
        segments, pieces = np.nonzero(self.members)
        boxes, firsts = self.pieces.boxes[pieces], np.flatnonzero(np.diff(segments, prepend=-1))
        return np.hstack(
            [np.minimum.reduceat(boxes[:, :2], firsts), np.maximum.reduceat(boxes[:, 2:], firsts)]
        )

    @property
    def extents(self) -> Floats:
        """The width and height of each segment, in heights of a usual symbol."""
        return (self.boxes[:, 2:] - self.boxes[:, :2]) / HEIGHT

    @cached_property
    def cuts(self) -> Mask:
        """Whether each segment was cut from other ink on its left, and on its right."""
        here, after, joined = self.members[:, :-1], self.members[:, 1:], np.diff(self.parents) == 0
        return np.stack([(joined & after & ~here).any(axis=1), (joined & here & ~after).any(axis=1)], axis=1)

    @cached_property
    def marks(self) -> Mask:
        """The blobs that each segment has ink from (segments × blobs)."""
        firsts = self.parents.searchsorted(np.arange(self.blobs.count))
        return np.logical_or.reduceat(self.members, firsts, axis=1)

    @cached_property
    def _soft_labels(self) -> Ints:
        labels = self.pieces.labels
        return np.where(labels > 0, labels, dilate(labels, 1, 1))

    def ink(self, index: int) -> Floats:
        """One segment's own ink, in its box widened by a pixel on each side."""
        left, top, right, bottom = self.boxes[index].tolist()
        window = np.s_[top - 1 : bottom + 1, left - 1 : right + 1]
        own = np.concatenate([[False], self.members[index]]).take(self._soft_labels[window])
        return np.asarray(self.line.ink[window] * own)


def segment(line: Line, segmenter: Segmenter = DEFAULT) -> Segments:
    """All plausible ways to cut a line into symbols. Raises Unreadable if they are far too many."""
    blobs = _marks(line)
    return _join(line, blobs, *_pieces(blobs, cut_of(segmenter), np.ones(blobs.count, bool)))


def whole_marks(line: Line) -> Segments:
    """The segments that need no cut."""
    blobs = _marks(line)
    return _join(line, blobs, blobs, np.arange(blobs.count))


def cut_marks(whole: Segments, chosen: Mask, segmenter: Segmenter) -> Segments:
    """The segments once the chosen of the `whole_marks` are cut. If none can be, they are the same object."""
    if chosen.any():
        pieces, parents = _pieces(whole.blobs, cut_of(segmenter), chosen)
        if pieces.count > whole.blobs.count:
            return _join(whole.line, whole.blobs, pieces, parents)
    return whole


def _marks(line: Line) -> Blobs:
    """None reaches the edge of the line, so that every box can be widened."""
    inked = np.zeros(line.ink.shape, bool)
    inked[1:-1, 1:-1] = line.ink[1:-1, 1:-1] > INKED
    return find_blobs(inked)


def _join(line: Line, blobs: Blobs, pieces: Blobs, parents: Ints) -> Segments:
    if pieces.count > _PIECES_A_MARK * limits.marks:
        raise Unreadable(past_limit(f"the line falls into {pieces.count:,} pieces", "marks"))
    orders = [x.argsort(kind="stable").tolist() for x in (blobs.centres[parents, 0], pieces.centres[:, 0])]
    runs: dict[tuple[int, int], list[int]] = {}
    for order in orders:
        read = [0, *accumulate((1 << piece for piece in order), or_)]
        for start, end in _runs(pieces.boxes[order], parents[order].tolist()):
            runs[read[start], read[end]] = order[start:end]
    # A set of bits is a larger number than any of its subsets, so sorting puts the nodes in order.
    nodes = {read: node for node, read in enumerate(sorted({read for span in runs for read in span}))}
    members = np.zeros((len(runs), pieces.count), bool)
    for row, span in zip(members, sorted(runs), strict=True):
        row[runs[span]] = True
    spans = np.array([(nodes[start], nodes[end]) for start, end in sorted(runs)])
    return Segments(line, blobs, pieces, parents, members, spans)


def _pieces(blobs: Blobs, cut: Cut, chosen: Mask) -> tuple[Blobs, Ints]:
    """The pieces of all blobs, each blob's from left to right, and the blob that each piece is from."""
    labels = np.zeros_like(blobs.labels)
    parents: list[int] = []
    for blob, (left, top, right, bottom) in enumerate(blobs.boxes.tolist()):
        mark = blobs.labels[top:bottom, left:right] == blob + 1
        ranks = _ranks(cut, mark, float(blobs.thicknesses[blob])) if chosen[blob] else np.zeros(1, int)
        labels[top:bottom, left:right][mark] = ranks + len(parents) + 1
        parents += [blob] * (ranks.max() + 1)
    return Blobs.labelled(labels, len(parents)), np.array(parents)


def _ranks(cut: Cut, mark: Mask, pen: float) -> Ints:
    """The piece that each pixel of a mark falls in, counted from 0."""
    numbers = np.asarray(cut(mark.copy(), pen))
    if numbers.dtype.kind not in "biu" or numbers.shape not in (mark.shape, mark.shape[1:], ()):
        raise InputError(
            "a segmenter must give an integer for each pixel or each column of a mark, "
            f"not {numbers.dtype} of shape {numbers.shape} for a mark of shape {mark.shape}"
        )
    return np.unique(np.broadcast_to(numbers, mark.shape)[mark], return_inverse=True)[1]


def _runs(boxes: Ints, parents: list[int]) -> Iterator[tuple[int, int]]:
    """The slices of a row of pieces that are narrow and close enough to be one symbol."""
    lefts, _, rights, _ = boxes.T.tolist()
    for start, (left, right) in enumerate(zip(lefts, rights, strict=True)):
        yield start, start + 1
        for last in range(start + 1, min(start + _MOST_IN_SYMBOL, len(boxes))):
            gap = lefts[last] - right
            left, right = min(left, lefts[last]), max(right, rights[last])
            allowance = 1.4 if parents[last] == parents[start] else 1
            if gap > _WIDEST_GAP or right - left > _WIDEST * allowance:
                break
            yield start, last + 1
