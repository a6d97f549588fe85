"""One labelled pattern, and how the label of a line is cut into symbols."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Example:
    """`pattern` is an image's path, an array or a text. `name` identifies the example in output.

    An empty label marks a pattern that has no right reading.
    """

    pattern: Path | NDArray[Any] | str
    label: str
    name: str


def label_symbols(labels: Iterable[str]) -> list[tuple[str, ...]]:
    """Cut the labels of lines: all at spaces if any has one, and otherwise by character.

    >>> label_symbols(["12", "3"])
    [('1', '2'), ('3',)]
    >>> label_symbols(["sin 1", "12"])
    [('sin', '1'), ('12',)]
    """
    words = [label.split() for label in labels]
    spaced = any(len(parts) > 1 for parts in words)
    return [tuple(parts if spaced else "".join(parts)) for parts in words]
