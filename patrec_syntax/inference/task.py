"""What every method of inference is given, and how it checks its own options."""

import math
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Generic, TypeAlias, TypeVar

from patrec_base import InputError

Sample = TypeVar("Sample")
String: TypeAlias = tuple[str, ...]


@dataclass(frozen=True)
class Task(Generic[Sample]):
    """Samples of one kind, with their repeats. There is a positive, and none is also a negative."""

    positives: tuple[Sample, ...]
    negatives: tuple[Sample, ...] = ()
    smooth: bool = False
    """Give every pattern over the alphabet some probability."""
    seed: int = 0
    effort: float = 1.0
    """Scales the work that a search may do. Work is counted in steps, so that any machine learns the same."""

    def __str__(self) -> str:
        """How many samples there are, for a grammar's comment."""
        count = len(self.positives) + len(self.negatives)
        negatives = f" positive and {len(self.negatives):,} negative" if self.negatives else ""
        return f"{len(self.positives):,}{negatives} sample{'s' * (count > 1)}"

    @property
    def is_lenient(self) -> bool:
        """Whether what is learned may accept every pattern, even before it is smoothed."""
        return self.smooth and not self.negatives

    @cached_property
    def alphabet(self: "Task[String]") -> tuple[str, ...]:
        """The symbols of all the strings, sorted."""
        return tuple(sorted({symbol for string in self.positives + self.negatives for symbol in string}))


def whole_number(name: str, value: object, least: int = 1, most: float = math.inf) -> int:
    """An option's value. Raises InputError unless it is within these bounds."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        bounds = f"from {least} to {most:,}" if most < math.inf else f"of {least} or more"
        raise InputError(f"`{name}` is a whole number {bounds}, not {value!r:.60}")
    return int(value)
