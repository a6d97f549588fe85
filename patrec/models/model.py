"""What recognition asks of a model."""

import os
from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable

from patrec_syntax import Grammar, Lattice


@runtime_checkable
class Model(Protocol):
    """Anything with these members is a model, and an entry point in `patrec.models` can name it."""

    @property
    def alphabet(self) -> tuple[str, ...]:
        """The primitives that its lattices may hold."""

    @property
    def grammars(self) -> Mapping[str, Grammar]:
        """The grammars to use when none is given, by the name of their class."""

    def lattice(self, x: Any) -> Lattice:
        """Every plausible reading of a pattern, with its probability."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model file, or raise PatrecError if this model cannot be stored."""
