"""The weighted edit distance from one pattern to many prototypes (Wagner and Fischer).

The costs come as a matrix, so a prototype's symbols may stand for anything that has a distance. Prototypes of
like length are aligned side by side, so that no step of the innermost loop waits for the one before it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from patrec_base import Array, Kernel, limits, past_limit
from patrec_syntax.regular.corpus import Corpus

_LANES = 16


class _Blocks(NamedTuple):
    """Block `b` has `_LANES` prototypes or fewer. Their symbols are interleaved, from `first[b]` on."""

    symbols: Array
    first: Array
    order: Array
    """The prototypes, shortest first."""
    lengths: Array


@dataclass(frozen=True, eq=False)
class Prototypes:
    """Strings laid out for alignment.

    >>> prototypes = Prototypes.of(Corpus.of(["ab", "bbab"]))
    >>> prototypes.distances(np.array([[1.0, 0], [0, 1]]), np.ones(2), np.ones(2)).tolist()  # From "ba".
    [2.0, 2.0]
    """

    corpus: Corpus
    _blocks: _Blocks

    @classmethod
    def of(cls, corpus: Corpus) -> "Prototypes":
        lengths = corpus.lengths
        order = lengths.argsort(kind="stable")
        padded, blocks = np.append(corpus.symbols, 0), [np.zeros(0, np.uint32)]
        for start in range(0, len(order), _LANES):
            lanes = order[start : start + _LANES]
            places = corpus.bounds[lanes] + np.arange(lengths[lanes].max())[:, None]
            blocks.append(padded.take(places, mode="clip").astype(np.uint32).ravel())
        first = np.cumsum([len(block) for block in blocks])
        return cls(corpus, _Blocks(np.concatenate(blocks), first, order, lengths))

    def distances(self, substitute: Array, delete: Array, insert: Array) -> Array:
        """The least cost of turning a pattern into each prototype.

        Args:
            substitute: shape (the pattern's length, the alphabet's size), with the cost of a match too.
            delete: for each position of the pattern. It must be finite, as `insert` must.
            insert: for each symbol of the alphabet.
        """
        if len(delete) * len(self.corpus.symbols) > limits.work:
            raise past_limit(
                f"a string of {len(delete):,} symbols is too long to align with these prototypes", "work"
            )
        # Start from deleting and inserting everything. Each pair that is aligned instead is then a saving.
        savings = np.ascontiguousarray(delete[:, None] + insert - substitute, np.float64)
        saved, blocks = np.zeros(len(self.corpus)), self._blocks
        rows = np.empty((2, (int(blocks.lengths.max(initial=0)) + 1) * _LANES))
        _align(savings.ravel(), len(insert), blocks, *rows, saved, work=len(delete) * len(blocks.symbols))
        inserted = np.concatenate([[0.0], insert[self.corpus.symbols].cumsum()])[self.corpus.bounds]
        distances: Array = np.maximum(delete.sum() + np.diff(inserted) - saved, 0.0)
        return distances


@Kernel
def _align(savings: Array, size: int, blocks: _Blocks, before: Array, now: Array, saved: Array) -> None:
    for block in range(len(blocks.first) - 1):
        symbols = blocks.symbols[blocks.first[block] : blocks.first[block + 1]]
        lanes = blocks.order[block * _LANES : (block + 1) * _LANES]
        for cell in range(len(symbols) + len(lanes)):
            before[cell] = now[cell] = 0.0
        for start in range(0, len(savings), max(size, 1)):
            row, above, here = savings[start:], before[len(lanes) :], now[len(lanes) :]
            for cell in range(len(symbols)):
                here[cell] = max(before[cell] + row[symbols[cell]], above[cell], now[cell])
            before, now = now, before
        for lane in range(len(lanes)):
            saved[lanes[lane]] = before[blocks.lengths[lanes[lane]] * len(lanes) + lane]
