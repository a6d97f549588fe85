"""A lattice in one grammar's terms: arcs that carry its primitives, and further arcs for repairs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from patrec_syntax.bounds import limits, past_limit
from patrec_syntax.digraphs import Array
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.inputs.lattice import SKIP, Lattice

_UNKNOWN = -2


@dataclass(frozen=True)
class Arcs:
    """Arc `a` reads the lattice's arc `source[a]` as `primitive[a]`, which is `SKIP` to read nothing."""

    lattice: Lattice
    edits: Edits | None
    source: Array
    primitive: Array
    cost: Array
    """Of the substitution or deletion, if the arc is one."""
    as_seen: Array
    """For each label of the lattice, the primitive that it is read as without an edit."""

    def is_edit(self, arc: int) -> bool:
        return bool(self.primitive[arc] != self.as_seen[self.lattice.labels[self.source[arc]]])

    @cached_property
    def has_one_reading(self) -> bool:
        starts = self.lattice.starts
        return self.edits is None and bool((starts[1:] != starts[:-1]).all())

    @cached_property
    def scores(self) -> Array:
        scores: Array = self.lattice.logps[self.source] - self.cost
        return scores


def arcs_for(
    lattice: Lattice, edits: Edits | None, primitives: Mapping[str, int], skips: Callable[[str], bool]
) -> Arcs:
    """`primitives` gives each primitive's index. `skips` tells which other symbols are passed over for free."""
    # One entry past the alphabet serves the arcs without a symbol, whose label is -1.
    listed = [primitives.get(name, SKIP if skips(name) else _UNKNOWN) for name in lattice.alphabet]
    known = np.array([*listed, SKIP], np.int32)
    if edits is None:
        primitive = known[lattice.labels]
        source = (primitive != _UNKNOWN).nonzero()[0]
        return Arcs(lattice, None, source, primitive[source], np.zeros(len(source)), known)
    if len(lattice.labels) * len(primitives) > limits.chart:
        raise past_limit("the input has too many arcs to repair under so large an alphabet", "chart")
    costs = np.empty((len(known), 1 + len(primitives)))
    costs[:-1, 0] = [edits.deletion(name) for name in lattice.alphabet]
    costs[:-1, 1:] = edits.substitutions(lattice.alphabet, primitives)
    costs[known == SKIP] = [0.0] + [np.inf] * len(primitives)
    source, column = (costs < np.inf)[lattice.labels].nonzero()
    return Arcs(
        lattice, edits, source, (column - 1).astype(np.int32), costs[lattice.labels[source], column], known
    )
