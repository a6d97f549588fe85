"""Looking up how to convert an estimator, and saying why one cannot be."""

from collections.abc import Callable, Mapping
from typing import Any

from patrec_base import PatrecError
from patrec_stat.scoring.stage import Stage

Converters = Mapping[str, Callable[[Any], list[Stage]]]


def refusal(model: object, reason: str) -> PatrecError:
    return PatrecError(f"a {type(model).__name__} cannot be stored: {reason}")


def kind_of(model: object) -> str:
    """The name of a class of scikit-learn's own. A subclass of one may predict differently, and has none."""
    return type(model).__name__ if type(model).__module__.startswith("sklearn.") else ""


def convert(model: object, converters: Converters) -> list[Stage]:
    if kind_of(model) not in converters:
        supported = ", ".join(sorted(converters))
        raise refusal(
            model, f"in its place patrec can store its own estimators, and scikit-learn's {supported}"
        )
    return converters[kind_of(model)](model)
