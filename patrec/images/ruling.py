"""Erasing the lines of ruled and squared paper, by path opening (Talbot and Appleton, 2007).

A rule is a nearly level path of ink across most of the page. It may be tilted or bent. Strokes that cross
it are kept, because they are darker than the rule or thicker than it.
"""

import numpy as np

from patrec.images.morphology import closing, dilate, opening
from patrec_stat.arrays import Floats, Ints, Mask

# A path may climb one row in this many columns.
_STEP = 4
_LEAST_SLENDERNESS = 30


def erase_ruling(darkness: Floats, faintest: float) -> Floats:
    """The darkness without the rules that are darker than `faintest`."""
    level = _erase_level_rules(darkness, faintest, _LEAST_SLENDERNESS)
    # Only on ruled paper is an upright line from edge to edge likelier to be a rule than a tightly cropped 1.
    if level is darkness:
        return darkness
    return _erase_level_rules(level.T, faintest, slenderness=8).T


def _erase_level_rules(darkness: Floats, faintest: float, slenderness: int) -> Floats:
    width = darkness.shape[1]
    shortest = min(0.95 * width, max(0.5 * width, 400))
    marked = darkness > faintest
    rules = _long_paths(marked, shortest) & marked
    if not rules.any():
        return darkness
    thickness = _usual_thickness(rules)
    if shortest < slenderness * thickness:
        return darkness
    band = dilate(rules, 1, 0)
    shade = 1.3 * float(np.quantile(dilate(darkness, 1, 0)[rules], 0.6))
    crossing = opening(darkness, thickness // 2 + 1, 0)
    return np.where(band, np.where(darkness > shade + faintest, darkness, crossing), darkness)


def _long_paths(marked: Mask, shortest: float) -> Mask:
    """The surroundings of all paths of marked pixels that are at least this wide."""
    width = marked.shape[1]
    tolerant = np.pad(closing(dilate(marked, 1, 0), 0, 1), ((0, 0), (0, -width % _STEP)), mode="edge")
    cells = np.logical_and.reduce([tolerant.T[offset::_STEP] for offset in range(_STEP)])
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
    return int(np.quantile(changes[1::2] - changes[::2], 0.7))
