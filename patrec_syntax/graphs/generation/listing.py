"""Listing the graphs of a grammar: the smallest, and all those of a finite grammar.

The size of a graph is the number of its nodes, node labels and edges together.
"""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple

from patrec_syntax.budget import Budget
from patrec_syntax.digraphs import components_of
from patrec_syntax.graphs.derivation import Covered, Outline, Use, outline_of
from patrec_syntax.graphs.flat import assemble
from patrec_syntax.graphs.productions import ROOT, Production, by_head, children_of, productions_of, smallest

if TYPE_CHECKING:
    from patrec_syntax.grammar import Grammar


class Expansion(NamedTuple):
    """A derivation by itself. Its graph has the nodes 0, 1, 2 and so on."""

    logp: float
    outline: Outline
    node_count: int

    @property
    def is_graph(self) -> bool:
        """False if the rules put two labels on one node, which no graph has."""
        labelled = [nodes for _, nodes in self.primitives if len(nodes) == 1]
        return len(set(labelled)) == len(labelled)

    @property
    def primitives(self) -> list[tuple[str, tuple[Any, ...]]]:
        return [(entry.symbol, entry.nodes) for entry in self.outline if isinstance(entry, Covered)]

    @property
    def graph(self) -> Any | None:
        """A directed multigraph, if it is a graph at all."""
        return assemble(range(self.node_count), self.primitives) if self.is_graph else None


def shortest(grammar: "Grammar", max_length: int | None = None) -> Iterator[Any]:
    """The graphs in order of size, each once however its nodes are numbered."""
    import networkx as nx

    seen: dict[str, list[Any]] = {}
    for expansion in expansions(productions_of(grammar.rules, grammar.start), Budget(), max_length):
        if (graph := expansion.graph) is not None:
            coded = _as_simple_graph(graph)
            alike = seen.setdefault(_fingerprint(coded), [])
            if not any(nx.is_isomorphic(coded, other, node_match=dict.__eq__) for other in alike):
                alike.append(coded)
                yield graph


def is_finite(productions: Sequence[Production]) -> bool:
    """Whether no nonterminal can be derived from itself."""
    component = components_of(children_of(productions)).component.tolist()
    return all(component[one.head] != component[child] for one in productions for child in one.children)


def expansions(
    productions: Sequence[Production], budget: Budget, max_size: int | None = None
) -> Iterator[Expansion]:
    """Every derivation, in order of size, by best-first search over leftmost derivations."""
    options, least, arrivals = by_head(productions), smallest(productions), count()
    # The nonterminals still to rewrite and the productions chosen are linked lists, which entries share.
    heap: list[Any] = [(least[ROOT][0], 0, (ROOT, None), None)] if least else []
    while heap and (max_size is None or heap[0][0] <= max_size):
        size, _, pending, chosen = heapq.heappop(heap)
        if pending is None:
            sequence = []
            while chosen:
                production, chosen = chosen
                sequence.append(production)
            budget.spend(4 * len(sequence))
            yield expand(reversed(sequence))
            continue
        for production in options[pending[0]]:
            budget.spend(4)
            rest = pending[1]
            for child in reversed(production.children):
                rest = child, rest
            heapq.heappush(
                heap, (size + growth(production, least), next(arrivals), rest, (production, chosen))
            )


def growth(production: Production, least: dict[int, tuple[int, Production]]) -> int:
    """How much larger the least graph becomes when this production is chosen."""
    return production.size + sum(least[child][0] for child in production.children) - least[production.head][0]


def expand(sequence: Iterable[Production]) -> Expansion:
    """The productions are those of a leftmost derivation."""
    uses, total = [], 0
    pending: list[list[int]] = [[]]
    for production in sequence:
        added = len(production.names) - production.rank
        nodes = [*pending.pop(), *range(total, total + added)]
        total += added
        uses.append(Use(production, nodes))
        pending += (
            [nodes[end] for end in ends]
            for symbol, ends in reversed(production.parts)
            if isinstance(symbol, int)
        )
    return Expansion(sum(use.production.logp for use in uses), outline_of(uses), total)


def _as_simple_graph(graph: Any) -> Any:
    """With a node for each edge, so that isomorphism need only compare the labels of nodes."""
    import networkx as nx

    coded = nx.DiGraph()
    coded.add_nodes_from(
        (node, {"label": f"node {label}"}) for node, label in graph.nodes(data="label", default="")
    )
    for *edge, label in graph.edges(keys=True, data="label"):
        coded.add_node(tuple(edge), label=f"edge {label}")
        nx.add_path(coded, [edge[0], tuple(edge), edge[1]])
    return coded


def _fingerprint(coded: Any) -> str:
    def around(nodes: Iterable[Any]) -> list[tuple[str, int]]:
        return sorted((coded.nodes[node]["label"], coded.degree[node]) for node in nodes)

    return str(sorted((around([node]), around(coded.pred[node]), around(coded.succ[node])) for node in coded))
