"""Erasing the lines of ruled and squared paper, by path opening (Talbot and Appleton, 2007).

A rule is a nearly level path of ink across most of the page. It may be tilted or bent. Strokes that cross
it are kept, because they are darker than the rule or thicker than it.
"""

import numpy as np

from patrec.images.pixels.morphology import closing, dilate, extended, opening
from patrec.images.pixels.quantiles import quantiles
from patrec_stat.arrays import Floats, Ints, Mask

# A path may climb one row in this many columns.
_STEP = 4
# The least lengths of a rule, in its own thickness.
_SLENDER, _STUBBY = 30, 8
# A rule's shade is measured over this many columns to each side.
_LOCAL = 48


def erase_ruling(darkness: Floats, faintest: float) -> Floats:
    """The darkness without the rules that are darker than `faintest`."""
    level = _erase_level_rules(darkness, faintest, _SLENDER)
    # Only on ruled paper is an upright line from edge to edge likelier to be a rule than a tightly cropped 1.
    if level is darkness:
        return darkness
    return _erase_level_rules(level.T, faintest, _STUBBY).T


def _erase_level_rules(darkness: Floats, faintest: float, slenderness: int) -> Floats:
    width = darkness.shape[1]
    shortest = min(0.95 * width, max(0.35 * width, 350))
    marked = darkness > faintest
    rules = _long_paths(marked, shortest) & marked
    if not rules.any():
        return darkness
    (usual,) = quantiles(dilate(darkness, 1, 0)[rules], 0.6)
    cores = rules & (darkness > usual / 2)
    # Tiny print is as good as continuous too, but few of its strokes are level.
    if opening(cores, 0, _STEP - 1).any(axis=0).sum() < 0.6 * rules.any(axis=0).sum():
        return darkness
    thickness = _usual_thickness(cores)
    # In a tight crop the bar of a 7 spans the image too, but it is short for its thickness and no paler.
    if shortest < thickness * (_STUBBY if usual < 0.6 * darkness.max() else slenderness):
        return darkness
    shade = np.maximum(opening(dilate(darkness * rules, _LOCAL // 6, 0), 0, _LOCAL), usual)
    crossing = opening(darkness, thickness // 2 + 1, 0)
    return np.where(dilate(rules, 1, 0) & (darkness < 1.25 * shade + faintest), crossing, darkness)


def _long_paths(marked: Mask, shortest: float) -> Mask:
    """The surroundings of all paths of marked pixels that are at least this wide."""
    width = marked.shape[1]
    tolerant = extended(closing(dilate(marked, 1, 0), 0, 1), 0, _STEP).T[_STEP:]
    cells = np.logical_and.reduce([tolerant[offset : offset + width : _STEP] for offset in range(_STEP)])
    occupied = np.flatnonzero(np.concatenate([[True], ~cells.any(axis=1), [True]]))
    if np.diff(occupied).max() * _STEP < shortest:
        return np.zeros_like(marked)
    lengths = _path_lengths(cells) + _path_lengths(cells[::-1])[::-1] - 1
    return np.repeat(lengths * _STEP >= shortest, _STEP, axis=0)[:width].T


def _path_lengths(cells: Mask) -> Ints:
    """The longest path that ends in each cell, and moves by at most one place from each row to the next."""
    lengths = np.zeros((len(cells) + 1, cells.shape[1] + 2), np.int32)
    for before, here, marked in zip(lengths, lengths[1:], cells, strict=False):
        here[1:-1] = (np.maximum(np.maximum(before[:-2], before[2:]), before[1:-1]) + 1) * marked
    return lengths[1:, 1:-1]


def _usual_thickness(rules: Mask) -> int:
    changes = np.flatnonzero(np.diff(rules.T, axis=1, prepend=False, append=False))
    return int(quantiles(changes[1::2] - changes[::2], 0.7)[0])
