"""Detectors by name. A method's module, and scikit-learn with it, is imported when it is first asked for.

A class anywhere in this package that is declared as `class Mine(Detector, name="mine")` is a method.
Other packages add detectors as entry points of the group `patrec.detectors`. They cannot replace one of ours.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from functools import cache
from inspect import signature
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, cast

import numpy as np

from patrec_base import InputError, PatrecError
from patrec_stat.scoring.layers import fused
from patrec_stat.scoring.scorer import Scorer

_DECLARATION = re.compile(r"""^class (\w+)\([^)]*\bname=["']([\w-]+)["']""", re.MULTILINE)


class _Methods(Mapping[str, type[Any]]):
    """Each detector's estimator class, by its name. `make_detector` makes one and checks its options."""

    def __getitem__(self, name: str) -> type[Any]:
        if name in _built_in():
            return cast(type[Any], resolve_name(_built_in()[name]))
        entry = _plug_ins()[name]
        try:
            return cast(type[Any], entry.load())
        except Exception as error:
            raise PatrecError(
                f"the detector {name!r} could not be loaded from {entry.value}: {error}"
            ) from error

    def __contains__(self, name: object) -> bool:
        return name in _built_in() or name in _plug_ins()

    def __iter__(self) -> Iterator[str]:
        return iter({**_built_in(), **_plug_ins()})

    def __len__(self) -> int:
        return sum(1 for _ in self)


METHODS: Mapping[str, type[Any]] = _Methods()


def make_detector(name: str, /, **options: Any) -> Any:
    """An unfitted estimator. Raises InputError for an unknown name, or an unknown or unusable option."""
    if name not in METHODS:
        raise InputError(f"there is no detector named {name!r}; {_choices(name, sorted(METHODS))}")
    method = METHODS[name]
    known = signature(method).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in known.values())
    for option in options:
        if option not in known and not takes_any:
            raise InputError(f"the detector {name!r} has no option {option!r}; {_choices(option, known)}")
    detector = method(**options)
    if hasattr(detector, "check_options"):
        detector.check_options()
    return detector


def scorer_of(fitted: Any) -> Scorer:
    """The plain arrays that predict as a fitted classifier does. Raises PatrecError if it cannot be stored.

    It may be one of our detectors, a scorer, or a scikit-learn classifier or pipeline of a supported kind.
    """
    if isinstance(scorer := getattr(fitted, "scorer_", fitted), Scorer):
        return scorer
    from patrec_stat.conversion import classifier_stages
    from patrec_stat.conversion.support import refusal

    if not hasattr(fitted, "classes_"):
        raise refusal(fitted, "it is not a fitted classifier")
    if len(fitted.classes_) < 2 or np.ndim(fitted.classes_[0]):
        raise refusal(fitted, "it must choose one of two or more classes for each row")
    stages = fused(classifier_stages(fitted))
    # A pipeline counts the features of its first step, which has none if it is "passthrough".
    steps = [fitted, *(step for _, step in getattr(fitted, "steps", []))]
    features = next(step.n_features_in_ for step in steps if hasattr(step, "n_features_in_"))
    return Scorer(np.array(fitted.classes_), features, stages)


@cache
def _built_in() -> dict[str, str]:
    """Where each of our own detectors is, as `module:Class`."""
    root = Path(__file__).parent
    return {
        name: f"{'.'.join(file.relative_to(root.parent).with_suffix('').parts)}:{method}"
        for file in sorted(root.rglob("[!.]*.py"))
        for method, name in _DECLARATION.findall(file.read_text("utf-8"))
    }


def _plug_ins() -> dict[str, Any]:
    # Importing this takes as long as importing the rest of the package.
    from importlib.metadata import entry_points

    return {entry.name: entry for entry in sorted(entry_points(group="patrec.detectors"), key=str)}


def _choices(wrong: str, known: Iterable[str]) -> str:
    names = {name.lower(): name for name in known}
    guesses = get_close_matches(str(wrong).lower(), names, n=1)
    suggestion = "".join(f"did you mean {names[guess]!r}? " for guess in guesses)
    return suggestion + (f"choose from {', '.join(names.values())}" if names else "it takes none")
