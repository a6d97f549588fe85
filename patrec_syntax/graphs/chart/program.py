"""Productions cut into steps that each decide one thing. This is a tree decomposition of each right side.

A step works on some nodes that are already known, which it numbers from 0. Right sides share equal steps.
"""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from patrec_base import limits, past_limit
from patrec_syntax.graphs.chart.canonical import Alternative
from patrec_syntax.graphs.productions import ROOT, Part


class Call(NamedTuple):
    """A step, by its index, on some of the caller's nodes."""

    step: int
    nodes: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Read:
    """Cover one node label or one edge. An edge on one node is a loop."""

    label: str
    ends: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Choose:
    """Take one of a nonterminal's alternatives. One with no parts calls nothing."""

    options: list[tuple[Alternative, Call | None]] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Bind:
    """Find one more node of the right side. It is numbered `rank`, after those that are known."""

    rank: int
    then: Call


@dataclass(frozen=True, slots=True)
class Split:
    """Share the pieces out between two sets of parts that have no unknown node in common."""

    left: Call
    right: Call
    left_parts: Container[int]
    is_ordered: bool = False
    """Whether the left must take one of the first pieces."""
    base: int | None = None
    """The step that may need some of those first pieces for itself."""


Step: TypeAlias = Read | Choose | Bind | Split


def calls_of(step: Step) -> list[Call]:
    if isinstance(step, Choose):
        return [call for _, call in step.options if call]
    if isinstance(step, Split):
        return [step.left, step.right]
    return [step.then] if isinstance(step, Bind) else []


def steps_for(alternatives: Sequence[Alternative]) -> list[Step]:
    """The first step derives the whole graph. Each nonterminal's heaviest alternatives come first."""
    planner = _Planner()
    planner.nonterminal(ROOT)
    for one in sorted(alternatives, key=lambda one: -sum(production.logp for production in one.origin)):
        planner.add(one)
    return planner.steps


class _Planner:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._indices: dict[object, int] = {}
        self._unplanned: list[tuple[int, int, tuple[Part, ...]]] = []

    def nonterminal(self, number: int) -> int:
        return self._index(number, Choose())

    def add(self, one: Alternative) -> None:
        call = None
        if one.last is not None:
            others = [index for index in range(len(one.parts)) if index != one.last]
            sides = self._sides(one.parts, others, one.rank)
            base = None if one.base is None else self.nonterminal(one.base)
            call = Call(
                self._index(one, Split(*sides, frozenset(others), True, base)), tuple(range(one.rank))
            )
        elif one.parts:
            call = self._call(one.parts, range(one.rank))
        choose = self.steps[self.nonterminal(one.head)]
        assert isinstance(choose, Choose)
        choose.options.append((one, call))
        while self._unplanned:
            index, rank, parts = self._unplanned.pop()
            self.steps[index] = self._plan(rank, parts)

    def _index(self, key: object, step: Step) -> int:
        if key not in self._indices:
            if len(self.steps) >= limits.states:
                raise past_limit("the graph grammar is too large to parse with", "states")
            self._indices[key] = len(self.steps)
            self.steps.append(step)
        return self._indices[key]

    def _call(self, parts: Sequence[Part], known: Container[int]) -> Call:
        """The step that derives these parts. It is planned later, so that a long rule needs no recursion."""
        nodes = dict.fromkeys([node for part in parts for node in part.nodes])
        given = tuple([node for node in nodes if node in known])
        number = {node: index for index, node in enumerate({**dict.fromkeys(given), **nodes})}
        own = tuple([Part(symbol, tuple([number[node] for node in ends])) for symbol, ends in parts])
        if len(parts) == 1 and len(given) == len(nodes):
            symbol, ends = own[0]
            return Call(
                self.nonterminal(symbol) if isinstance(symbol, int) else self._index(own, Read(symbol, ends)),
                given,
            )
        if (len(given), own) not in self._indices:
            self._unplanned.append((len(self.steps), len(given), own))
        return Call(self._index((len(given), own), Choose()), given)

    def _plan(self, rank: int, parts: tuple[Part, ...]) -> Step:
        first = _first_group(rank, parts)
        if len(first) < len(parts):
            return Split(*self._sides(parts, first, rank), frozenset(first))
        node = _next_node(rank, parts)
        step, nodes = self._call(parts, {*range(rank), node})
        return Bind(rank, Call(step, tuple(min(one, rank) for one in nodes)))

    def _sides(self, parts: Sequence[Part], left: Sequence[int], rank: int) -> tuple[Call, Call]:
        taken = set(left)
        right = [part for index, part in enumerate(parts) if index not in taken]
        return self._call([parts[index] for index in left], range(rank)), self._call(right, range(rank))


def _first_group(rank: int, parts: Sequence[Part]) -> list[int]:
    """A primitive on known nodes, which fails soonest, or else all that unknown nodes join to part 0."""
    on_node: dict[int, list[int]] = {}
    for index, (symbol, nodes) in enumerate(parts):
        if isinstance(symbol, str) and max(nodes) < rank:
            return [index]
        for node in nodes:
            on_node.setdefault(node, []).append(index)
    group, pending = set(), [0]
    while pending:
        group.add(index := pending.pop())
        for node in parts[index].nodes:
            pending += on_node.pop(node, ()) if node >= rank else ()
    return sorted(group)


def _next_node(rank: int, parts: Sequence[Part]) -> int:
    """The unknown node with the most edges to known ones, and then with the most nonterminals on those."""
    edges, links = Counter[int](), Counter[int]()
    for symbol, nodes in parts:
        for node in nodes:
            if node >= rank:
                links[node] += min(nodes) < rank
                edges[node] += min(nodes) < rank and isinstance(symbol, str)
    return max(links, key=lambda node: (edges[node], links[node]))
