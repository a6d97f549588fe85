"""The ways in which two nodes, or two edges, can be compared. Training finds out which of them matter.

Beside each attribute by itself, there are a node's degree and surroundings. Up to three measurements on the
nodes are also taken as a point: as given, centred, and scaled, and with the geometry of each edge.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from patrec.classes.graphs.attributes import Row, Schema, flat_row
from patrec.models.contents import checked_number, require
from patrec_base import Array

_MOST_COORDINATES = 3
_MOST_SEPARATE = 12
"""More measurements than this are compared only as one vector."""
_FARTHEST = 1e12
"""In a view's units. The codes of categories are below it."""
_PRIME = 2**31 - 1


class View(NamedTuple):
    name: str
    is_category: bool
    width: int
    unit: float
    """The usual distance between two items."""


class Structure(NamedTuple):
    """A graph's attributes, for its nodes and then for its edges, and the numbers of each edge's ends."""

    rows: tuple[list[Row], list[Row]]
    ends: Array
    is_directed: bool

    @classmethod
    def of(cls, graph: Any) -> Self:
        index = {node: place for place, node in enumerate(graph)}
        edges = list(graph.edges(data=True))
        ends = np.array([(index[source], index[target]) for source, target, _ in edges], np.int64)
        rows = [flat_row(data) for data in graph.nodes.values()], [flat_row(edge[2]) for edge in edges]
        return cls(rows, ends.reshape(-1, 2), graph.is_directed())


class Encoded(NamedTuple):
    """A graph with one vector a node and one an edge, which hold its views side by side."""

    vectors: tuple[Array, ...]
    ends: Array
    is_directed: bool

    @property
    def size(self) -> int:
        """Matching two graphs takes work in proportion to the product of their sizes."""
        return 2 + sum(map(len, self.vectors))


@dataclass(frozen=True)
class Encoder:
    """Each field has one item for nodes and one for edges."""

    schemas: Sequence[Schema]
    views: Sequence[Sequence[View]]
    """Those that vary in the training set, the numeric ones first."""

    @classmethod
    def of(cls, graphs: Sequence[Structure], rng: np.random.Generator) -> Self:
        schemas = [Schema.of([row for graph in graphs for row in graph.rows[side]]) for side in (0, 1)]
        seen = [_views(graph, schemas) for graph in graphs]
        views: list[list[View]] = [[], []]
        for side, kept in enumerate(views):
            for name in seen[0][side]:
                values = np.concatenate([one[side][name] for one in seen])
                if len(values) and np.ptp(values, axis=0).max() > 1e-9:
                    is_category, width = _form(values)
                    kept.append(View(name, is_category, width, 1.0 if is_category else _unit(values, rng)))
            kept.sort(key=lambda view: view.is_category)
        return cls(schemas, views)

    def encode(self, graph: Structure) -> Encoded:
        vectors = (
            np.hstack([np.zeros((len(rows), 0)), *(seen[view.name] / view.unit for view in views)])
            for rows, seen, views in zip(graph.rows, _views(graph, self.schemas), self.views, strict=True)
        )
        clipped = tuple(side.clip(-_FARTHEST, _FARTHEST) for side in vectors)
        return Encoded(clipped, graph.ends, graph.is_directed)

    def stored(self) -> dict[str, Any]:
        return {"schemas": [asdict(schema) for schema in self.schemas], "views": self.views}

    @classmethod
    def restored(cls, stored: Any) -> Self:
        views = [[View(*view) for view in side] for side in stored["views"]]
        schemas = [Schema.restored(schema) for schema in stored["schemas"]]
        one_loop = Structure(([{}], [{}]), np.zeros((1, 2), int), False)
        for side, seen in zip(views, _views(one_loop, schemas), strict=True):
            for view in side:
                checked_number(view.unit, 1e-15, 1e15)
                is_alike = (view.is_category, view.width) == _form(seen[view.name])
                require(is_alike and type(view.width) is int, "a view does not fit its attributes")
            require(side == sorted(side, key=lambda view: view.is_category), "its views are out of order")
        return cls(schemas, views)


def _form(values: Array) -> tuple[bool, int]:
    """Whether a view is of a category, and its width."""
    return values.dtype.kind == "i", values.shape[1]


def _unit(values: Array, rng: np.random.Generator) -> float:
    distances = np.linalg.norm(values - rng.permutation(values), axis=1)
    distances = distances[distances > 1e-9]
    return float(f"{np.median(distances) if len(distances) else np.ptp(values, axis=0).max():.4g}")


def _views(graph: Structure, schemas: Sequence[Schema]) -> tuple[dict[str, Array], dict[str, Array]]:
    """By name, with one row an item. Those of categories hold integers."""
    codes = [schema.codes(rows) for schema, rows in zip(schemas, graph.rows, strict=True)]
    nodes, edges = (dict(_attribute_views(*side)) for side in zip(schemas, graph.rows, codes, strict=True))
    count, ends = len(graph.rows[0]), graph.ends
    nodes["degree"] = np.bincount(ends.ravel(), minlength=count)[:, None].astype(float)
    if any(side.shape[1] for side in codes):
        own, links = map(_mixed, codes)
        around = np.zeros(count, np.int64)
        neighbours = _mixed(np.column_stack([own[ends[:, ::-1].ravel()], links.repeat(2)]))
        np.add.at(around, ends.ravel(), neighbours)
        nodes["surroundings"] = _mixed(np.column_stack([own, around % _PRIME]))[:, None]
    if (points := nodes.get("measurements")) is not None:
        spans = points[ends[:, 1]] - points[ends[:, 0]]
        edges["length"] = _lengths(spans)
        if 1 < points.shape[1] <= _MOST_COORDINATES:
            centred = points - points.sum(axis=0) / max(count, 1)
            size = np.sqrt((centred**2).sum() / max(count, 1)) or 1.0
            nodes |= {"centred": centred, "scaled": centred / size, "radius": _lengths(centred) / size}
            # The products of a unit vector's components are the same whichever way it points.
            units = spans / np.maximum(edges["length"], 1e-9)
            direction = (units[:, :, None] * units[:, None, :])[:, np.tri(points.shape[1], dtype=bool)]
            edges |= {"direction": direction, "midpoint": points[ends].sum(axis=1) / 2}
    return nodes, edges


def _attribute_views(schema: Schema, rows: Sequence[Row], codes: Array) -> Iterator[tuple[str, Array]]:
    numbers, measured = schema.numbers(rows), len(schema.measures)
    is_missing = np.isnan(numbers)
    numbers[is_missing] = 0.0
    if measured:
        yield "measurements", numbers[:, :measured]
        if len(set(spreads := schema.spreads[:measured])) > 1:
            yield "measurements in their own units", numbers[:, :measured] * spreads / max(spreads)
        yield "what is missing", _mixed(is_missing[:, :measured])[:, None]
    for column, name in enumerate([*schema.measures, *schema.counts]):
        if column >= measured or 1 < measured <= _MOST_SEPARATE:
            yield f"`{name}`", numbers[:, [column]]
    for column, name in enumerate([*schema.categories, *schema.counts]):
        yield f"`{name}` as a category", codes[:, [column]]


def _lengths(vectors: Array) -> Array:
    lengths: Array = np.sqrt((vectors**2).sum(axis=1, keepdims=True))
    return lengths


def _mixed(codes: Array) -> Array:
    """One hash for each row of codes."""
    mixed = np.ones(len(codes), np.int64)
    for column in codes.T:
        mixed = (mixed * 48271 + column) % _PRIME
        mixed = (mixed * mixed + mixed // 3) % _PRIME
    return mixed
