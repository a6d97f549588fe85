"""A scorer's stored form: a description for JSON, and named arrays. Unpacking runs no stored code.

The description is `{"version", "classes", "features", "stages"}`. A stage is its `kind` and its fields, with
a name in place of each array. Later releases may add kinds and fields with defaults, and change no others.
"""

import math
from collections.abc import Mapping
from dataclasses import MISSING, fields
from typing import Any, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

from patrec_base import InputError
from patrec_stat.arrays import Floats, Ints
from patrec_stat.scoring.columns import Extremes, Mixture, Pairwise, Products
from patrec_stat.scoring.convolution import Convolutions
from patrec_stat.scoring.gaussians import DiagonalGaussians, Gaussians
from patrec_stat.scoring.kernels import KernelSums, Windows
from patrec_stat.scoring.layers import Activation, Dense, Logarithm, Rescale
from patrec_stat.scoring.neighbours import Neighbours
from patrec_stat.scoring.scorer import Scorer
from patrec_stat.scoring.stage import Stage
from patrec_stat.scoring.staircase import Staircase
from patrec_stat.scoring.trees import Trees

VERSION = 1
_STAGES: list[type[Stage]] = [
    Activation,
    Convolutions,
    Dense,
    DiagonalGaussians,
    Extremes,
    Gaussians,
    KernelSums,
    Logarithm,
    Mixture,
    Neighbours,
    Pairwise,
    Products,
    Rescale,
    Staircase,
    Trees,
    Windows,
]
_KINDS = {stage.kind: stage for stage in _STAGES}

Arrays = Mapping[str, NDArray[Any]]


def pack(scorer: Scorer) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """A description that JSON can hold, and the arrays that it names. The names are safe as file names."""
    arrays: dict[str, NDArray[Any]] = {}
    description = {
        "version": VERSION,
        "classes": [_describe(label, "class", arrays) for label in scorer.classes_],
        "features": int(scorer.n_features_in_),
        "stages": _describe(scorer.stages, "stage", arrays),
    }
    return description, arrays


def unpack(description: Mapping[str, Any], arrays: Arrays) -> Scorer:
    """The scorer that `pack` was given. Raises InputError if it is damaged or from a newer release."""
    _require(isinstance(description, Mapping), "its description is not a table")
    version = _read(description.get("version"), int, arrays)
    if version > VERSION:
        raise InputError(
            f"the scorer has format {version}, and this patrec reads up to {VERSION}; upgrade it"
        )
    features = _read(description.get("features"), int, arrays)
    _require(version > 0 and features > 0, "its version and its number of features must be positive")
    try:
        stages = _read(description.get("stages"), tuple[Stage, ...], arrays)
        return Scorer(_classes(description.get("classes")), features, stages)
    except RecursionError:
        raise InputError("the scorer is damaged: its stages are nested too deeply") from None


def _describe(value: Any, name: str, arrays: dict[str, NDArray[Any]]) -> Any:
    if isinstance(value, Stage):
        parts = {
            field: _describe(getattr(value, field), f"{name}-{field}", arrays) for field in _fields(value)
        }
        return {"kind": value.kind, **parts}
    if isinstance(value, tuple):
        return [_describe(item, f"{name}-{index}", arrays) for index, item in enumerate(value)]
    if isinstance(value, np.ndarray):
        arrays[name] = value
        return name
    return value.item() if isinstance(value, np.generic) else value


def _read(value: Any, wanted: Any, arrays: Arrays) -> Any:
    """Rebuild a value of the type that a stage's field is annotated with."""
    if wanted is Stage:
        return _stage(value, arrays)
    if wanted in (Floats, Ints):
        return _array(value, wanted, arrays)
    if get_origin(wanted) is tuple:
        _require(isinstance(value, list), "a list is missing")
        return tuple(_read(item, get_args(wanted)[0], arrays) for item in value)
    allowed = (int, float) if wanted is float else (wanted,)
    _require(type(value) in allowed, f"{value!r:.40} is not of type {wanted.__name__}")
    _require(wanted is str or abs(value) < (2**31 if wanted is int else 1e300), "a number is out of range")
    return wanted(value)


def _stage(entry: Any, arrays: Arrays) -> Stage:
    _require(isinstance(entry, Mapping), "a stage is not a table")
    kind = _read(entry.get("kind"), str, arrays)
    if kind not in _KINDS:
        raise InputError(
            f"the scorer has a stage of the unknown kind {kind!r:.40}; a newer patrec may read it"
        )
    known = _fields(_KINDS[kind])
    given = set(entry) - {"kind"}
    needed = {name for name, field in known.items() if field.default is MISSING}
    _require(needed <= given <= set(known), f"its {kind} stage must have the fields {', '.join(known)}")
    return _KINDS[kind](**{name: _read(entry[name], known[name].type, arrays) for name in sorted(given)})


def _array(name: Any, wanted: Any, arrays: Arrays) -> NDArray[Any]:
    _require(isinstance(name, str) and name in arrays, f"the array {name!r:.40} is missing")
    array = np.asarray(arrays[name])
    _require(array.dtype.kind in ("f" if wanted == Floats else "iu"), f"the array {name} has the wrong type")
    _require(np.isfinite(array).all(), f"the array {name} holds NaN or infinity")
    # Kernels know only these types, in the machine's own byte order.
    native = np.intp if wanted == Ints else np.float32 if array.itemsize <= 4 else np.float64
    return np.asarray(array, dtype=native, order="C")


def _classes(labels: Any) -> NDArray[Any]:
    _require(isinstance(labels, list) and labels, "it has no classes")
    kinds = {type(label) for label in labels}
    _require(
        len(kinds) == 1 and kinds <= {str, int, float, bool}, "its classes are not all text or all numbers"
    )
    _require(len(set(labels)) == len(labels), "it names a class twice")
    _require(kinds != {float} or all(map(math.isfinite, labels)), "a class is not finite")
    return np.array(labels)


def _fields(stage: Any) -> dict[str, Any]:
    return {field.name: field for field in fields(stage)}


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise InputError(f"the scorer is damaged: {fault}")
