"""Which segments become arcs, and what their shape says when the detector knows only symbols."""

from collections.abc import Sequence

import numpy as np

from patrec.images import Segments
from patrec_stat.arrays import Floats, Ints, Mask

# In nats: a segment is dropped if the best path through it is this far behind the best of all.
_BEAM = 18.0


def lean_arcs(spans: Ints, logps: Floats) -> tuple[Mask, Ints]:
    """Forward-backward pruning: which segments to keep, and their spans with the nodes numbered anew.

    `spans` must be sorted by start.
    """
    best, last = logps.max(axis=1), int(spans.max())
    forward = _best_scores(spans, best)
    backward = _best_scores(last - spans[::-1, ::-1], best[::-1])[::-1]
    kept = forward[spans[:, 0]] + best + backward[spans[:, 1]] >= forward[last] - _BEAM
    return kept, np.unique(spans[kept], return_inverse=True)[1].reshape(-1, 2)


def _best_scores(spans: Ints, scores: Floats) -> Floats:
    """The Viterbi score of each node. Every arc must come after all that lead to its start."""
    best = [0.0] + [-np.inf] * int(spans.max())
    for (start, end), score in zip(spans.tolist(), scores.tolist(), strict=True):
        best[end] = max(best[end], best[start] + score)
    return np.array(best)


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
    return np.exp(-costs[:, None] - np.outer(20 * np.maximum(0.7 - height, 0), tall))


def speck_odds(segments: Segments, alphabet: Sequence[str]) -> Floats:
    """A guess from size alone at whether each segment is dirt. It seldom is if it could be punctuation."""
    size = segments.extents.max(axis=1)
    only_tall = all(label.isalnum() for label in alphabet)
    return np.where(segments.cuts.any(axis=1), 0, np.exp(-(10 if only_tall else 30) * size))
