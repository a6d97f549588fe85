"""Folders that hold one file a method, so that adding a file adds the method."""

import pkgutil
from importlib import import_module
from types import ModuleType


def names_in(package: str) -> list[str]:
    """The name of each file, with `-` for `_`. A file that starts with `_` is a helper, and has none."""
    modules = pkgutil.iter_modules(import_module(package).__path__)
    return sorted(module.name.replace("_", "-") for module in modules if not module.name.startswith("_"))


def module_in(package: str, name: str) -> ModuleType | None:
    """None unless the folder lists the name, so that no name from a model file can import anything else."""
    return import_module(f"{package}.{name.replace('-', '_')}") if name in names_in(package) else None
