"""Models by path or by name: those that ship, and those that other packages add by an entry point."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from patrec.models.archive import Archive, read_archive
from patrec.models.classifier import Classifier
from patrec.models.model import Model
from patrec.models.readers.images import Reader
from patrec.models.readers.ink import InkReader
from patrec.unpacking import ODD_VALUE
from patrec_base import InputError, LimitError, PatrecError
from patrec_syntax.rules.diagnostics import did_you_mean

_GROUP = "patrec.models"
_SHIPPED = {"handwriting": Path(__file__).with_name("handwriting.patrec")}
_KINDS: dict[str, Callable[[Archive], Model | Classifier]] = {
    Reader.KIND: Reader.from_archive,
    InkReader.KIND: InkReader.from_archive,
    Classifier.KIND: Classifier.from_archive,
}


def load(source: str | os.PathLike[str]) -> Model | Classifier:
    """The model in a file, or of a name. A named model is loaded once. Raises InputError if there is none."""
    if isinstance(source, str) and (source in _SHIPPED or not Path(source).is_file()):
        return _named(source)
    archive = read_archive(source)
    if archive.kind not in _KINDS:
        raise InputError(f"{source} holds a model of the unknown kind {archive.kind!r}; upgrade patrec")
    try:
        return _KINDS[archive.kind](archive)
    except LimitError:
        raise
    except PatrecError as error:
        raise InputError(f"cannot load {source}: {error}") from error
    except ODD_VALUE as error:
        raise InputError(f"cannot load {source}: it is damaged: {error!r}") from error


def model_names() -> list[str]:
    """The names that `load` takes: patrec's own models, and then those of plug-ins."""
    return list(dict.fromkeys([*_SHIPPED, "outline", "rapidocr", *sorted(_plug_ins().names)]))


def _plug_ins() -> Any:
    from importlib.metadata import entry_points

    return entry_points(group=_GROUP)


@cache
def _named(name: str) -> Model | Classifier:
    if name in _SHIPPED:
        return load(_SHIPPED[name])
    if name == "outline":
        from patrec.shapes.outline import Outline

        return Outline.shipped()
    if name == "rapidocr":
        from patrec.ocr.rapid import RapidOcr

        return RapidOcr.installed()
    if name not in model_names():
        raise InputError(f"there is no model file {name!r} and no model of that name; {_hint(name)}")
    entry = _plug_ins()[name]
    try:
        make = entry.load()
    except (ImportError, AttributeError) as error:
        raise InputError(f"the plug-in {name!r} could not be loaded from {entry.value}: {error}") from error
    model = make()
    if not isinstance(model, Model | Classifier):
        raise InputError(f"the plug-in {name!r} gave a {type(model).__name__}, which is not a model")
    return model


def _hint(name: str) -> str:
    known = [*model_names(), *map(str, Path(name).parent.glob("*.patrec"))]
    return did_you_mean(name, known) or f"the names are: {', '.join(model_names())}"
