"""The text of a trace: points between commas, whose values need no space between them."""

import re
from collections.abc import Sequence

import numpy as np

from patrec_base import Array, InputError

# Its last choice takes whatever is no value, so that nothing is passed over.
_VALUE = re.compile(
    r"""([!'"]?)\s*+([-+]?\s*+(?:#[\dA-Fa-f]+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|[TF*?])\s*+|.+""",
    re.DOTALL,
)
_ORDERS = {"!": 0, "'": 1, '"': 2}
_UNDECLARED = 3
"""Files often add the time or the pressure to each point without saying so."""


def coordinates(text: str, columns: Sequence[int], width: int) -> Array:
    """Shape (points, columns). A point should have `width` values.

    >>> coordinates("10 20,'2'3,\\"1\\"-1,**,!0!.5", [0, 1], 2).tolist()
    [[10.0, 20.0], [12.0, 23.0], [15.0, 25.0], [19.0, 26.0], [0.0, 0.5]]
    """
    rows, fewest = [], max(columns) + 1
    for point in filter(None, map(str.strip, text.split(","))):
        rows.append(values := _VALUE.findall(point))
        if not (fewest <= len(values) <= width + _UNDECLARED and values[-1][1]):
            raise InputError(f"{point!r:.40} is not a point of {width} values")
    return np.array([_channel([row[column] for row in rows]) for column in columns], float).T


def _channel(values: list[tuple[str, str]]) -> list[float]:
    """A value is a place, or after `'` a velocity, or after `"` an acceleration, until the next such mark."""
    places: list[float] = []
    order, state = 0, (0.0, 0.0, 0.0)
    for mark, word in values:
        order = _ORDERS.get(mark, order)
        if len(places) < order + (word == "*"):
            raise InputError(f"`{mark}{word:.40}` refers to points before the start of its trace")
        place = sum(state[:order]) + (state[order] if word == "*" else _number(word))
        state = (place, place - state[0], place - state[0] - state[1])
        places.append(place)
    return places


def _number(word: str) -> float:
    word = "".join(word.split())
    try:
        return float(int(word.replace("#", ""), 16) if "#" in word else word)
    except (OverflowError, ValueError):
        raise InputError(f"`{word:.40}` is not a coordinate") from None
