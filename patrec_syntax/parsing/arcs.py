"""A lattice in one grammar's terms: arcs that carry its primitives, and further arcs for repairs."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from patrec_base import Array, limits, past_limit
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.inputs.lattice import SKIP, Lattice

UNKNOWN = -2
"""What a symbol is read as if the grammar neither names it nor skips it."""


@dataclass(frozen=True)
class Arcs:
    """Arc `a` reads the lattice's arc `source[a]` as `primitive[a]`, which is `SKIP` to read nothing.

    The arcs are sorted by start. Their nodes are the lattice's, unless the pattern is closed.
    """

    lattice: Lattice
    edits: Edits | None
    as_seen: Array
    """For each label of the lattice, the primitive that it is read as without an edit."""
    source: Array
    primitive: Array
    cost: Array
    """Of the substitution or deletion, if the arc is one."""
    starts: Array
    ends: Array
    last: int

    def is_edit(self, arc: int) -> bool:
        return bool(self.primitive[arc] != self.as_seen[self.lattice.labels[self.source[arc]]])

    @cached_property
    def has_one_reading(self) -> bool:
        return self.edits is None and bool((self.starts[1:] != self.starts[:-1]).all())

    def rotations(self) -> "Arcs":
        """The arcs as a ring, cut open at each node in turn. The copies share their first and last node."""
        size, count = self.last, len(self.source)
        if size < 2 or not count:
            return self
        if size * count > limits.chart // 4:
            raise past_limit("the closed pattern is too long to try every starting point", "chart")
        cut, arcs = np.divmod(np.arange(size * count), count)
        whole = (self.ends[arcs] <= cut) | (self.starts[arcs] >= cut)
        cut, arcs = cut[whole], arcs[whole]
        starts = (self.starts[arcs] - cut) % size
        ends = starts + (self.ends - self.starts)[arcs]
        last = size * (size - 1) + 1
        starts = np.where(starts == 0, 0, starts + cut * (size - 1))
        ends = np.where(ends == size, last, ends + cut * (size - 1))
        order = np.argsort(starts, kind="stable")
        kept = self.source[arcs[order]], self.primitive[arcs[order]], self.cost[arcs[order]]
        return Arcs(self.lattice, self.edits, self.as_seen, *kept, starts[order], ends[order], last)


def arcs_for(
    lattice: Lattice, edits: Edits | None, primitives: Mapping[str, int], skips: Callable[[str], bool]
) -> Arcs:
    """`primitives` gives each one's index. `skips` tells which other symbols are passed over for free."""
    known = read_as(lattice.alphabet, primitives, skips)
    if edits is None:
        if (narrowed := lattice.narrowed(known != UNKNOWN)) is not lattice:
            lattice, known = narrowed, read_as(narrowed.alphabet, primitives, skips)
        source = (known[lattice.labels] != UNKNOWN).nonzero()[0]
        read = source, known[lattice.labels[source]], np.zeros(len(source))
    else:
        read = _repairs(lattice, edits, primitives, known == SKIP)
    return Arcs(lattice, edits, known, *read, lattice.starts[read[0]], lattice.ends[read[0]], lattice.last)


def read_as(symbols: Iterable[str], primitives: Mapping[str, int], skips: Callable[[str], bool]) -> Array:
    """Each symbol's primitive, `SKIP` or `UNKNOWN`. One more entry serves the label `SKIP`, which is -1."""
    listed = [primitives.get(name, SKIP if skips(name) else UNKNOWN) for name in symbols]
    return np.array([*listed, SKIP], np.int32)


def _repairs(
    lattice: Lattice, edits: Edits, primitives: Mapping[str, int], skipped: Array
) -> tuple[Array, Array, Array]:
    """Each arc deleted, and read as each primitive: the source, primitive and cost of those allowed."""
    if len(lattice.labels) * len(primitives) > limits.chart:
        raise past_limit("the input has too many arcs to repair under so large an alphabet", "chart")
    costs = np.empty((len(skipped), 1 + len(primitives)))
    costs[:-1, 0] = [edits.deletion(name) for name in lattice.alphabet]
    costs[:-1, 1:] = edits.substitutions(lattice.alphabet, primitives)
    costs[skipped] = [0.0] + [np.inf] * len(primitives)
    source, column = (costs < np.inf)[lattice.labels].nonzero()
    return source, (column - 1).astype(np.int32), costs[lattice.labels[source], column]
