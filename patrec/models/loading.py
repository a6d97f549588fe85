"""Models by path or by name: those that ship, and those that other packages add by an entry point."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

from patrec.models.archive import Archive, read_archive
from patrec.models.classifier import Classifier
from patrec.models.ink_reader import InkReader
from patrec.models.model import Model
from patrec.models.reader import Reader
from patrec_base import InputError, LimitError, PatrecError

_GROUP = "patrec.models"
_SHIPPED = {"handwriting": Path(__file__).with_name("handwriting.patrec")}
_KINDS: dict[str, Callable[[Archive], Model | Classifier]] = {
    Reader.KIND: Reader.from_archive,
    InkReader.KIND: InkReader.from_archive,
    Classifier.KIND: Classifier.from_archive,
}
_ODD_SETTING = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
"""What comes of using a value that is missing, or of another type than was stored."""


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
    except _ODD_SETTING as error:
        raise InputError(f"cannot load {source}: it is damaged: {error!r}") from error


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
    from importlib.metadata import entry_points

    plugins = entry_points(group=_GROUP)
    if name not in plugins.names:
        names = ", ".join([*_SHIPPED, "outline", "rapidocr", *sorted(plugins.names)])
        raise InputError(f"there is no model file {name!r} and no model of that name; the names are: {names}")
    model = plugins[name].load()()
    if not isinstance(model, Model | Classifier):
        raise InputError(f"the plug-in {name!r} gave a {type(model).__name__}, which is not a model")
    return model
