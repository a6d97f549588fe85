"""Finding out which attributes of nodes or edges are measurements, counts and categories."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self
from zlib import crc32

import numpy as np

from patrec.models.contents import checked_number, checked_texts, require
from patrec_base import Array, limits, past_limit
from patrec_syntax.inputs.labels import as_label, likeliest

Row = Mapping[str, Any]

_MOST_COUNTS = 32
"""Whole numbers that take no more values than this, each several times, may be codes."""
_FARTHEST = 1e6
_LARGEST = 1e100


def flat_row(attributes: Mapping[Any, Any]) -> Row:
    """One value a name: `pos=(1, 2)` gives `pos.0` and `pos.1`. An uncertain label gives its likeliest."""
    row: dict[str, Any] = {}
    pending = [(str(name), value, 0) for name, value in reversed(list(attributes.items()))]
    while pending:
        name, value, depth = pending.pop()
        if isinstance(value, float | np.floating) and math.isnan(value):
            continue  # Tables mark a missing category with NaN, too.
        if isinstance(value, str | int | float):
            row[name] = value
        elif isinstance(value, Mapping) and name == "label":
            row[name] = likeliest(as_label(value))
        elif isinstance(value, Mapping | list | tuple) or np.ndim(value):
            if depth >= limits.nesting:
                raise past_limit(f"the attribute `{name:.40}` is nested too deeply", "nesting")
            parts = value.items() if isinstance(value, Mapping) else enumerate(value)
            pending += reversed([(f"{name}.{key}", part, depth + 1) for key, part in parts])
        elif value is not None:
            row[name] = sorted(map(str, value)) if isinstance(value, set | frozenset) else value
    return row


def number(value: Any) -> float:
    """NaN for anything that is not a finite number, or the text of one."""
    try:
        found = float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan
    return found if abs(found) < _LARGEST else math.nan


@dataclass(frozen=True)
class Schema:
    """The attributes of nodes, or those of edges. A count is taken both as a number and as a category."""

    measures: Sequence[str]
    counts: Sequence[str]
    categories: Sequence[str]
    centres: Sequence[float]
    """Of the measures and then the counts, as are `spreads`. A missing number is at its centre."""
    spreads: Sequence[float]

    @classmethod
    def of(cls, rows: Sequence[Row]) -> Self:
        columns: dict[str, list[Any]] = {}
        for row in rows:
            for name, value in row.items():
                columns.setdefault(name, []).append(value)
        kinds: dict[str, dict[str, Array]] = {"measure": {}, "count": {}, "category": {}}
        for name, values in sorted(columns.items()):
            numbers = np.array([number(value) for value in values])
            kinds[_kind(name, values, numbers)][name] = numbers[~np.isnan(numbers)]
        numeric = [*kinds["measure"].values(), *kinds["count"].values()]
        # An attribute that most items lack is likely to be part of a sparse vector.
        centres = [float(np.median(numbers)) if 2 * len(numbers) > len(rows) else 0.0 for numbers in numeric]
        pairs = zip(kinds["measure"].values(), centres, strict=False)
        spreads = [float(np.sqrt(((numbers - centre) ** 2).mean())) or 1.0 for numbers, centre in pairs]
        if spreads and max(spreads) < 4 * min(spreads):
            spreads = [max(spreads)] * len(spreads)  # They may well be coordinates, whose proportions matter.
        measures, counts, categories = map(list, kinds.values())
        return cls(measures, counts, categories, centres, spreads + [1.0] * len(counts))

    @classmethod
    def restored(cls, stored: Mapping[str, Any]) -> Self:
        measures, counts, categories = (
            checked_texts(stored[kind]) for kind in ("measures", "counts", "categories")
        )
        centres = [checked_number(centre, -_LARGEST, _LARGEST) for centre in stored["centres"]]
        spreads = [checked_number(spread, 1e-200, 2 * _LARGEST) for spread in stored["spreads"]]
        require(len(centres) == len(spreads) == len(measures) + len(counts), "an attribute has no scale")
        return cls(measures, counts, categories, centres, spreads)

    def numbers(self, rows: Sequence[Row]) -> Array:
        """Shape (rows, measures and counts), standardised. NaN where one is missing."""
        names = [*self.measures, *self.counts]
        table = np.array([[number(row.get(name)) for name in names] for row in rows])
        standard: Array = (table.reshape(len(rows), len(names)) - self.centres) / self.spreads
        return standard.clip(-_FARTHEST, _FARTHEST)

    def codes(self, rows: Sequence[Row]) -> Array:
        """Shape (rows, categories and counts). Checksums need no vocabulary, and serve unseen values."""
        texts = [
            [str(row.get(name, "")) for name in self.categories]
            + [str(number(row.get(name))) for name in self.counts]
            for row in rows
        ]
        codes = [[crc32(text.encode(errors="replace")) for text in row] for row in texts]
        return np.array(codes, np.int64).reshape(len(rows), len(self.categories) + len(self.counts))

    def stem(self, row: Row) -> str:
        """What to call a node or an edge: its label, or else its first category. It may be empty."""
        return str(row.get("label" if "label" in self.categories else next(iter(self.categories), ""), ""))


def _kind(name: str, values: Sequence[Any], numbers: Array) -> str:
    """A few words among numbers, such as "n/a", are taken to be missing values."""
    is_word = np.isnan(numbers) & [isinstance(value, str) and bool(value.strip()) for value in values]
    numbers = numbers[~np.isnan(numbers)]
    distinct, is_whole = len(np.unique(numbers)), not (numbers % 1).any()
    if distinct < 2 or is_word.sum() > 0.1 * len(numbers) or (is_whole and name == "label"):
        return "category"
    return "count" if is_whole and distinct <= min(_MOST_COUNTS, len(numbers) / 5) else "measure"
