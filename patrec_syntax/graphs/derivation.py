"""One derivation of a graph: which rule was applied on which nodes, and what each application covers."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from lark import Token

from patrec_base import Array, collector_paused
from patrec_syntax.graphs.flat import FlatGraph
from patrec_syntax.graphs.productions import Production
from patrec_syntax.graphs.text import item_text
from patrec_syntax.inputs.edits import Edit
from patrec_syntax.parsing.derivation import Derivation, Leaf
from patrec_syntax.parsing.events import KIND_BITS, KIND_MASK, READ
from patrec_syntax.parsing.steps import Rewriting, Steps
from patrec_syntax.rules.rule import Rule
from patrec_syntax.trees.tree import ParseTree


class Applied(NamedTuple):
    """A rule at some depth of a derivation, with the node that each of its names stands for."""

    depth: int
    rule: int
    nodes: Mapping[str, Hashable]


class Covered(NamedTuple):
    """A primitive at some depth of a derivation: a label on one node, or an edge on two."""

    depth: int
    symbol: str
    nodes: tuple[Hashable, ...]
    position: int | None = None
    """In the `FlatGraph`. An inserted primitive has none."""


Outline = Sequence[Applied | Covered]
"""A derivation tree, parents first."""


class Use(NamedTuple):
    """A production with all its nodes, and the positions of its primitives if it is matched to an input."""

    production: Production
    nodes: Sequence[Hashable]
    positions: Mapping[int, int | None] = {}
    """By the index of the part."""


def outline_of(uses: Iterable[Use]) -> list[Applied | Covered]:
    """The tree of a leftmost derivation, without its helpers."""
    outline: list[Applied | Covered] = []
    pending: list[int | Covered] = [0]
    for production, nodes, positions in uses:
        depth: Any = pending.pop()
        if production.rule is not None:
            outline.append(Applied(depth, production.rule, dict(zip(production.names, nodes, strict=True))))
            depth += 1
        for index, (symbol, ends) in reversed(list(enumerate(production.parts))):
            on = tuple([nodes[end] for end in ends])
            pending.append(
                depth if isinstance(symbol, int) else Covered(depth, symbol, on, positions.get(index))
            )
        while pending and isinstance(top := pending[-1], Covered):
            outline.append(top)
            pending.pop()
    return outline


@dataclass(frozen=True, eq=False, repr=False)
class Application:
    """One use of a rule. It covers all that its right side derives."""

    rule: Rule
    depth: int
    names: Mapping[str, Hashable]
    """The node of the input that each node of the rule stands for."""
    _derivation: "GraphDerivation"
    _span: range

    @property
    def nodes(self) -> list[Hashable]:
        """The nodes that it covers, those of its left side first."""
        under = (
            entry.nodes if isinstance(entry, Covered) else entry.nodes.values() for entry in self._entries()
        )
        return list(dict.fromkeys(node for nodes in under for node in nodes))

    @property
    def edges(self) -> list[Hashable]:
        """The edges of the input that it covers, as `(u, v)`, or in a multigraph `(u, v, key)`."""
        keys = self._derivation.graph.keys
        covered = (entry for entry in self._entries() if isinstance(entry, Covered) and len(entry.nodes) == 2)
        return [keys[entry.position] for entry in covered if entry.position is not None]

    def __str__(self) -> str:
        return item_text(self.rule.head, (self.names[name] for name in self.rule.nodes))

    def __repr__(self) -> str:
        return f"<Application {self}>"

    def _entries(self) -> Iterator[Applied | Covered]:
        return map(self._derivation.outline.__getitem__, self._span)


class GraphToken(Token):
    """A leaf of the tree. `start_pos` is its position in the graph, and it is on `nodes`."""

    nodes: tuple[Hashable, ...]
    key: Hashable
    """What networkx calls the node or the edge. None if it was inserted."""


@dataclass(frozen=True, eq=False, repr=False)
class GraphDerivation(Derivation):
    """In its `tree`, each subtree's `meta.application` tells what it covers."""

    graph: FlatGraph
    outline: Outline
    corrections: Sequence[Edit] = ()
    is_best: bool = True

    def __getstate__(self) -> dict[str, Any]:
        # A pickled tree has no `meta`, so it is built again.
        return {name: value for name, value in vars(self).items() if name not in ("tree", "placed_tree")}

    @cached_property
    def applications(self) -> list[Application]:
        """Parents first."""
        ends, opened = {}, list[int]()
        for index, entry in enumerate(self.outline):
            while len(opened) > entry.depth:
                ends[opened.pop()] = index
            if isinstance(entry, Applied):
                opened.append(index)
        return [
            Application(
                self.rules[entry.rule],
                entry.depth,
                entry.nodes,
                self,
                range(index, ends.get(index, len(self.outline))),
            )
            for index, entry in enumerate(self.outline)
            if isinstance(entry, Applied)
        ]

    @cached_property
    def symbols(self) -> list[str]:
        """The labels as read: those of nodes and then of edges, in the graph's order, then any inserted."""
        return [entry.symbol for entry in self._covered]

    @cached_property
    def path(self) -> Array:
        path: Array = np.sort(self.arcs.source[self.events[self.events & KIND_MASK == READ] >> KIND_BITS])
        return path

    @cached_property
    def leaves(self) -> list[Leaf]:
        lattice = self.arcs.lattice
        arcs = dict(zip(lattice.starts[self.path].tolist(), self.path.tolist(), strict=True))
        return [Leaf(entry.symbol, *self._span(entry), arcs.get(entry.position)) for entry in self._covered]

    @cached_property
    def edits(self) -> list[Edit]:
        return list(self.corrections)

    @cached_property
    def pattern(self) -> Any:
        """A copy of the input, with its labels as read and its corrections made."""
        import networkx as nx

        source = self.graph.source
        is_multigraph = source.is_multigraph() or any(
            entry.position is None for entry in self._covered if len(entry.nodes) == 2
        )
        graph = ((nx.Graph, nx.DiGraph), (nx.MultiGraph, nx.MultiDiGraph))[is_multigraph][
            source.is_directed()
        ]()
        kept = dict.fromkeys(self.applications[0].nodes)
        for node in {**dict.fromkeys(node for node in self.graph.nodes if node in kept), **kept}:
            graph.add_nodes_from(
                [(node, {k: v for k, v in source.nodes.get(node, {}).items() if k != "label"})]
            )
        for _, symbol, nodes, position in self._covered:
            if len(nodes) == 1:
                graph.nodes[nodes[0]]["label"] = symbol
            elif position is None:
                graph.add_edge(*nodes, label=symbol)
            else:
                key: Any = self.graph.keys[position]
                attributes = source.get_edge_data(*key, default={})  # Its owner may have removed it since.
                graph.add_edges_from([(*key, {**attributes, "label": symbol})])
        return graph

    @cached_property
    def tree(self) -> ParseTree:
        return self._tree(is_placed=False)

    @cached_property
    def placed_tree(self) -> ParseTree:
        """The tree for people to read, with the nodes in each label: `Part(3 7)` for `Part`."""
        return self._tree(is_placed=True)

    @cached_property
    def steps(self) -> Steps:
        """The leftmost derivation. Each symbol of a form is written with its nodes, as `Part(3 7)`."""
        applications, rewritings, read = iter(self.applications), [], 0
        produced: list[list[str]] = [[]]
        for entry in self.outline:
            if isinstance(entry, Covered):
                produced[entry.depth].append(item_text(entry.symbol, entry.nodes))
                read += 1
            else:
                application = next(applications)
                produced[entry.depth].append(str(application))
                produced[entry.depth + 1 :] = [[]]
                rewritings.append(Rewriting(application.rule, read, produced[-1]))
        return Steps(produced[0][0], rewritings)

    def to_svg(self) -> str:
        """The graph, coloured by what covers it, beside the derivation."""
        from patrec_syntax.graphs.drawing.rows import derivation_svg

        return derivation_svg(self)

    @cached_property
    def _covered(self) -> list[Covered]:
        return sorted((entry for entry in self.outline if isinstance(entry, Covered)), key=self._span)

    def _span(self, entry: Covered) -> tuple[int, int]:
        end = len(self.graph.ends)
        return (end, end) if entry.position is None else (entry.position, entry.position + 1)

    def _tree(self, is_placed: bool) -> ParseTree:
        applications = iter(self.applications)
        path: list[Any] = [ParseTree("", [])]
        with collector_paused():
            for entry in self.outline:
                if isinstance(entry, Covered):
                    path[entry.depth].children.append(self._token(entry, is_placed))
                    continue
                application = next(applications)
                subtree = ParseTree(str(application) if is_placed else application.rule.head, [])
                vars(subtree.meta)["application"] = application
                path[entry.depth].children.append(subtree)
                path[entry.depth + 1 :] = [subtree]
        root: ParseTree = path[0].children[0]
        return root

    def _token(self, entry: Covered, is_placed: bool) -> Token:
        start, end = self._span(entry)
        text = item_text(entry.symbol, entry.nodes) if is_placed else entry.symbol
        token = GraphToken("PRIMITIVE", text, start_pos=start, end_pos=end)
        token.nodes = entry.nodes
        token.key = None if entry.position is None else self.graph.keys[entry.position]
        return token
