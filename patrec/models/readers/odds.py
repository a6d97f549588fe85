"""What the size and shape of a segment say, for detectors that were never shown a wrong cut or a speck."""

from collections.abc import Sequence

import numpy as np

from patrec.images import Segments
from patrec_stat.arrays import Floats


def symbol_odds(segments: Segments, alphabet: Sequence[str]) -> Floats:
    """A guess from shape alone at whether each segment is a whole symbol of each class (segments × alphabet).

    Symbols are seldom cut from other ink, wider than they are high, or side by side in several blobs.
    Digits and capitals are as tall as the line.
    """
    width, height = segments.extents.T
    piece_widths = segments.members * segments.blobs.widths[segments.parents]
    spread = 1 - piece_widths.max(axis=1) / (segments.boxes[:, 2] - segments.boxes[:, 0])
    costs = 1.5 * segments.cuts.sum(axis=1) + 12 * np.maximum(width - 1.05, 0) + 14 * np.maximum(spread, 0)
    tall = [label.isdigit() or label.isupper() for label in alphabet]
    odds: Floats = np.exp(-costs[:, None] - np.outer(20 * np.maximum(0.7 - height, 0), tall))
    return odds


def speck_odds(segments: Segments, alphabet: Sequence[str]) -> Floats:
    """A guess from size alone at whether each segment is dirt. It seldom is if it could be punctuation."""
    size = segments.extents.max(axis=1)
    only_tall = all(label.isalnum() for label in alphabet)
    return np.where(segments.cuts.any(axis=1), 0, np.exp(-(10 if only_tall else 30) * size))
