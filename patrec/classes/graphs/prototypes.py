"""The prototypes of all classes as arrays, and matching a graph to them in batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from patrec.classes.graphs.detector import Detector
from patrec.classes.graphs.views import Encoded, Encoder
from patrec.classes.matcher import Stored
from patrec.models.contents import checked_arrays, require
from patrec_base import Array
from patrec_syntax.graphs.distance.comparison import Comparison
from patrec_syntax.graphs.distance.layout import Layout, Shape, lay_out

_BATCH = 4000
"""The nodes and edges of the prototypes that are matched at once. Their tables of costs stay small."""
_LAYOUTS = {"starts": "int64[2, starts]", "ends": "int64[edges, 2] >= 0", "classes": "int64[classes]"}
_SIDES = "node", "edge"


class Matches(NamedTuple):
    """With one row a prototype."""

    costs: Array
    images: tuple[Array, Array]
    """For each of the input's nodes, and for each of its edges: its place in the prototype, or -1."""


@dataclass(frozen=True, eq=False)
class Prototypes:
    """Each node and each edge is a symbol of its own. The prototypes of a class are next to one another."""

    encoder: Encoder
    detectors: tuple[Detector, ...]
    """For nodes and for edges."""
    starts: Array
    """Shape (2, prototypes + 1): each prototype's first node symbol and first edge symbol."""
    ends: Array
    class_starts: Array
    is_directed: bool
    _layouts: dict[tuple[int, int, bool], Layout] = field(default_factory=dict, repr=False)

    @classmethod
    def untrained(cls, encoder: Encoder, graphs: Sequence[Encoded], classes: Array) -> Self:
        """`classes` is in ascending order."""
        sides = list(zip(*(graph.vectors for graph in graphs), strict=True))
        return cls(
            encoder,
            tuple(map(Detector.untrained, encoder.views, map(np.concatenate, sides))),
            np.array([np.cumsum([0, *map(len, side)]) for side in sides]),
            np.concatenate([graph.ends for graph in graphs]),
            np.append(np.unique(classes, return_index=True)[1], len(classes)),
            all(graph.is_directed for graph in graphs if len(graph.ends)),
        )

    def __len__(self) -> int:
        return len(self.starts[0]) - 1

    @cached_property
    def classes(self) -> Array:
        """Of each prototype."""
        return np.arange(len(self.class_starts) - 1).repeat(np.diff(self.class_starts))

    @cached_property
    def rule_weights(self) -> Array:
        """For each class, the weight of each of its prototypes."""
        return np.array([float(f"{1 / count:.4g}") for count in np.diff(self.class_starts)])

    @property
    def weights(self) -> Array:
        return np.concatenate([detector.weights for detector in self.detectors])

    def members(self, index: int) -> Array:
        """The prototypes of one class."""
        return np.arange(*self.class_starts[index : index + 2])

    def weighted(self, weights: Array) -> Self:
        parts = np.split(weights.round(3), [len(self.detectors[0].weights)])
        pairs = zip(self.detectors, parts, strict=True)
        return replace(self, detectors=tuple(replace(detector, weights=part) for detector, part in pairs))

    def match(self, graph: Encoded, first: int = 0, last: int | None = None) -> Matches:
        """The quick upper bound on the edit distance to each prototype, or to a range of them."""
        is_directed = graph.is_directed and self.is_directed
        nodes, edges = (np.arange(len(vectors)) for vectors in graph.vectors)
        own, found = lay_out([Shape(nodes, edges, graph.ends)], is_directed), []
        for start, stop in self._batches(first, len(self) if last is None else last):
            sides = zip(self.detectors, graph.vectors, self.starts.tolist(), strict=True)
            prices = [detector.prices(items, at[start], at[stop]) for detector, items, at in sides]
            batch = Comparison(own, self._layout(start, stop, is_directed), *prices)
            found.append((batch.costs, batch.node_images, batch.edge_images))
        costs, node_images, edge_images = map(np.concatenate, zip(*found, strict=True))
        return Matches(costs, (node_images, edge_images))

    def scores(self, costs: Array) -> Array:
        """For each class, the log of the sum over its prototypes."""
        sums: Array = np.logaddexp.reduceat(-costs, self.class_starts[:-1]) + np.log(self.rule_weights)
        return sums

    def fit(self, graph: Encoded, score: float) -> float:
        """The score for each node and edge, of the graph and of a usual prototype together."""
        return score / (graph.size + int(self.starts[:, -1].sum()) / len(self))

    def terms(self, graph: Encoded, matches: Matches, chosen: Array) -> Array:
        """`Detector.terms` for the chosen prototypes, of nodes and edges side by side."""
        sides = zip(self.detectors, graph.vectors, self.starts, matches.images, strict=True)
        return np.dstack(
            [one.terms(items, at[chosen], at[chosen + 1], images[chosen]) for one, items, at, images in sides]
        )

    def stored(self) -> Stored:
        arrays = {"starts": self.starts, "ends": self.ends, "classes": self.class_starts}
        for side, detector in zip(_SIDES, self.detectors, strict=True):
            arrays |= detector.stored(side)
        return self.encoder.stored() | {"directed": self.is_directed}, arrays

    @classmethod
    def restored(cls, stored: Stored) -> Self:
        settings, given = stored
        encoder = Encoder.restored(settings)
        starts, ends, classes = checked_arrays(given, _LAYOUTS).values()
        nodes, edges = np.diff(starts)
        require(
            not starts[:, 0].any()
            and min(nodes.min(), edges.min(), np.diff(classes).min() - 1) >= 0
            and (classes[0], classes[-1], len(ends)) == (0, len(nodes), edges.sum())
            and (ends < nodes.repeat(edges)[:, None]).all(),
            "the arrays of its prototypes do not fit together",
        )
        detectors = tuple(
            map(partial(Detector.restored, given), _SIDES, encoder.views, starts[:, -1].tolist())
        )
        return cls(encoder, detectors, starts, ends, classes, bool(settings["directed"]))

    def _batches(self, first: int, last: int) -> Iterator[tuple[int, int]]:
        marks = self.starts[:, first:last].sum(axis=0)
        cuts = first + 1 + np.diff((marks - marks[0]) // _BATCH).nonzero()[0]
        return pairwise([first, *cuts.tolist(), last])

    def _layout(self, start: int, stop: int, is_directed: bool) -> Layout:
        if (key := (start, stop, is_directed)) not in self._layouts:
            nodes, edges = self.starts[:, start : stop + 1] - self.starts[:, [start]]
            ends = self.ends[self.starts[1, start] :]
            spans = zip(pairwise(nodes), pairwise(edges), strict=True)
            shapes = [Shape(np.arange(*own), np.arange(*links), ends[slice(*links)]) for own, links in spans]
            self._layouts[key] = lay_out(shapes, is_directed)
        return self._layouts[key]
