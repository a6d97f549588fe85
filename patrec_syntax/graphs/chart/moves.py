"""The ways in which each kind of step can go on towards a goal."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, islice, pairwise
from typing import Any, TypeAlias

from patrec_syntax.graphs.chart.host import Host
from patrec_syntax.graphs.chart.pieces import members
from patrec_syntax.graphs.chart.profiles import NONE
from patrec_syntax.graphs.chart.program import Bind, Call, Choose, Read, Split
from patrec_syntax.graphs.chart.tables import Guide, Tables
from patrec_syntax.graphs.productions import Production

Nodes: TypeAlias = tuple[int, ...]
Region: TypeAlias = tuple[int, ...]
"""Pieces, in order."""
Goal: TypeAlias = tuple[int, Nodes, Region]
"""That this step, on these nodes of the input, derives exactly these pieces."""
Move: TypeAlias = tuple[Any, float, float, Iterable[Goal]]
"""What is chosen, its log weight, its slack, and the goals that are left."""
_Share: TypeAlias = tuple[list[int], int, int]
"""Pieces with one border, and the least and the most of them that the left of a split can take."""


class Moves:
    """A `Choose` chooses the index of an option, a `Bind` a node, and a `Read` an atom with its reading."""

    def __init__(
        self, tables: Tables, slacks: Mapping[Production, float], host: Host, is_hasty: bool = False
    ) -> None:
        """If `is_hasty`, a node that could be one of the host's terminals is looked for nowhere else."""
        self.tables = tables
        self.host = host
        self._slacks = slacks
        self.is_hasty = is_hasty
        self._pieces = host.pieces
        self._budget = host.budget
        self._stars = [
            (tables.roles_of(star), sum(1 << node for node in nodes)) for star, nodes in host.stars.items()
        ]
        self._able: dict[int, int] = {}
        self._fitting: dict[
            tuple[int, tuple[tuple[int, int], ...]], list[tuple[int, float, float, Call | None]]
        ] = {}
        self._by_step: dict[type, Any] = {
            Read: self._read,
            Choose: self._choose,
            Bind: self._bind,
            Split: self._split,
        }

    def towards(self, goal: Goal) -> Iterator[Move]:
        step = self.tables.steps[goal[0]]
        self._budget.spend(3 + len(goal[2]) // 10)
        moves: Iterator[Move] = self._by_step[type(step)](step, *goal)
        return moves

    def _read(self, step: Read, _: int, nodes: Nodes, region: Region) -> Iterator[Move]:
        if len(region) == 1:
            for reading in self.host.readings(
                region[0], step.label, tuple([nodes[end] for end in step.ends])
            ):
                yield (region[0], reading), reading.logp, reading.slack, ()

    def _choose(self, step: Choose, index: int, nodes: Nodes, region: Region) -> Iterator[Move]:
        counts = {border: len(pieces) for border, pieces in self._by_border(nodes, region).items()}
        key = index, tuple(counts.items())
        if key not in self._fitting:
            self._budget.spend(len(step.options))
            self._fitting[key] = [
                (
                    option,
                    sum(one.logp for one in taken.origin),
                    sum(self._slacks[one] for one in taken.origin),
                    call,
                )
                for option, (taken, call) in enumerate(step.options)
                if self.tables.fit(call).allows(counts)
            ]
        for option, logp, slack, call in self._fitting[key]:
            yield option, logp, slack, [_goal(call, nodes, region)] if call else ()

    def _bind(self, step: Bind, index: int, nodes: Nodes, region: Region) -> Iterator[Move]:
        guide, inside = self.tables.guide(index, step), self._pieces.inside
        allowed = self._nodes_with(guide.role)
        for known in guide.neighbours:
            allowed &= self._pieces.adjacent[nodes[known]]
        if not allowed:
            return
        # A piece or a node that nothing further on can take must be dealt with here.
        borders, later = (
            self.tables.fit(step.then).by_border,
            self._nodes_with(self.tables.roles_under[step.then.step]),
        )
        misfits = [
            piece
            for border, own in self._by_border(nodes, region).items()
            if border not in borders
            for piece in own
        ]
        stranded = sum(inside[piece] for piece in region) & ~later
        if len(misfits) > 1 or stranded & stranded - 1:
            return
        for piece in misfits or region:
            for node in self._candidates(piece, inside[piece] & allowed & (stranded or -1), guide, nodes):
                parts = [*(other for other in region if other != piece), *self._pieces.split(piece, node)]
                yield node, 0.0, 0.0, [_goal(step.then, (*nodes, node), tuple(sorted(parts)))]

    def _candidates(self, piece: int, allowed: int, guide: Guide, nodes: Nodes) -> Iterator[int]:
        border = self._pieces.border[piece]
        for start, end, is_first in guide.cuts if allowed & allowed - 1 else ():
            if nodes[start] in border and nodes[end] in border:
                cuts = islice(
                    self._pieces.cut_nodes(piece, nodes[start], nodes[end]), 1 if is_first else None
                )
                return (node for node in cuts if allowed >> node & 1)
        return self._likeliest_first(allowed, border)

    def _likeliest_first(self, allowed: int, border: Nodes) -> Iterator[int]:
        """The terminals of a series-parallel graph, and then the nodes with the most edges to the border."""
        yield from members(terminals := allowed & self.host.terminals)
        if terminals and self.is_hasty:
            return
        tiers = [allowed := allowed ^ terminals]
        for node in border:
            around = self._pieces.adjacent[node]
            tiers = [allowed, *(more | fewer & around for fewer, more in pairwise([*tiers, 0]))]
        for tier in reversed(tiers):
            yield from members(allowed & tier)
            allowed &= ~tier

    def _split(self, step: Split, _: int, nodes: Nodes, region: Region) -> Iterator[Move]:
        left, right = self.tables.fit(step.left), self.tables.fit(step.right)
        taken: list[int] = []
        shares: list[_Share] = []
        for border, pieces in self._by_border(nodes, region).items():
            ours, theirs = left.by_border.get(border, NONE), right.by_border.get(border, NONE)
            least, most = max(ours[0], len(pieces) - theirs[1]), min(ours[1], len(pieces) - theirs[0])
            if least > most:
                return
            if least == len(pieces):
                taken += pieces
            elif most:
                shares.append((pieces, int(least), int(most)))
        first = self.tables.first_pieces(step)
        latest = region[int(first) - 1] if first <= len(region) else None
        least, most = (
            max(left.total[0], len(region) - right.total[1]),
            min(left.total[1], len(region) - right.total[0]),
        )
        for chosen in _selections(taken, shares, least, most):
            self._budget.spend(1 + len(chosen) // 10)
            if latest is None or (chosen and min(chosen) <= latest):
                yield None, 0.0, 0.0, _sides(step, nodes, region, chosen)

    def _by_border(self, nodes: Nodes, region: Region) -> dict[int, list[int]]:
        """The pieces by the nodes that they touch, as a bit set of the step's own numbers for those."""
        border, labels = self._pieces.border, self._pieces.labels
        groups: dict[Nodes, list[int]] = {}
        found = {}
        for piece in region:
            if piece in labels:
                found[-1 << nodes.index(*border[piece])] = [piece]
            else:
                groups.setdefault(border[piece], []).append(piece)
        for touched, own in groups.items():
            found[sum([1 << nodes.index(node) for node in touched])] = own
        return found

    def _nodes_with(self, roles: int) -> int:
        """The nodes that can have one of these roles."""
        if roles not in self._able:
            self._able[roles] = sum(nodes for own, nodes in self._stars if own & roles)
        return self._able[roles]


def _goal(call: Call, nodes: Nodes, region: Region) -> Goal:
    return call.step, tuple([nodes[node] for node in call.nodes]), region


def _sides(step: Split, nodes: Nodes, region: Region, chosen: list[int]) -> Iterator[Goal]:
    """The second goal takes longer to make, and is seldom asked for."""
    yield _goal(step.left, nodes, tuple(sorted(chosen)))
    taken = set(chosen)
    yield _goal(step.right, nodes, tuple([piece for piece in region if piece not in taken]))


def _selections(taken: list[int], shares: Sequence[_Share], least: float, most: float) -> Iterator[list[int]]:
    """Each way to take some of every share as well, the smallest first. There may be too many to list."""
    if not shares:
        if least <= len(taken) <= most:
            yield taken
        return
    (pieces, low, high), *rest = shares
    fewest = max(low, least - len(taken) - sum(share[2] for share in rest))
    room = min(high, most - len(taken) - sum(share[1] for share in rest))
    for count in range(int(fewest), int(room) + 1):
        for more in combinations(pieces, count):
            yield from _selections([*taken, *more], rest, least, most)
