"""A stage is one step of a scorer: a function from rows to rows, whose parameters are plain arrays."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, dataclass_transform

from numpy.typing import NDArray

from patrec_base import InputError
from patrec_stat.arrays import Floats, Ints, softmax


@dataclass_transform(frozen_default=True, eq_default=False)
class Stage(ABC):
    """Subclasses are frozen dataclasses. Their `kind` and the names of their fields are the stored format."""

    kind: ClassVar[str]
    takes_missing: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, eq=False, repr=False)(cls)

    @abstractmethod
    def __call__(self, rows: Floats) -> Floats:
        """Transform rows, which must be left as they are."""

    @abstractmethod
    def width(self, inputs: int) -> int:
        """How many columns come out when `inputs` go in. Raises InputError if the arrays do not fit."""

    def compile(self) -> None:  # noqa: B027
        """Start the stage's kernels, if it has any, because a large batch is coming."""

    def probabilities(self, rows: Floats) -> Floats:
        """The posteriors, when this stage is the last and so gives log scores."""
        return softmax(self(rows))

    def require(self, condition: object, what: str) -> None:
        if not condition:
            raise InputError(f"the scorer is damaged: its {self.kind} stage needs {what}")

    def require_shape(self, array: NDArray[Any], *shape: int | None) -> None:
        """`None` stands for any length but 0."""
        fits = array.ndim == len(shape) and all(
            found > 0 if wanted is None else found == wanted
            for found, wanted in zip(array.shape, shape, strict=True)
        )
        self.require(fits, f"an array of shape {shape}, not {array.shape}".replace("None", "any"))

    def require_indices(self, indices: Ints, limit: int, lowest: int = 0) -> None:
        self.require(((indices >= lowest) & (indices < limit)).all(), f"indices from {lowest} to {limit - 1}")


def run(stages: Iterable[Stage], rows: Floats) -> Floats:
    """Apply stages one after another."""
    for stage in stages:
        rows = stage(rows)
    return rows


def width_after(stages: Iterable[Stage], inputs: int) -> int:
    """How many columns come out of a chain of stages. Raises InputError if they do not fit together."""
    for stage in stages:
        inputs = stage.width(inputs)
    return inputs
