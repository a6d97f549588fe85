"""The pieces that a graph falls into when some of its nodes are known.

A piece is a node label or an edge on known nodes, or else a connected set of unknown nodes with all that is
on them. One hyperedge of a rule derives a piece whole or not at all. Sets of nodes are integers, a bit each.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

from patrec_syntax.budget import Budget

_NODES_PER_STEP = 6
_FIRST_ALLOWANCE = 8


def members(nodes: int) -> Iterator[int]:
    while nodes:
        lowest = nodes & -nodes
        yield lowest.bit_length() - 1
        nodes ^= lowest


class Pieces:
    """Pieces are numbered as they are found. The first ones are the labels and edges, in the order given."""

    def __init__(self, node_count: int, ends: Sequence[tuple[int, ...]], budget: Budget) -> None:
        self.width = 1 + node_count // 4000
        """How much more each step costs for the length of these integers."""
        budget.spend(len(ends) + node_count * self.width**2 // 4)
        self.inside = [0] * len(ends)
        """For each piece, its unknown nodes."""
        self.border = [tuple(sorted(set(own))) for own in ends]
        """For each piece, the known nodes that it touches."""
        self.labels = {index for index, own in enumerate(ends) if len(own) == 1}
        self.adjacent = [0] * node_count
        self._at: list[list[tuple[int, int]]] = [[] for _ in range(node_count)]
        for index, own in enumerate(self.border):
            for node, other in zip(own, reversed(own), strict=True):
                self._at[node].append((index, other))
                self.adjacent[node] |= (node != other) << other
        self._budget = budget
        self._walked = 0
        self._numbers: dict[int, int] = {}
        self._splits: dict[tuple[int, int], tuple[int, ...]] = {}

    @cached_property
    def whole(self) -> tuple[int, ...]:
        """The pieces when no node is known."""
        found, rest = [], (1 << len(self.adjacent)) - 1
        while rest:
            component, _ = self._flood(rest & -rest, rest, len(self.adjacent))
            found.append(self._piece(component, ()))
            rest ^= component
        return tuple(found)

    def split(self, piece: int, node: int) -> tuple[int, ...]:
        """What a piece falls into when this node of it becomes known."""
        if (piece, node) not in self._splits:
            rest, known = self.inside[piece] ^ 1 << node, sorted((*self.border[piece], node))
            found = [index for index, other in self._at[node] if other in known]
            found += [self._piece(part, known) for part in self._components(rest, self.adjacent[node] & rest)]
            self._splits[piece, node] = tuple(found)
            steps, self._walked = divmod(self._walked, _NODES_PER_STEP)
            self._budget.spend((steps + 3 + len(self._at[node])) * self.width)
        return self._splits[piece, node]

    def cut_nodes(self, piece: int, start: int, end: int) -> Iterator[int]:
        """The nodes on every path through a piece from one node of its border to another, in order."""
        inside, adjacent = self.inside[piece], self.adjacent
        entry = adjacent[start] & inside
        is_narrow = not entry & entry - 1
        if is_narrow:
            yield entry.bit_length() - 1  # This spares a walk over the whole piece, as along a chain.
        path = self._path(entry, adjacent[end], inside)
        ahead = sum(1 << node for node in path)
        beside, touched = inside ^ ahead, entry
        for node in path:
            while frontier := touched & beside:
                beside ^= frontier
                touched |= self._around(frontier)
            ahead ^= 1 << node
            is_passed = touched & ahead or (inside ^ beside ^ ahead ^ 1 << node) & adjacent[end]
            if not is_passed and not (is_narrow and node == path[0]):
                yield node
            touched |= adjacent[node]

    def _piece(self, inside: int, known: Sequence[int]) -> int:
        number = self._numbers.setdefault(inside, len(self.inside))
        if number == len(self.inside):
            self.inside.append(inside)
            self.border.append(tuple([node for node in known if self.adjacent[node] & inside]))
        return number

    def _components(self, nodes: int, seeds: int) -> list[int]:
        """Each holds a seed. The searches take turns, so that the largest component is never walked."""
        found, allowance = [], _FIRST_ALLOWANCE
        while seeds & seeds - 1:
            waiting = seeds
            while waiting and seeds & seeds - 1:
                seed = waiting & -waiting
                reached, is_whole = self._flood(seed, nodes, allowance)
                waiting, seeds = waiting & ~reached, seeds & ~reached
                if is_whole:
                    found.append(reached)
                    nodes ^= reached
                else:
                    seeds |= seed
            allowance *= 4
        return [*found, nodes] if seeds else found

    def _flood(self, seed: int, nodes: int, allowance: int) -> tuple[int, bool]:
        """What a search of about so many nodes reaches, and whether that is a whole component."""
        frontier, rest = seed, nodes ^ seed
        while frontier and allowance > 0:
            allowance -= frontier.bit_count()
            frontier = self._around(frontier) & rest
            rest ^= frontier
        return nodes ^ rest, not frontier

    def _path(self, starts: int, ends: int, nodes: int) -> list[int]:
        layers, nodes = [starts], nodes ^ starts
        while not layers[-1] & ends:
            layers.append(self._around(layers[-1]) & nodes)
            nodes ^= layers[-1]
        path = []
        for layer in reversed(layers):
            path.append((layer & ends).bit_length() - 1)
            ends = self.adjacent[path[-1]]
        return path[::-1]

    def _around(self, nodes: int) -> int:
        self._walked += nodes.bit_count() + 2
        adjacent, around = self.adjacent, 0
        while nodes:
            node = nodes.bit_length() - 1
            around |= adjacent[node]
            nodes ^= 1 << node
        return around
