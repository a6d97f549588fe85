"""Edit costs, restated as what pairing two nodes saves over deleting one and inserting the other.

The cheapest edit is then the mapping that saves most, and the inner loop is one sum and two comparisons.
Savings are whole numbers of a tiny unit, so that no rounding builds up and equal trees are exactly 0 apart.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from patrec_base import Array, InputError, limits, past_limit
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.inputs.lattice import numbered

_BITS = 62
_LEAST_UNITS = 2**20
_DIGITS = 12


@dataclass(frozen=True)
class Savings:
    table: Array
    """Shape (nodes of one tree, nodes of the other)."""
    worst: int
    """The cost of deleting all of one and inserting all of the other."""
    unit: float = 1.0
    forbidden: float = math.inf
    """Any dearer edit has a step of infinite cost."""

    def distance(self, saved: int) -> float:
        cost = (self.worst - saved) * self.unit
        return math.inf if cost > self.forbidden else float(f"{cost:.{_DIGITS}g}")


def savings_of(first: Sequence[str], second: Sequence[str], edits: Edits | None) -> Savings:
    if len(first) * len(second) > limits.chart:
        raise past_limit(f"trees of {len(first):,} and {len(second):,} nodes are too large", "chart")
    if edits is None:
        codes = numbered([*first, *second])[1]
        rows, columns = codes[: len(first)], codes[len(first) :]
        table = np.where(np.arange(rows[rows.argmax()] + 1)[:, None] == columns, 2, 1)
        return Savings(table.take(rows, axis=0), len(codes))
    (seen, rows), (meant, columns) = numbered(first), numbered(second)
    costs = [
        np.array([edits.deletion(name) for name in seen]),
        np.array([edits.insertion(name) for name in meant]),
        edits.substitutions(seen, {name: column for column, name in enumerate(meant)}),
    ]
    (delete, insert, substitute), unit, forbidden = _in_units(costs, len(first) + len(second))
    table = (delete[:, None] + insert - substitute).take(columns, axis=1).take(rows, axis=0)
    return Savings(table, int(delete[rows].sum() + insert[columns].sum()), unit, forbidden)


def _in_units(costs: list[Array], nodes: int) -> tuple[list[Array], float, float]:
    """The costs as whole numbers, their unit, and the bound above which a sum stands for infinity."""
    every = np.concatenate([part.ravel() for part in costs])
    usual = every[(every > 0) & (every < math.inf)]
    least, most = (float(usual.min()), float(usual.max())) if len(usual) else (1.0, 1.0)
    forbidden = most * (nodes + 1)
    dearest = most if every.max() < math.inf else 2 * forbidden
    unit = math.ldexp(1, math.frexp(dearest * nodes)[1] - _BITS)
    if not (dearest * nodes < math.inf and 0 < unit * _LEAST_UNITS <= least):
        raise InputError(f"edit costs of {least:g} and {most:g} are too far apart; math.inf forbids an edit")
    return [np.rint(np.minimum(part, dearest) / unit).astype(np.int64) for part in costs], unit, forbidden
