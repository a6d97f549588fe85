"""Smoothing: rules for every graph over the samples' labels, up to some treewidth.

No hyperedge-replacement grammar derives all graphs. The weights here depend only on the nodes and edges, so
the parser need not compare the many derivations of one graph.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import Any

from patrec_syntax.graphs.flat import EDGE, flatten
from patrec_syntax.inference.algorithms.graph_rules.extraction import node_names
from patrec_syntax.inputs.labels import likeliest
from patrec_syntax.regular.writing import rounded
from patrec_syntax.rules.expressions import Hyperedge, Nonterminal, Primitive
from patrec_syntax.rules.rule import Rule

TREEWIDTH = 4
_NODE, _EDGE, _LOOP = map(Nonterminal, ("AnyNode", "AnyEdge", "AnyLoop"))
_SHARE = 0.01
_RARITY = 0.05
"""Each node and edge weighs this times the frequency of its label, so that what was learned scores higher."""


def smoothed(rules: Sequence[Rule], graphs: Iterable[Any]) -> list[Rule]:
    """The rules with the background as a rare alternative to their first left side."""
    start = Nonterminal("Start")
    top = [Rule(start, [Hyperedge(rules[0].left[0])], 1 - _SHARE), Rule(start, [_any(0, [])], _SHARE)]
    return [*top, *rules, *_shapes(), *_primitives(graphs)]


def _any(rank: int, nodes: Sequence[int]) -> Hyperedge:
    """Anything at all on these nodes of a rule whose left side has `rank`."""
    return Hyperedge(Nonterminal(f"Any{len(nodes)}"), node_names(nodes, rank))


def _shapes() -> Iterator[Rule]:
    """Edges come before new nodes, which is the quick order to try them in."""
    for rank in range(TREEWIDTH + 1):
        rest = _any(rank, range(rank))
        yield Rule(rest.label, [], nodes=rest.nodes)
        if rank in (1, 2):
            yield Rule(
                rest.label, [Hyperedge(_LOOP if rank == 1 else _EDGE, rest.nodes), rest], nodes=rest.nodes
            )
        # One more node, with anything between it and each set of the others.
        subsets = [
            subset for size in range(min(rank + 1, TREEWIDTH)) for subset in combinations(range(rank), size)
        ]
        between = [_any(rank, [*subset, rank]) for subset in reversed(subsets)]
        yield Rule(rest.label, [Hyperedge(_NODE, node_names([rank], rank)), *between, rest], nodes=rest.nodes)


def _primitives(graphs: Iterable[Any]) -> Iterator[Rule]:
    nodes, edges = Counter({"": 1}), Counter[str]()
    for flat in map(flatten, graphs):
        nodes[""] += len(flat.nodes) - sum(len(ends) == 1 for ends in flat.ends)
        for ends, label in zip(flat.ends, flat.labels, strict=True):
            (nodes if len(ends) == 1 else edges)[likeliest(label)] += 1
    for label, count in nodes.most_common():
        right = [Hyperedge(Primitive(label), ("a",))] if label else []
        yield Rule(_NODE, right, rounded(_RARITY * count / nodes.total()), nodes="a")
    for head, names in ((_EDGE, "ab"), (_EDGE, "ba"), (_LOOP, "aa")):
        for label, count in (edges or Counter([EDGE])).most_common():
            weight = rounded(_RARITY * count / (edges.total() or 1))
            yield Rule(head, [Hyperedge(Primitive(label), tuple(names))], weight, nodes=sorted(set(names)))
