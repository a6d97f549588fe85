"""Ink as a value, from the lists and dictionaries that programs keep it in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from patrec_base import Array, InputError

_MOST_CHANNELS = 8


@dataclass(frozen=True, eq=False, repr=False)
class Ink:
    """Strokes in the order of writing, each of shape (points, 2), with y pointing down. One may be empty."""

    strokes: tuple[Array, ...]

    def __len__(self) -> int:
        return len(self.strokes)

    def __repr__(self) -> str:
        return f"<Ink of {len(self)} strokes>"


def as_ink(x: Any) -> Ink:
    """A list of strokes, one stroke alone, or a dict with `strokes`.

    A point is `[x, y]`, perhaps followed by time or pressure, or a dict with `x` and `y`. A stroke may
    also be a dict with `points`, or columns: `[xs, ys]`, or a dict with the lists `x` and `y`.

    >>> as_ink([[[0, 0], [0, 9]], [{"x": 4, "y": 4, "t": 80}]]).strokes[1].tolist()
    [[4.0, 4.0]]
    """
    if isinstance(x, Ink):
        return x
    strokes: Any = x.get("strokes") if isinstance(x, Mapping) else x
    if not _is_list(strokes):
        raise InputError(f"ink is a list of strokes, each a list of [x, y], unlike {x!r:.60}")
    if len(strokes) and _is_point(strokes[0]):
        strokes = [strokes]
    if _are_columns(strokes):
        strokes = [dict(zip("xy", stroke, strict=False)) for stroke in strokes]
    return Ink(tuple(_points(stroke, number) for number, stroke in enumerate(strokes, 1)))


def _is_list(x: Any) -> bool:
    return (
        bool(x.ndim)
        if isinstance(x, np.ndarray)
        else isinstance(x, Sequence) and not isinstance(x, str | bytes)
    )


def _is_point(x: Any) -> bool:
    return (
        isinstance(x.get("x"), Real)
        if isinstance(x, Mapping)
        else _is_list(x) and len(x) > 0 and isinstance(x[0], Real)
    )


def _are_columns(strokes: Sequence[Any]) -> bool:
    """Whether each stroke is its xs, its ys and perhaps its times: points would be short, and all alike."""
    if not all(_is_list(stroke) and len(stroke) in (2, 3) and _is_list(stroke[0]) for stroke in strokes):
        return False
    lengths = {len(stroke[0]) for stroke in strokes}
    return bool(lengths) and (max(lengths) > _MOST_CHANNELS or (len(lengths) > 1 and max(lengths) > 4))


def _rows(stroke: Any) -> Any:
    if isinstance(stroke, Mapping):
        stroke = stroke["points"] if "points" in stroke else list(zip(stroke["x"], stroke["y"], strict=True))
    is_named = len(stroke) and isinstance(stroke[0], Mapping)
    return [(point["x"], point["y"]) for point in stroke] if is_named else stroke


def _points(stroke: Any, number: int) -> Array:
    try:
        rows = _rows(stroke)
        points: Array = np.array(rows, float)[:, :2] if len(rows) else np.zeros((0, 2))
    except (IndexError, KeyError, OverflowError, TypeError, ValueError):
        points = np.zeros((0, 0))
    if points.shape[1:] != (2,):
        raise InputError(f"stroke {number} is not a list of [x, y]: {stroke!r:.60}")
    if not np.isfinite(points).all():
        raise InputError(f"stroke {number} has a point that is not a finite number")
    return points


def resampled(stroke: Array, count: int) -> Array:
    """So many points at equal distances along a stroke, whatever rate it was sampled at."""
    along = np.concatenate([[0], np.hypot(*np.diff(stroke, axis=0).T).cumsum()])
    wanted = np.arange(count) * (along[-1] / (count - 1))
    return np.column_stack([np.interp(wanted, along, coordinate) for coordinate in stroke.T])
