"""docs/python.md has every public name, with its real signature, and `help()` has something for each."""

import inspect
import re
from importlib import import_module
from operator import attrgetter
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
_, *_PARTS = re.split(r"^## (\w+)$", PAGE, flags=re.MULTILINE)
SECTIONS = dict(zip(_PARTS[::2], _PARTS[1::2], strict=True))

each_package = pytest.mark.parametrize("package", ["patrec", "patrec_syntax", "patrec_stat"])


def entries(package):
    """The name and any signature of each thing in the first column of a package's tables."""
    cells = re.findall(r"^\| (`.*?) \|", SECTIONS[package], re.MULTILINE)
    return re.findall(r"`([\w.]+)(\(.*?\))?`", " ".join(cells))


def plain_signature(function):
    """Without types and `self`."""
    own = [one for one in inspect.signature(function).parameters.values() if one.name != "self"]
    return str(inspect.Signature([one.replace(annotation=one.empty) for one in own]))


@each_package
def test_the_names_are_those_that_the_package_exports(package):
    borrowed = re.findall(r"`(\w+)`", " ".join(re.findall(r"It also has .*", SECTIONS[package])))
    listed = {name.split(".")[0] for name, _ in entries(package)} | (set(borrowed) - set(SECTIONS))
    assert listed == set(import_module(package).__all__)


@each_package
def test_each_signature_is_the_real_one(package):
    shown, real = {}, {}
    for name, signature in entries(package):
        thing = attrgetter(name)(import_module(package))
        if signature or inspect.isroutine(thing):
            shown[name], real[name] = signature, plain_signature(thing)
    assert shown == real


@each_package
def test_each_function_and_class_has_a_docstring(package):
    things = {name: attrgetter(name)(import_module(package)) for name, _ in entries(package)}
    # A dataclass that has none is given its signature.
    bare = [name for name, one in things.items() if (one.__doc__ or f"{name}(").startswith(f"{name}(")]
    assert bare == []
