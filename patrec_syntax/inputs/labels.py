"""The labels of trees and graphs, which may be uncertain, and the lattice that holds their alternatives."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import TypeAlias

from patrec_base import InputError
from patrec_syntax.inputs.lattice import Lattice

Label: TypeAlias = str | tuple[tuple[str, float], ...]
"""A primitive, or several with their probabilities, the likeliest first."""


def as_label(value: object) -> Label:
    """A mapping gives probabilities. Anything else is one primitive, by its text.

    >>> as_label({"O": 0.25, "0": 0.75, "8": 0}), as_label(7)
    ((('0', 0.75), ('O', 0.25)), '7')
    """
    if isinstance(value, str) or not isinstance(value, Mapping):  # The first test is far quicker.
        if value is None or not str(value):
            raise InputError("a label cannot be empty")
        return str(value)
    if not all(isinstance(share, Real) and 0 <= float(share) < math.inf for share in value.values()):
        raise InputError(f"the probabilities of a label must be numbers, 0 or more, and not {dict(value)}")
    choices = [(str(as_label(name)), float(share)) for name, share in value.items() if share > 0]
    if not choices:
        raise InputError("an uncertain label needs a primitive whose probability is above 0")
    return tuple(sorted(choices, key=lambda choice: (-choice[1], choice[0])))


def likeliest(label: Label) -> str:
    return label if isinstance(label, str) else label[0][0]


def lattice_of(labels: Sequence[Label]) -> Lattice:
    """One position for each label, and one arc for each of its alternatives."""
    if all(isinstance(label, str) for label in labels):
        return Lattice.from_symbols(labels)
    return Lattice.from_arcs(
        (position, position + 1, name, math.log(share))
        for position, label in enumerate(labels)
        for name, share in ([(label, 1.0)] if isinstance(label, str) else label)
    )
