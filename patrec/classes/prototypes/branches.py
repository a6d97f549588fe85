"""The lattice in which the general parser finds what `alignment.align` does: one branch a prototype."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from patrec_base import Array
from patrec_syntax import Lattice
from patrec_syntax.inputs.lattice import numbered


@dataclass(frozen=True, eq=False)
class Branch:
    """One way to offer an input to one prototype.

    Its first arc carries the symbol of the whole prototype. Under `texts.edits_text` nothing can be
    substituted and only strays can be deleted, so the branch serves that prototype's alternative alone.
    """

    whole: str | None
    """None makes the first arc one that any grammar passes over."""
    entry: float
    """The cost of the first arc."""
    symbols: Sequence[str]
    reading: Array
    """As in `alignment.Prices`. A segment that costs infinity gets no arc."""
    strays: Sequence[str]
    """For each step, the symbol under which it can be deleted."""

    def arcs(self) -> tuple[Array, Array, Array, Array]:
        """Their first steps, the steps after their last, their costs, and their places in `names`."""
        steps = np.arange(len(self.strays))
        fits = steps + np.arange(self.reading.shape[1])[:, None] < len(steps)
        symbols, spans, starts = (fits & (self.reading < np.inf)).nonzero()
        return (
            np.concatenate([[-1], steps, starts]),
            np.concatenate([[0], steps + 1, starts + spans + 1]),
            np.concatenate([[self.entry], np.zeros(len(steps)), self.reading[symbols, spans, starts]]),
            np.concatenate([[0], 1 + steps, 1 + len(steps) + symbols]),
        )

    @property
    def names(self) -> list[str | None]:
        return [self.whole, *self.strays, *self.symbols]


def lattice_of(branches: Sequence[Branch]) -> tuple[Lattice, Array]:
    """The branches side by side, and the branch of each arc. Spans count steps; a first arc's is empty."""
    alphabet, numbers = numbered(name for branch in branches for name in branch.names)
    last = 1 + sum(len(branch.strays) for branch in branches)
    rows, node, name = [], 1, 0
    for number, branch in enumerate(branches):
        starts, ends, costs, places = branch.arcs()
        nodes = (
            np.where(starts < 0, 0, node + starts),
            np.where(ends == len(branch.strays), last, node + ends),
        )
        rows.append(
            (*nodes, numbers[name + places], -costs, starts.clip(0), ends, np.full(len(costs), number))
        )
        node, name = node + len(branch.strays), name + len(branch.names)
    columns = [np.concatenate(column) for column in zip(*rows, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    starts, ends, labels, logps, first, after, owners = (column[order] for column in columns)
    spans = np.column_stack([first, after])
    lattice = Lattice(last, starts.astype(np.int32), ends.astype(np.int32), labels, logps, alphabet, spans)
    return lattice, owners
