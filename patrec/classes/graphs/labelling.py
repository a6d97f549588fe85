"""Labels from a detector: any classifier turns the attributes of nodes or edges into uncertain labels."""

import math
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, Literal, Self

import numpy as np

from patrec.classes.graphs.attributes import Row, flat_row, number
from patrec.classes.matcher import Stored
from patrec_base import Array, InputError
from patrec_stat import pack, scorer_of, unpack
from patrec_syntax.graphs.files import as_graph
from patrec_syntax.graphs.flat import is_given

_LEAST = 1e-6
"""One zero would kill a parse."""


def label_graph(
    graph: Any,
    detector: Any,
    attributes: Sequence[str] | None = None,
    on: Literal["nodes", "edges"] = "nodes",
) -> Any:
    """A copy of a networkx graph, in which each node's or each edge's `label` is a dict of probabilities.

    Args:
        detector: a fitted classifier. One without `predict_proba` is taken to be certain.
        attributes: the names of its features, in order. An attribute may hold a vector. By default they are
            its `feature_names_in_`, or else all numeric attributes, in the order in which they first occur.

    Raises:
        InputError: a node or an edge lacks one of the attributes, or the detector takes another number.
    """
    if on not in ("nodes", "edges"):
        raise InputError(f'`on` is "nodes" or "edges", not {on!r}')
    if not hasattr(detector, "classes_"):
        raise InputError(f"this {type(detector).__name__} is not a fitted classifier")
    copy = as_graph(graph).copy()
    items = dict(getattr(copy, on).items())
    wanted = getattr(detector, "feature_names_in_", None) if attributes is None else attributes
    columns = _columns(map(flat_row, items.values()), [wanted] if isinstance(wanted, str) else wanted)
    _label(items, detector, columns, on)
    return copy


@dataclass(frozen=True)
class Labellers:
    """What a classifier keeps of the user's detector. It labels the nodes and edges that come without one."""

    sides: dict[str, tuple[list[str], Any]]
    """For "nodes" and for "edges", if they have one: the attributes and the scorer."""

    @classmethod
    def fitted(cls, estimator: Any, graphs: Sequence[Any]) -> Self:
        """On the nodes, and on the edges, that have a label and all the numbers that most of those have."""
        from sklearn.base import clone

        sides: dict[str, tuple[list[str], Any]] = {}
        for on in "nodes", "edges":
            rows = [flat_row(data) for graph in graphs for data in getattr(graph, on).values()]
            rows = [row for row in rows if is_given(row.get("label"))]
            columns = _columns(rows, None)
            features = _features(rows, columns)
            is_usual = (2 * np.isnan(features).sum(axis=0) < len(rows)).tolist()
            columns, features = list(compress(columns, is_usual)), features[:, is_usual]
            is_whole = [not np.isnan(row).any() for row in features]
            labels = [str(row["label"]) for row in compress(rows, is_whole)]
            if columns and len(set(labels)) > 1:
                detector = clone(estimator, safe=False)
                detector.fit(features[is_whole], labels)
                sides[on] = columns, scorer_of(detector)
        if not sides:
            raise InputError(
                "a detector for graphs learns the `label` of nodes or edges from their numeric attributes, "
                "and these graphs do not have both"
            )
        return cls(sides)

    def applied(self, graph: Any) -> Any:
        copy = graph.copy() if self.sides else graph
        for on, (columns, scorer) in self.sides.items():
            items = getattr(copy, on).items()
            bare = {key: data for key, data in items if not is_given(data.get("label"))}
            _label(bare, scorer, columns, on)
        return copy

    def stored(self) -> Stored:
        settings, arrays = {}, dict[str, Array]()
        for on, (columns, scorer) in self.sides.items():
            description, own = pack(scorer)
            settings[on] = [columns, description]
            arrays |= {f"{on}-{name}": array for name, array in own.items()}
        return settings, arrays

    @classmethod
    def restored(cls, stored: Stored) -> Self:
        sides: dict[str, tuple[list[str], Any]] = {}
        for on in "nodes", "edges":
            if on in stored[0]:
                columns, description = stored[0][on]
                arrays = {name.removeprefix(f"{on}-"): array for name, array in stored[1].items()}
                sides[on] = list(map(str, columns)), unpack(description, arrays)
        return cls(sides)


def _columns(rows: Iterable[Row], attributes: Iterable[str] | None) -> list[str]:
    """The names in `flat_row` of these attributes, or of all that are numeric."""
    numeric = {name: None for row in rows for name, value in row.items() if not math.isnan(number(value))}
    if attributes is None:
        return [name for name in numeric if name != "label"]
    parts = (
        [name for name in numeric if name.startswith(f"{whole}.")] or [str(whole)] for whole in attributes
    )
    return [name for part in parts for name in part]


def _features(rows: Sequence[Row], columns: Sequence[str]) -> Array:
    """NaN where a number is missing."""
    numbers = [number(row.get(name)) for row in rows for name in columns]
    return np.reshape(numbers, (len(rows), len(columns)))


def _label(items: dict[Any, dict[str, Any]], detector: Any, columns: Sequence[str], on: str) -> None:
    if not items:
        return
    if (needed := getattr(detector, "n_features_in_", len(columns))) != len(columns):
        found = ", ".join(columns) or "none"
        raise InputError(
            f"the detector takes {needed} features, but the numeric attributes are: {found:.200}"
        )
    features = _features([flat_row(data) for data in items.values()], columns)
    for row, column in np.argwhere(np.isnan(features)).tolist():
        item = f"{on.removesuffix('s')} {list(items)[row]!r}"
        raise InputError(f"the detector needs a number as `{columns[column]}`, which the {item} lacks")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "X does not have valid feature names")
        if hasattr(detector, "predict_proba"):
            shares = np.asarray(detector.predict_proba(features), float)
        else:
            shares = np.asarray(detector.predict(features))[:, None] == np.asarray(detector.classes_)
    for data, row in zip(items.values(), np.fmax(shares, _LEAST).tolist(), strict=True):
        data["label"] = dict(zip(map(str, detector.classes_), row, strict=True))
