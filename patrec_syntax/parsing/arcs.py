"""A lattice in one grammar's terms: arcs that carry its primitives, and further arcs for repairs."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from patrec_base import Array, limits, past_limit
from patrec_syntax.inputs.edits import Edits
from patrec_syntax.inputs.lattice import SKIP, Lattice
from patrec_syntax.inputs.spelling import FORMS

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

    def renumbered(self, events: Array, own: "Arcs") -> Array:
        """The events of a derivation that was found over its `own` part of these arcs, in terms of all."""
        return events

    def rotations(self) -> "Arcs":
        """The arcs as a ring, cut open at each node in turn. The copies share their first and last node."""
        size, count = self.last, len(self.source)
        if size < 2 or not count:
            return self
        if size * count > limits.chart // 4:
            raise past_limit("the closed pattern is too long to try every starting point", "chart")
        last, firsts, rests = size * (size - 1) + 1, [], []
        for cut in range(size):
            after, whole = self.starts.searchsorted(cut), (self.ends <= cut).nonzero()[0]
            arcs = np.concatenate([np.arange(after, count), whole], dtype=np.int32)
            starts = (self.starts[arcs] - cut) % size
            ends = starts + (self.ends[arcs] - self.starts[arcs])
            leaving, offset = starts.searchsorted(1), cut * (size - 1)
            ends = np.where(ends == size, last, ends + offset)
            copy = np.array([arcs, np.where(starts == 0, 0, starts + offset), ends], np.int32)
            firsts.append(copy[:, :leaving])
            rests.append(copy[:, leaving:])
        arcs, starts, ends = np.hstack(firsts + rests)
        kept = self.source[arcs], self.primitive[arcs], self.cost[arcs]
        return Arcs(self.lattice, self.edits, self.as_seen, *kept, starts, ends, last)


def arcs_for(
    lattice: Lattice,
    edits: Edits | None,
    primitives: Mapping[str, int],
    skips: Callable[[str], bool],
    alike: Array | None = None,
) -> Arcs:
    """`primitives` gives each one's index. `skips` tells which other symbols are passed over for free.

    Of the primitives that have the same number in `alike`, an arc is repaired only to the cheapest.
    """
    known = read_as(lattice.alphabet, primitives, skips)
    if edits is None:
        if (narrowed := lattice.narrowed(known != UNKNOWN)) is not lattice:
            lattice, known = narrowed, read_as(narrowed.alphabet, primitives, skips)
        primitive = known[lattice.labels]
        source = (primitive != UNKNOWN).nonzero()[0]
        read = source, primitive[source], np.zeros(len(source))
    else:
        read = _repairs(lattice.labels, _costs(lattice.alphabet, edits, primitives, known, alike))
    return Arcs(lattice, edits, known, *read, lattice.starts[read[0]], lattice.ends[read[0]], lattice.last)


def read_as(symbols: Iterable[str], primitives: Mapping[str, int], skips: Callable[[str], bool]) -> Array:
    """Each symbol's primitive, `SKIP` or `UNKNOWN`. One more entry serves the label `SKIP`, which is -1."""

    def read(name: str) -> int:
        if not name.isascii():
            for form in FORMS:
                if (spelled := unicodedata.normalize(form, name)) in primitives:
                    return primitives[spelled]
        return SKIP if skips(name) else UNKNOWN

    listed = [primitives[name] if name in primitives else read(name) for name in symbols]
    return np.array([*listed, SKIP], np.int32)


def _costs(
    alphabet: Sequence[str], edits: Edits, primitives: Mapping[str, int], known: Array, alike: Array | None
) -> Array:
    """For each label, the cost of deleting it and then of reading it as each primitive."""
    _require_room(len(known) * len(primitives) // 4)
    costs = np.empty((len(known), 1 + len(primitives)))
    costs[:-1, 0] = [edits.deletion(name) for name in alphabet]
    costs[:-1, 1:] = edits.substitutions(alphabet, primitives)
    costs[known == SKIP] = np.inf
    named = (known != UNKNOWN).nonzero()[0]
    costs[named, known[named] + 1] = 0.0
    if alike is not None:
        for row in costs[:, 1:]:
            order = np.lexsort((row, alike))
            row[order[1:][alike[order[1:]] == alike[order[:-1]]]] = np.inf
    return costs


def _repairs(labels: Array, costs: Array) -> tuple[Array, Array, Array]:
    """The source, primitive and cost of each repair that is allowed."""
    allowed = costs < np.inf
    sizes = allowed.sum(axis=1)
    counts = sizes[labels]
    _require_room(counts.sum())
    listed = allowed.nonzero()[1].astype(np.int32) - 1
    source, firsts = np.arange(len(labels)).repeat(counts), sizes.cumsum()[labels] - counts.cumsum()
    entries = firsts[source] + np.arange(len(source))
    return source, listed[entries], costs[allowed][entries]


def _require_room(repairs: int) -> None:
    if repairs > min(limits.chart // 4, 2**28):  # An event has 28 bits for its arc.
        raise past_limit("the input has too many arcs to repair under so large an alphabet", "chart")
