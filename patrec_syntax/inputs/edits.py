"""The costs of repairing an input, and the record of one repair."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

import numpy as np

from patrec_base import Array, InputError
from patrec_syntax.inputs.scores import LARGEST

Costs = float | Mapping[Any, Any]


@dataclass(frozen=True)
class Edits:
    """What each edit of the input costs, in nats. `math.inf` forbids it.

    Each argument is one cost, or a table. `insert` goes by the symbol put in and `delete` by the symbol
    taken out. `substitute` goes by the pair `(seen, meant)`, or by the symbol seen. In a table, the key
    None gives the cost of all that is not listed, which is otherwise 1.

    >>> Edits(substitute={("O", "0"): 0.1, None: 2}).substitutions("O", {"0": 0, "8": 1, "O": 2}).tolist()
    [[0.1, 2.0, 0.0]]
    """

    insert: Costs = 1.0
    delete: Costs = 1.0
    substitute: Costs = 1.0

    def __post_init__(self) -> None:
        for kind in ("insert", "delete", "substitute"):
            object.__setattr__(self, kind, _checked(kind, getattr(self, kind)))

    def insertion(self, symbol: str) -> float:
        """The cost of putting this symbol in."""
        return _look_up(self.insert, symbol)

    def deletion(self, symbol: str) -> float:
        """The cost of taking this symbol out."""
        return _look_up(self.delete, symbol)

    def substitutions(self, seen: Sequence[str], meant: Mapping[str, int]) -> Array:
        """The costs with one row for each symbol seen. `meant` gives the column of each symbol meant."""
        rows = {symbol: row for row, symbol in enumerate(seen)}
        costs = np.empty((len(seen), len(meant)))
        costs.T[:] = [_look_up(self.substitute, symbol) for symbol in seen]
        listed = self.substitute.items() if isinstance(self.substitute, dict) else ()
        for key, cost in [*listed, *(((symbol, symbol), 0.0) for symbol in seen)]:
            if isinstance(key, tuple) and key[0] in rows and key[1] in meant:
                costs[rows[key[0]], meant[key[1]]] = cost
        return costs


@dataclass(frozen=True)
class Edit:
    """One correction. `position` is where in the input it applies: for text, the character offset."""

    kind: Literal["insert", "delete", "substitute"]
    position: int
    seen: str | None
    meant: str | None
    cost: float

    def __str__(self) -> str:
        if self.kind == "substitute":
            return f'substitute "{self.meant}" for "{self.seen}" at {self.position}'
        return f'{self.kind} "{self.meant if self.seen is None else self.seen}" at {self.position}'


def _look_up(costs: Costs, symbol: str) -> float:
    return costs if isinstance(costs, float) else float(costs.get(symbol, costs.get(None, 1.0)))


def _checked(kind: str, costs: Costs) -> Costs:
    """The costs as floats, by keys that are text. A table of tables becomes a table of pairs."""
    if not isinstance(costs, Mapping):
        return _cost(kind, costs)
    table: dict[object, float] = {}
    for key, cost in costs.items():
        if isinstance(cost, Mapping):
            table.update({(str(key), str(meant)): _cost(kind, value) for meant, value in cost.items()})
        elif isinstance(key, tuple):
            table[tuple(map(str, key))] = _cost(kind, cost)
        else:
            table[None if key is None else str(key)] = _cost(kind, cost)
    if any(isinstance(key, tuple) and (kind != "substitute" or len(key) != 2) for key in table):
        raise InputError(f"the `{kind}` table has a key that is neither a symbol nor, to substitute, a pair")
    return table if table.keys() - {None} else table.get(None, 1.0)


def _cost(kind: str, cost: Any) -> float:
    number = cost.item() if isinstance(cost, np.generic) else cost
    if not (isinstance(cost, Real) and number >= 0):
        raise InputError(f"the cost to {kind} must be a number, 0 or more, not {cost!r}")
    return float(number) if number < LARGEST else math.inf
