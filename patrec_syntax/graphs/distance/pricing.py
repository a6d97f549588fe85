"""What `Edits` make it cost to read each label, certain or not, as each symbol."""

import math
from collections.abc import Mapping, Sequence
from itertools import chain
from numbers import Real
from typing import NamedTuple

import numpy as np

from patrec_base import Array, InputError
from patrec_syntax.graphs.distance.comparison import Prices, check_size
from patrec_syntax.graphs.distance.labelled import GraphSet
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.inputs.labels import Label

_DIGITS = 12
"""Kept of a probability's logarithm, so that rounding cannot break a tie between equal costs."""


class Reading(NamedTuple):
    """By the symbol meant, and last for deletion: which is read, and what the edit costs."""

    names: Sequence[str]
    choice: Array
    cost: Array


def price(seen: Sequence[Label], meant: Sequence[Label], edits: Edits) -> tuple[Prices, list[Reading]]:
    """An uncertain label is read as whichever of its choices is cheapest, edit and improbability together."""
    check_size(len(seen), len(meant))
    columns = {name: column for column, name in enumerate(meant) if isinstance(name, str)}
    if len(columns) < len(meant):
        raise InputError("only the first graph may have uncertain labels")
    table = edits.substitute if isinstance(edits.substitute, Mapping) else {}
    paired = {key[0] for key in table if isinstance(key, tuple)}
    totals, readings = np.empty((len(seen), len(meant) + 1)), []
    for row, label in enumerate(seen):
        names, shares = zip(*(((label, 1.0),) if isinstance(label, str) else label), strict=True)
        doubts = (0.0 - np.log(shares)).round(_DIGITS)
        substitute = _by_table if paired.intersection(names) else _by_choice
        choice, cost = substitute(names, doubts, columns, edits)
        deletions = np.array([edits.deletion(name) for name in names])
        deleted = (doubts + deletions).argmin()
        readings.append(Reading(names, np.append(choice, deleted), np.append(cost, deletions[deleted])))
        totals[row] = doubts[readings[-1].choice] + readings[-1].cost
    insertions = np.array([edits.insertion(name) for name in columns], float)
    return Prices(totals[:, :-1], totals[:, -1], insertions), readings


def _by_table(
    names: Sequence[str], doubts: Array, columns: dict[str, int], edits: Edits
) -> tuple[Array, Array]:
    costs = edits.substitutions(names, columns)
    choice = (doubts[:, None] + costs).argmin(axis=0)
    return choice, costs[choice, np.arange(len(columns))]


def _by_choice(
    names: Sequence[str], doubts: Array, columns: dict[str, int], edits: Edits
) -> tuple[Array, Array]:
    """The same where a choice costs alike for every symbol but itself. A detector may offer thousands."""
    costs = edits.substitutions(names, {"": 0})[:, 0]
    usual = (doubts + costs).argmin()
    choice, cost = np.full(len(columns), usual), np.full(len(columns), costs[usual])
    kept = [
        place for place in (doubts <= doubts[usual] + costs[usual]).nonzero()[0] if names[place] in columns
    ]
    own = [columns[names[place]] for place in kept]
    choice[own], cost[own] = kept, 0.0
    return choice, cost


class Points(NamedTuple):
    """The scaled attributes that both sides have, of nodes or of edges: a row each, and a column an item."""

    ours: Array
    theirs: Array


def points_of(one: GraphSet, others: GraphSet, scales: Mapping[str, float]) -> list[Points]:
    """For nodes and for edges."""
    if not isinstance(scales, Mapping) or not all(
        isinstance(scale, Real) and math.isfinite(scale) for scale in scales.values()
    ):
        raise InputError(f'`scales` gives a number for each attribute, such as {{"x": 0.5}}, not {scales!r}')
    sets = one, others
    rows = [[[np.zeros((0, len(graphs.symbols[side])))] for graphs in sets] for side in (0, 1)]
    for name, scale in scales.items():
        sides = [[graphs.values(name, side) for graphs in sets] for side in (0, 1)]
        if not any(map(len, chain(*sides))) and all(len(graphs.symbols[0]) for graphs in sets):
            raise InputError(f"no node or edge has the attribute `{name}`")
        for (ours, theirs), (own_rows, other_rows) in zip(sides, rows, strict=True):
            if len(ours) == len(theirs):
                own_rows.append(scale * ours)
                other_rows.append(scale * theirs)
            elif len(ours) and len(theirs):
                raise InputError(
                    f"`{name}` holds {len(ours)} numbers in one graph and {len(theirs)} in another"
                )
    return [Points(*map(np.concatenate, side)) for side in rows]


def with_measurements(prices: Prices, rows: Array, columns: Array, points: Points) -> Prices:
    """The prices by label become prices by item, with the distance between numeric attributes added."""
    check_size(len(rows), len(columns))
    substitute = prices.substitute.take(columns, axis=1).take(rows, axis=0)
    if len(points.ours):
        substitute += separation(points.ours[:, :, None], points.theirs[:, None, :])
    return Prices(substitute, prices.delete[rows], prices.insert[columns])


def separation(ours: Array, theirs: Array) -> Array:
    """Euclidean distance along the first axis, to which NaN adds nothing."""
    squares = (np.fmax((own - other) ** 2, 0.0) for own, other in zip(ours, theirs, strict=True))
    distances: Array = np.sqrt(sum(squares))
    return distances
