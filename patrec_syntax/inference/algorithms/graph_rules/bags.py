"""A tree decomposition of each sample, made from the top down, as the parser goes.

Each bag adds one node to the border of a piece. Where it can, it adds a neighbour of the border, since an
edge then leads the parser to it. The decomposition has the least width for graphs of treewidth 2 or less.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, combinations, islice
from typing import Any

from patrec_syntax.budget import Budget
from patrec_syntax.graphs.chart.pieces import Pieces, members
from patrec_syntax.graphs.chart.skeleton import is_one_edge, skeleton
from patrec_syntax.graphs.flat import flatten
from patrec_syntax.inputs.labels import likeliest

_MOST_TRIED = 40


@dataclass(frozen=True)
class Bag:
    """Its nodes are numbered from 0: those of its border, and then its own."""

    rank: int
    labels: tuple[str, ...]
    """For each node, with "" for none."""
    edges: list[tuple[str, tuple[int, ...]]] = field(default_factory=list)
    children: list[tuple["Bag", tuple[int, ...]]] = field(default_factory=list)
    """With the nodes of their borders."""


def decomposed(graphs: Sequence[Any]) -> tuple[list[Bag], bool]:
    """The root of each, and whether all are two-terminal series-parallel. If so, a root has the terminals."""
    samples = [_Sample(graph) for graph in graphs]
    terminals = [sample.terminals() for sample in samples]
    if all(terminals):
        return list(map(_Sample.root, samples, terminals)), True
    return [sample.root(()) for sample in samples], False


class _Sample:
    def __init__(self, graph: Any) -> None:
        self._flat = flat = flatten(graph)
        self._edges = [ends for ends in flat.ends if len(ends) == 2]
        self._labels = [""] * len(flat.nodes)
        self._sources: list[list[int]] = [[] for _ in flat.nodes]
        """For each node, where the edges to it start."""
        for ends, label in zip(flat.ends, flat.labels, strict=True):
            if len(ends) == 1:
                self._labels[ends[0]] = likeliest(label)
            elif flat.is_directed:
                self._sources[ends[1]].append(ends[0])
        self._pieces = Pieces(len(flat.nodes), flat.ends, Budget(math.inf))

    def terminals(self) -> tuple[int, ...]:
        """A source and a sink, or else the ends of an edge, or else any two nodes that will do. Or none."""
        nodes = range(len(self._labels))
        left = skeleton(nodes, self._edges)
        if not is_one_edge(left):
            return ()
        sources = [node for node in nodes if not self._sources[node]]
        sinks = sorted(set(nodes).difference(*self._sources))
        pairs = [self._edges[0], tuple(left)]
        if len(sources) == len(sinks) == 1:
            pairs.insert(0, (*sources, *sinks))
        return next(pair for pair in pairs if is_one_edge(skeleton(nodes, self._edges, pair)))

    def root(self, terminals: tuple[int, ...]) -> Bag:
        root = Bag(0, tuple(self._labels[node] for node in terminals))
        parts = list(self._pieces.whole)
        for node in terminals:
            (piece,) = (part for part in parts if self._pieces.inside[part] >> node & 1)
            parts.remove(piece)
            parts += self._pieces.split(piece, node)
        pending = [(root, terminals, tuple(parts))]
        while pending:
            bag, nodes, pieces = pending.pop()
            # The new node comes second, so that the pieces of a chain all run the same way.
            order = (nodes[0], nodes[-1], *nodes[1:-1]) if bag.rank else nodes
            for piece in pieces:
                border = tuple(node for node in order if node in self._pieces.border[piece])
                if self._pieces.inside[piece]:
                    border = self._oriented(piece, border)
                    own = *border, self._next_node(piece, border)
                    child = Bag(len(border), tuple(self._labels[node] for node in own))
                    bag.children.append((child, tuple(map(nodes.index, border))))
                    pending.append((child, own, self._pieces.split(piece, own[-1])))
                elif len(ends := self._flat.ends[piece]) == 2:
                    ends = ends if self._flat.is_directed else (border[0], border[-1])
                    bag.edges.append((likeliest(self._flat.labels[piece]), tuple(map(nodes.index, ends))))
        return root

    def _oriented(self, piece: int, border: tuple[int, ...]) -> tuple[int, ...]:
        """A piece between two nodes of a directed graph runs from the one that fewer of its edges come to."""
        if len(border) != 2:
            return border
        first, second = (
            any(self._pieces.inside[piece] >> source & 1 for source in self._sources[node]) for node in border
        )
        return border[::-1] if first and not second else border

    def _next_node(self, piece: int, border: tuple[int, ...]) -> int:
        pieces, inside = self._pieces, self._pieces.inside[piece]
        if not border:
            sources = [node for node in members(inside) if not self._sources[node]]
            return min(sources or members(inside), key=lambda node: pieces.adjacent[node].bit_count())
        if len(border) == 2 and (cut := next(pieces.cut_nodes(piece, *border), None)) is not None:
            return cut

        def width(node: int) -> tuple[int, int]:
            parts = [part for part in pieces.split(piece, node) if pieces.inside[part]]
            links = sum(pieces.adjacent[node] >> other & 1 for other in border)
            return max((len(pieces.border[part]) for part in parts), default=0), -links

        return min(islice(self._candidates(piece, border), 1 if len(border) == 1 else _MOST_TRIED), key=width)

    def _candidates(self, piece: int, border: tuple[int, ...]) -> Iterator[int]:
        around = sorted(
            (self._pieces.adjacent[node] & self._pieces.inside[piece] for node in border), key=int.bit_count
        )
        cuts = (islice(self._pieces.cut_nodes(piece, *pair), 1) for pair in combinations(border[:4], 2))
        return chain(*map(members, around), *cuts)
