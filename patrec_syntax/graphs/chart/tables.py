"""A program with what its profiles tell the search: which pieces a call can take, and where a node can be."""

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

from patrec_syntax.digraphs import close
from patrec_syntax.graphs.chart import profiles as measures
from patrec_syntax.graphs.chart.canonical import Alternative
from patrec_syntax.graphs.chart.profiles import (
    ALL_PIECES,
    NONE,
    PIECES,
    Interval,
    Profile,
    profiles_of,
    seen_by,
)
from patrec_syntax.graphs.chart.program import Bind, Call, Split, calls_of, steps_for


class Fit(NamedTuple):
    """How many pieces a call can take: of those that touch each set of nodes, and in all."""

    by_border: dict[int, Interval]
    """A node label has the negative of its border, since no other piece can stand in for it."""
    total: Interval

    def allows(self, counts: Mapping[int, int]) -> bool:
        return (
            counts.keys() <= self.by_border.keys()
            and self.total[0] <= sum(counts.values()) <= self.total[1]
            and all(low <= counts.get(border, 0) <= high for border, (low, high) in self.by_border.items())
        )


class Star(NamedTuple):
    """What is at one node of the input. An undirected graph has only a degree."""

    degree: int
    out: int | None
    labels: frozenset[str] | None
    """What its label may be read as, if it has one."""


class Role(NamedTuple):
    """What may be at a node of a rule, once everything on it is derived."""

    degree: Interval
    out: Interval
    in_: Interval
    label_count: Interval
    labels: frozenset[str]

    def allows(self, star: Star) -> bool:
        counts = [(star.degree, self.degree), (int(star.labels is not None), self.label_count)]
        if star.out is not None:
            counts += [(star.out, self.out), (star.degree - star.out, self.in_)]
        is_named = star.labels is None or not self.labels.isdisjoint(star.labels)
        return is_named and all(low <= count <= high for count, (low, high) in counts)


class Cut(NamedTuple):
    """In a piece that touches two known nodes, the new node must be on every path between them."""

    start: int
    end: int
    is_first: bool
    """Whether it must be the first such node from `start`."""


class Guide(NamedTuple):
    """Where to look for the node of a `Bind`."""

    role: int
    neighbours: list[int]
    """The known nodes that it has an edge to."""
    cuts: list[Cut]


class Tables:
    """The entries for a step are made when the search first comes to it."""

    def __init__(self, alternatives: Sequence[Alternative]) -> None:
        self.steps = steps_for(alternatives)
        self.profiles = profiles_of(self.steps)
        self.width = max((step.rank for step in self.steps if isinstance(step, Bind)), default=0)
        """No graph of the grammar has a larger treewidth."""
        self._fits: dict[Call | None, Fit] = {}
        self._guides: dict[int, Guide] = {}
        self._roles_of: dict[Star, int] = {}
        roles: dict[Role, int] = {}
        self._own_role = [0] * len(self.steps)
        callers: list[list[int]] = [[] for _ in self.steps]
        for index, step in enumerate(self.steps):
            for call in calls_of(step):
                callers[call.step].append(index)
            if isinstance(step, Bind):
                self._own_role[index] = roles.setdefault(
                    _role(self._inner(step), 1 << step.rank), 1 << len(roles)
                )
        self._roles = roles
        self.roles_under = close(list(self._own_role), callers)
        """For each step, the roles of all the nodes that it can derive, as a bit set."""

    def fit(self, call: Call | None) -> Fit:
        if call not in self._fits:
            profile = seen_by(call, self.profiles)
            spans = (profile or {}).items()
            by_border = {mask: span for (measure, mask), span in spans if measure == PIECES}
            by_border |= {-mask: span for (measure, mask), span in spans if measure == measures.LABELS}
            self._fits[call] = Fit(by_border, (1, 0) if profile is None else profile.get(ALL_PIECES, NONE))
        return self._fits[call]

    def guide(self, index: int, step: Bind) -> Guide:
        if index not in self._guides:
            inner, bit = self._inner(step), 1 << step.rank
            joined = [
                node for node in range(step.rank) if inner.get((measures.EDGES, bit | 1 << node), NONE)[0]
            ]
            cuts = [] if joined else _cuts(inner, step.rank, self.fit(step.then).by_border)
            self._guides[index] = Guide(self._own_role[index], joined, cuts)
        return self._guides[index]

    def first_pieces(self, step: Split) -> float:
        """The left of the split must take one of the first so many pieces."""
        if not step.is_ordered:
            return math.inf
        return 1 if step.base is None else 1 + (self.profiles[step.base] or {}).get(ALL_PIECES, NONE)[1]

    def roles_of(self, star: Star) -> int:
        """The roles that a node can have, as a bit set."""
        if star not in self._roles_of:
            self._roles_of[star] = sum(bit for role, bit in self._roles.items() if role.allows(star))
        return self._roles_of[star]

    def _inner(self, step: Bind) -> Profile:
        return seen_by(step.then, self.profiles) or {}


def _role(inner: Profile, bit: int) -> Role:
    degree, out, in_, count = (
        inner.get((name, bit), NONE) for name in (measures.DEGREE, measures.OUT, measures.IN, measures.LABELS)
    )
    labels = frozenset(name[1:] for name, mask in inner if mask == bit and name[0] == measures.NAMED)
    return Role(degree, out, in_, count, labels)


def _cuts(inner: Profile, rank: int, borders: Collection[int]) -> list[Cut]:
    """Those that leave one node to try come first."""
    cuts, borders = [], [border for border in borders if border > 0]
    for start, end in permutations(range(rank), 2):
        near = 1 << rank | 1 << start
        if not any(border & near == near and border >> end & 1 for border in borders):
            routes = sum(
                inner.get((measures.ROUTES, border), NONE)[0] for border in borders if border & near == near
            )
            cuts.append(Cut(start, end, routes >= 2))
    return sorted(cuts, key=lambda cut: not cut.is_first)
