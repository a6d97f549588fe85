"""Checking what a model file holds against what a part of a model expects. Kernels check no index."""

import operator
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from patrec_base import Array, InputError

_LAYOUT = re.compile(r"(\w+)\[(.*)\](.*)")
_BOUND = re.compile(r"([<>]=?) *(-?\w+)")
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_LARGEST_SETTING = 1e9
_LARGEST_ITEM = 1e15
"""Sums of squares of such numbers still fit in single precision."""


def require(is_sound: object, what: str) -> None:
    """`what` says what is wrong otherwise."""
    if not is_sound:
        raise InputError(f"it is damaged: {what}")


def checked_arrays(given: Mapping[str, Array], layouts: Mapping[str, str], **sizes: int) -> dict[str, Array]:
    """The arrays that `layouts` names: finite, contiguous, and of its types, shapes and bounds.

    A size is a number or a name. A name that `sizes` lacks stands for the length that it first meets.
    Without an upper bound, which may be `inf`, numbers must be of a size that can be squared and summed.

    >>> layouts = {"points": "float32[rows, 2]", "owners": "int64[rows] >= 0 < classes"}
    >>> checked_arrays({"points": np.ones((2, 2)), "owners": np.array([0, 3])}, layouts, classes=3)
    Traceback (most recent call last):
    patrec_base.errors.InputError: it is damaged: the array `owners` is not int64[rows] >= 0 < classes
    """
    checked = {}
    for name, layout in layouts.items():
        require(name in given, f"the array `{name}` is missing")
        array = _conformed(given[name], layout, sizes)
        if array is None:
            raise InputError(f"it is damaged: the array `{name}` is not {layout}")
        checked[name] = array
    return checked


def checked_number(value: Any, low: float = 0, high: float = _LARGEST_SETTING) -> float:
    """A setting that must be a number from `low` to `high`."""
    require(
        type(value) in (int, float) and low <= value <= high, f"{value!r:.40} is not from {low} to {high}"
    )
    return float(value)


def checked_texts(value: Any) -> list[str]:
    """A setting that must be a list of texts."""
    require(
        isinstance(value, list) and all(type(item) is str for item in value), "a list of texts is missing"
    )
    return list(value)


def _conformed(array: Array, layout: str, sizes: dict[str, int]) -> Array | None:
    ((dtype, shape, bounds),) = _LAYOUT.findall(layout)
    lengths = shape.split(", ")
    if array.ndim != len(lengths) or not np.can_cast(array.dtype, dtype, "same_kind"):
        return None
    for length, found in zip(lengths, array.shape, strict=True):
        if found != (int(length) if length.isdigit() else sizes.setdefault(length, found)):
            return None
    with np.errstate(over="ignore"):
        array = np.ascontiguousarray(array, dtype)
    is_within = all(
        _TESTS[sign](array, sizes[bound] if bound in sizes else float(bound)).all()
        for sign, bound in _BOUND.findall(bounds)
    )
    is_modest = "<" in bounds or float(np.abs(array).max(initial=0)) < _LARGEST_ITEM
    return array if is_within and is_modest else None
