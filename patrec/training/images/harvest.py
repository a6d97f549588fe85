"""Cutting a marked line with the real segmenter, and labelling each segment by whose ink it holds."""

import numpy as np
from numpy.random import Generator
from PIL import Image

from patrec.images import Segments, find_line, segment
from patrec.images.pixels.morphology import dilate
from patrec.images.pixels.resampling import warp
from patrec.images.segmenters import Segmenter
from patrec.models import NOT_A_SYMBOL, SPECK
from patrec.training.images.composing import MarkedLine
from patrec_stat.arrays import Floats, Ints

# Overlaps with a true symbol: the least for the best cut to count as right, and the most for a wrong one.
_RIGHT = 0.7
_NEAR_MISS = 0.84
# Wrong segments far outnumber right ones, and the more of their sides are cut, the easier they are to tell.
_WRONG_KEPT = np.array([0.6, 0.24, 0.15])


def harvest(line: MarkedLine, segmenter: Segmenter, rng: Generator) -> tuple[Segments, Ints, list[str]]:
    """A line's segments, the indices of those to learn from, and their labels. May raise Unreadable."""
    segments = segment(find_line(line.image), segmenter)
    labels = label_segments(segments, line)
    luck = rng.random(len(segments)) < _WRONG_KEPT[segments.cuts.sum(axis=1)]
    kept = {index: label for index, label in labels.items() if label != NOT_A_SYMBOL or luck[index]}
    return segments, np.array(list(kept), dtype=int), list(kept.values())


def label_segments(segments: Segments, line: MarkedLine) -> dict[int, str]:
    """The label of each segment by its index. Those that are neither clearly right nor wrong are left out."""
    names = (SPECK, *line.labels)
    shares = _ink_by_owner(segments, line)
    owners = shares.argmax(axis=1)
    held = segments.members @ shares
    overlaps = held / (held.sum(axis=1, keepdims=True) + shares.sum(axis=0) - held)
    # A digit with its neighbour's decimal point overlaps the digit well, and is wrong all the same.
    whole = np.bincount(segments.parents)[segments.parents] == 1
    alone = np.bincount(owners)[owners] == 1
    labels = {}
    for index, (members, overlap) in enumerate(zip(segments.members, overlaps, strict=True)):
        owner = overlap.argmax()
        misplaced = members != (owners == owner)
        swallows = (members & (owners != owner) & alone).any()
        if not owners[members].any():
            labels[index] = SPECK if members.sum() == 1 and whole[members].all() else NOT_A_SYMBOL
        elif not misplaced.any() and overlap[owner] > _RIGHT:
            labels[index] = names[owner]
        elif misplaced.any() and (overlap[owner] < _NEAR_MISS or swallows or (misplaced & whole).any()):
            labels[index] = NOT_A_SYMBOL
    return labels


def _ink_by_owner(segments: Segments, line: MarkedLine) -> Floats:
    """How many pixels of each piece belong to each mark (pieces × marks + 1). Column 0 is nobody's."""
    grown = Image.fromarray(np.where(line.owners > 0, line.owners, dilate(line.owners, 2, 2)))
    height, width = segments.line.ink.shape
    owners = warp(grown, segments.line.to_image, (width, height), Image.Resampling.NEAREST)
    pieces, marks = segments.pieces, len(line.labels) + 1
    counts = np.bincount(pieces.regions * marks + pieces.values(owners), minlength=pieces.count * marks)
    return counts.reshape(-1, marks).astype(float)
