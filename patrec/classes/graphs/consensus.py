"""What a class agrees on. Each prototype is matched to its nearest classmates, as in a median graph.

A symbol then knows the mean of its counterparts, in which most of its own noise cancels, and how many of the
classmates have one, which tells a chance part from a part of the class.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Self

import numpy as np

from patrec.classes.graphs.prototypes import Prototypes
from patrec.classes.graphs.views import Encoded
from patrec_base import Array
from patrec_base.batches import spread

_CLASSMATES = 30
_FEWEST_MET = 4


@dataclass(frozen=True, eq=False)
class Consensus:
    pairs: Array
    """Two rows: a prototype, and a classmate that it was matched to."""
    links: Sequence[Array]
    """For nodes and for edges, three rows: a symbol, its counterpart, and the prototype that that is in."""

    @classmethod
    def among(cls, prototypes: Prototypes, graphs: Sequence[Encoded], work: float) -> Self:
        """`graphs` are the prototypes. If `work` is too little for all pairs, classes are cut up."""
        sizes = np.array([graph.size for graph in graphs], float)
        blocks = _blocks(prototypes.class_starts, int(min(len(graphs), work / (sizes**2).sum())))
        turns = [
            (own, first, last) for first, last in blocks if last - first > 1 for own in range(first, last)
        ]
        nothing = [np.zeros((rows, 0), int) for rows in (2, 3, 3)]
        found = spread(partial(_counterparts, prototypes, graphs), turns, "Matching classmates")
        pairs, *links = map(np.hstack, zip(nothing, *found, strict=True))
        return cls(pairs, links)

    def applied(self, prototypes: Prototypes, without: Sequence[int] | Array = ()) -> Prototypes:
        """The prototypes as they are if those listed have no say."""
        has_say = ~np.isin(np.arange(len(prototypes)), without)
        voters = 1 + np.bincount(self.pairs[0], has_say[self.pairs[1]], len(prototypes))
        detectors = []
        for detector, starts, links in zip(prototypes.detectors, prototypes.starts, self.links, strict=True):
            symbol, counterpart, _ = links[:, has_say[links[2]]]
            votes, vectors = 1 + np.bincount(symbol, minlength=starts[-1]), detector.vectors.copy()
            for own, usual in zip(vectors, vectors[detector.width :], strict=False):
                usual[:] = (own + np.bincount(symbol, own[counterpart], len(own))) / votes
            detectors.append(
                replace(detector, vectors=vectors, support=votes / voters.repeat(np.diff(starts)))
            )
        return replace(prototypes, detectors=tuple(detectors))


def _counterparts(
    prototypes: Prototypes, graphs: Sequence[Encoded], turn: tuple[int, int, int]
) -> list[Array]:
    """One prototype's columns of `pairs` and of both `links`, from a range of its classmates."""
    own, first, last = turn
    matches = prototypes.match(graphs[own], first, last)
    order = matches.costs.argsort(kind="stable")
    nearest = order[order != own - first][:_CLASSMATES]
    found = [np.array([np.full(len(nearest), own), first + nearest])]
    for starts, images in zip(prototypes.starts, matches.images, strict=True):
        row, item = (images[nearest] >= 0).nonzero()
        other = first + nearest[row]
        found.append(np.array([starts[own] + item, starts[other] + images[nearest[row], item], other]))
    return found


def _blocks(class_starts: Array, most: int) -> Iterator[tuple[int, int]]:
    for first, last in pairwise(class_starts.tolist()):
        count = -(-(last - first) // max(most, _FEWEST_MET))
        yield from pairwise(first + (last - first) * np.arange(count + 1) // count)
