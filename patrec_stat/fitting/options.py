"""Estimators declare their options as annotated fields, and the annotations say which values are allowed."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, dataclass_transform, get_args, get_origin

import numpy as np
from sklearn.base import BaseEstimator

from patrec_base import InputError


@dataclass(frozen=True)
class Allowed:
    """The values that an option may take, in words and as a test."""

    words: str
    test: Callable[[Any], object]


def _is_count(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) > 0


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) < np.inf


def _is_counts(value: Any) -> bool:
    return _is_count(value) or (
        isinstance(value, list | tuple) and len(value) > 0 and all(map(_is_count, value))
    )


def _is_seed(value: Any) -> bool:
    whole = isinstance(value, Integral) and 0 <= int(value) < 2**32
    return whole or value is None or isinstance(value, np.random.RandomState)


Count = Annotated[int, Allowed("a whole number above 0", _is_count)]
Counts = Annotated[int | tuple[int, ...], Allowed("one or more whole numbers above 0", _is_counts)]
Positive = Annotated[float, Allowed("a number above 0", lambda value: _is_number(value) and value > 0)]
NonNegative = Annotated[float, Allowed("a number, 0 or more", _is_number)]
Fraction = Annotated[float, Allowed("at least 0 and under 1", lambda value: _is_number(value) and value < 1)]
Flag = Annotated[bool, Allowed("true or false", lambda value: isinstance(value, int | np.bool_))]
Seed = Annotated[Any, Allowed("a whole number from 0 to 2³² − 1", _is_seed)]


def as_tuple(counts: Counts) -> tuple[int, ...]:
    """An option of one or more counts, as a tuple."""
    return tuple(np.atleast_1d(counts).tolist())


@dataclass_transform(kw_only_default=True, eq_default=False)
class Configurable(BaseEstimator):  # type: ignore[misc]
    """A scikit-learn estimator whose subclasses are dataclasses, so that no `__init__` has to be written."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        dataclass(kw_only=True, eq=False, repr=False)(cls)

    def check_options(self) -> None:
        """Raise InputError if an option has a value that its annotation does not allow."""
        for option in fields(self):
            allowed, value = _allowed(option.type), getattr(self, option.name)
            if not allowed.test(value):
                raise InputError(f"the option {option.name} must be {allowed.words}, not {value!r}")


def _allowed(annotation: Any) -> Allowed:
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Annotated and isinstance(parts[1], Allowed):
        return parts[1]
    if origin is Literal:
        return Allowed(" or ".join(map(repr, parts)), lambda value: isinstance(value, str) and value in parts)
    if origin in (Union, UnionType):
        choices = [_allowed(part) for part in parts]
        words = " or ".join(choice.words for choice in choices)
        return Allowed(words, lambda value: any(choice.test(value) for choice in choices))
    if annotation is NoneType:
        return Allowed("None", lambda value: value is None)
    return Allowed("anything", lambda value: True)
