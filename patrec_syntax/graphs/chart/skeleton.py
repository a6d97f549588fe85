"""Series and parallel reduction (Duffin), of the input and of a grammar's right sides.

If every right side reduces to one edge, so does every graph of the grammar, and an input that does not is
rejected without a search. Under any grammar, the two ends of that edge are the nodes to try first.
"""

from collections.abc import Collection, Iterable, Sequence

from patrec_syntax.graphs.productions import Production


def skeleton(
    nodes: Iterable[int], edges: Iterable[Sequence[int]], kept: Collection[int] = ()
) -> dict[int, set[int]]:
    """The neighbours of what is left, when parallel edges are merged and each node of degree 2 is bridged."""
    around: dict[int, set[int]] = {node: set() for node in nodes}
    for start, end in edges:
        around[start].add(end)
        around[end].add(start)
    pending = list(around)
    while pending:
        node = pending.pop()
        if len(around.get(node, ())) == 2 and node not in kept and node not in around[node]:
            first, second = around.pop(node)
            for one, other in ((first, second), (second, first)):
                around[one].remove(node)
                around[one].add(other)
                pending.append(one)
    return around


def is_one_edge(around: dict[int, set[int]]) -> bool:
    return len(around) == 2 and all(
        len(others) == 1 and node not in others for node, others in around.items()
    )


def core(around: dict[int, set[int]], width: int) -> list[int]:
    """Nodes that each have more than `width` neighbours among them. Within that treewidth there are none."""
    degrees = {node: len(others - {node}) for node, others in around.items()}
    pending = [node for node, degree in degrees.items() if degree <= width]
    for node in pending:
        for other in around[node] - {node}:
            degrees[other] -= 1
            pending += [other] * (degrees[other] == width)
    return [node for node, degree in degrees.items() if degree > width]


def is_series_parallel(productions: Sequence[Production]) -> bool:
    """Whether the form of the productions shows that they derive only two-terminal series-parallel graphs."""
    return all(map(_keeps_series_parallel, productions))


def _keeps_series_parallel(production: Production) -> bool:
    """A nonterminal on one node may only label it, and one on none must be the whole graph."""
    ranks = [len(part.nodes) for part in production.parts]
    if production.rank == 1:
        return len(production.names) == 1 and set(ranks) <= {1}
    if production.rank == 0 and ranks == [0]:
        return True
    if production.rank > 2 or not set(ranks) <= {1, 2}:
        return False
    edges = [part.nodes for part in production.parts if len(part.nodes) == 2]
    return is_one_edge(skeleton(range(len(production.names)), edges, range(production.rank)))
