"""Grouping tables of counts that are better explained by one distribution than by several.

The evidence for a table is its marginal likelihood under a Dirichlet prior around the overall frequencies.
Largest first, each table joins the group that predicts it best, or starts one; then the groups do the same.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

import numpy as np
from scipy.special import gammaln

from patrec_base import Array

Key = TypeVar("Key", bound=Hashable)
Outcome = TypeVar("Outcome", bound=Hashable)

_PRIOR_STRENGTH = 2.0
_FOR_NOTHING_NEW = 1.5
"""The nats in favour of a group that has all of a table's outcomes already. They matter in small samples."""


def tables_of(pairs: Iterable[tuple[Key, Outcome]]) -> dict[Key, Counter[Outcome]]:
    """For each key, how often each outcome came with it."""
    tables: dict[Key, Counter[Outcome]] = {}
    for (key, outcome), count in Counter(pairs).items():
        tables.setdefault(key, Counter())[outcome] = count
    return tables


def evidence(tables: Mapping[Key, Counter[Outcome]]) -> float:
    """The log probability of all the outcomes, if each table has a distribution of its own."""
    prior, rows = _rows(tables)
    return sum(float(_predicted(prior[None, columns], np.zeros(1), counts)[0]) for columns, counts in rows)


def groups(tables: Mapping[Key, Counter[Outcome]]) -> dict[Key, int]:
    """The number of each table's group.

    >>> groups({"left": Counter(x=9, y=8), "right": Counter(x=7, y=9), "name": Counter(f=12)})
    {'left': 0, 'right': 0, 'name': 1}
    """
    prior, rows = _rows(tables)
    numbers = np.arange(len(rows))
    while True:
        joined, sums = _join(prior, rows)
        numbers = joined[numbers]
        if len(sums) == len(rows):
            return dict(zip(tables, numbers.tolist(), strict=True))
        rows = [(row.nonzero()[0], row[row > 0]) for row in sums]


def _rows(tables: Mapping[Key, Counter[Outcome]]) -> tuple[Array, list[tuple[Array, Array]]]:
    """The prior's counts, and each table as columns and their counts."""
    columns: dict[Outcome, int] = {}
    rows = []
    for table in tables.values():
        places = np.array([columns.setdefault(outcome, len(columns)) for outcome in table])
        rows.append((places, np.array([*table.values()])))
    totals = np.zeros(len(columns))
    for places, counts in rows:
        totals[places] += counts
    return _PRIOR_STRENGTH * totals / max(totals.sum(), 1), rows


def _join(prior: Array, rows: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    """The group of each row, and the counts of each group."""
    sums, sizes, used = np.zeros((8, len(prior))), np.zeros(len(rows) + 1), 0
    joined = np.empty(len(rows), np.int64)
    for row in sorted(range(len(rows)), key=lambda row: -rows[row][1].sum()):
        columns, counts = rows[row]
        # The last candidate is empty: a group of its own.
        known = sums[: used + 1, columns]
        logps = _predicted(known + prior[columns], sizes[: used + 1], counts)
        joined[row] = group = (logps + _FOR_NOTHING_NEW * known.all(axis=1)).argmax()
        sums[group, columns] += counts
        sizes[group] += counts.sum()
        used += int(group == used)
        if used == len(sums):
            sums = np.concatenate([sums, np.zeros_like(sums)])
    return joined, sums[:used]


def _predicted(known: Array, sizes: Array, counts: Array) -> Array:
    """The log probability of further counts under each row of `known`, whose totals are `sizes`."""
    totals = sizes + _PRIOR_STRENGTH
    logps: Array = (gammaln(known + counts) - gammaln(known)).sum(axis=1)
    return logps + gammaln(totals) - gammaln(totals + counts.sum())  # type: ignore[no-any-return]
