"""The distance detector: how unlike an input's node, or edge, is to each symbol of the prototypes.

Every cost is a sum of weighted terms, so the weights can be fitted once the correspondences are known.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from patrec.classes.graphs.views import View
from patrec.models.contents import checked_arrays
from patrec_base import Array, Kernel, helper
from patrec_syntax.graphs.distance.comparison import Prices, check_size

# The last weights, after two for each comparison.
_MATCH, _RARITY, _DELETE, _INSERT, _SUPPORT = range(-5, 0)
_LAYOUTS = {
    "vectors": "float64[rows, symbols]",
    "support": "float64[symbols] > 0 <= 1",
    "weights": "float64[weights] >= 0",
}
_FAR = 25
"""A greater squared distance counts as this."""
_DEAREST = 500.0
"""In nats. The probability must not underflow."""


@dataclass(frozen=True, eq=False)
class Detector:
    """For nodes, or for edges. A numeric view is compared with a symbol's own value and its usual one."""

    views: Sequence[View]
    vectors: Array
    """One column a symbol: all its views, and then the numeric ones averaged over its counterparts."""
    support: Array
    """For each symbol, the share of the like graphs of its class that have a counterpart of it."""
    weights: Array

    @classmethod
    def untrained(cls, views: Sequence[View], vectors: Array) -> "Detector":
        """`vectors` has one row a symbol."""
        numeric, compared = sum(view.width for view in views if not view.is_category), len(_plan(views))
        # Deletion starts dear: where nothing is matched, nothing shows which views matter.
        weights = np.array([1 / max(compared, 1)] * 2 * compared + [0.05, 0.2, 2.0, 0.4, 0.5])
        return cls(views, np.vstack([vectors.T, vectors.T[:numeric]]).copy(), np.ones(len(vectors)), weights)

    @property
    def width(self) -> int:
        """Of an input's vectors."""
        return sum(view.width for view in self.views)

    @property
    def deletion(self) -> float:
        return float(self.weights[_DELETE])

    @cached_property
    def insertions(self) -> Array:
        """It costs more to lack a part that the whole class has."""
        costs: Array = np.round(self.weights[_INSERT] + self.weights[_SUPPORT] * self.support**2, 3)
        return costs

    def prices(self, items: Array, start: int, stop: int) -> Prices:
        """For these items and a range of symbols. Rounded, costs survive being made probabilities."""
        check_size(len(items), stop - start)
        table = np.empty((len(items), stop - start))
        table[:] = self._least[start:stop]
        arguments = items, self.vectors, start, self._plan, self.weights, np.empty(stop - start), table
        _add_distances(*arguments, work=table.size * (len(self.vectors) + len(self._plan)))
        table = np.minimum(table, _DEAREST, out=table).round(4, out=table)
        return Prices(table, np.full(len(items), self.deletion), self.insertions[start:stop])

    def terms(self, items: Array, starts: Array, stops: Array, images: Array) -> Array:
        """What each weight is multiplied by: in the cost of matching nothing, and in what the matches change.

        The shape is (2, prototypes, weights).
        """
        prototype, item = (images >= 0).nonzero()
        symbols = starts[prototype] + images[prototype, item]
        ours, theirs = items.T[:, item], self.vectors[:, symbols]
        each = np.zeros((len(self.weights), len(item)))
        for row, (own, other, width, most) in enumerate(self._plan.tolist()):
            squared = ((ours[own : own + width] - theirs[other : other + width]) ** 2).sum(axis=0)
            each[2 * row], each[2 * row + 1] = _shapes(np.minimum(squared, most))
        support = self.support[symbols]
        each[_MATCH], each[_DELETE], each[_INSERT] = 1, -1, -1
        each[_RARITY], each[_SUPPORT] = -np.log(support), -(support**2)
        unmatched = np.zeros((len(images), len(self.weights)))
        unmatched[:, _DELETE], unmatched[:, _INSERT] = len(items), stops - starts
        unmatched[:, _SUPPORT] = self._running_support[stops] - self._running_support[starts]
        return np.array([unmatched, (prototype == np.arange(len(images))[:, None]) @ each.T])

    def stored(self, side: str) -> dict[str, Array]:
        return {f"{side}-{part}": getattr(self, part) for part in _LAYOUTS}

    @classmethod
    def restored(
        cls, arrays: Mapping[str, Array], side: str, views: Sequence[View], symbols: int
    ) -> "Detector":
        blank = cls.untrained(views, np.zeros((0, sum(view.width for view in views))))
        layouts = {f"{side}-{part}": layout for part, layout in _LAYOUTS.items()}
        sizes = {"rows": len(blank.vectors), "symbols": symbols, "weights": len(blank.weights)}
        return cls(views, *checked_arrays(arrays, layouts, **sizes).values())

    def importance(self) -> dict[str, float]:
        """For each view, what it charges at its usual distance."""
        charges = self.weights[:_MATCH].reshape(-1, 2) @ _shapes(1.0)
        compared = [*self.views, *(view for view in self.views if not view.is_category)]
        names = [view.name for view in compared]
        return {name: float(charges[np.array(names) == name].sum()) for name in names}

    @cached_property
    def _plan(self) -> Array:
        return _plan(self.views)

    @cached_property
    def _least(self) -> Array:
        costs: Array = self.weights[_MATCH] - self.weights[_RARITY] * np.log(self.support)
        return costs

    @cached_property
    def _running_support(self) -> Array:
        return np.append(0.0, np.cumsum(self.support**2))


def _plan(views: Sequence[View]) -> Array:
    """For each comparison: its first column in an input and row in the symbols, its width and its ceiling."""
    *starts, width = np.cumsum([0] + [view.width for view in views])
    own = [
        (at, at, view.width, 1 if view.is_category else _FAR) for at, view in zip(starts, views, strict=True)
    ]
    usual = [(at, width + at, size, most) for at, _, size, most in own if most == _FAR]
    return np.array(own + usual, np.int64).reshape(-1, 4)


@helper
def _shapes(squared: Any) -> tuple[Any, Any]:
    """One term that grows ever faster with the distance, and one that levels off."""
    distance = np.sqrt(squared)
    return squared, distance / (distance + 0.3)


@partial(Kernel, error_model="numpy")
def _add_distances(
    items: Array, vectors: Array, start: int, plan: Array, weights: Array, squared: Array, table: Array
) -> None:
    start = max(start, 0)  # Knowing that no index is negative lets the compiler use vector instructions.
    for step in range(len(plan)):
        steep_weight, level_weight, most = weights[2 * step], weights[2 * step + 1], float(plan[step, 3])
        for item in range(len(items) if steep_weight or level_weight else 0):
            for symbol in range(len(squared)):
                squared[symbol] = 0.0
            for column in range(plan[step, 2]):
                value, row = items[item, plan[step, 0] + column], plan[step, 1] + column
                for symbol in range(len(squared)):
                    squared[symbol] += (value - vectors[row, start + symbol]) ** 2
            for symbol in range(len(squared)):
                steep, level = _shapes(min(squared[symbol], most))
                table[item, symbol] += steep_weight * steep + level_weight * level
