"""What every method of inference is given."""

from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeAlias, TypeVar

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

    @cached_property
    def alphabet(self: "Task[String]") -> tuple[str, ...]:
        """The symbols of all the strings, sorted."""
        return tuple(sorted({symbol for string in self.positives + self.negatives for symbol in string}))
