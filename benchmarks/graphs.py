"""Time the graph parser on large graphs of many shapes, with nodes and edges in shuffled order.

python benchmarks/graphs.py [EDGES]
"""

import random
import sys
import time
from collections.abc import Iterator

import networkx as nx

from patrec_syntax import Grammar

Edges = list[tuple[int, int]]

TEXTBOOK = """%kind graph
Circuit   -> Part(a b)
Part(a b) -> "R"(a b) | Part(a m) Part(m b) | Part(a b) Part(a b)
"""
WEIGHTED = """%kind graph
Circuit   -> Part(a b)
Part(a b) -> "R"(a b) [0.5] | Part(a m) Part(m b) [0.3] | Part(a b) Part(a b) [0.2]
"""
TREES = """%kind graph
Tree      -> Below(a)
Below(a)  -> ε | Below(a) "R"(a b) Below(b)
"""


def grown(size: int, chance: random.Random, newest: bool = False) -> Edges:
    """Double or divide one edge after another. Taking the newest each time nests them deeply."""
    edges = [(0, 1)]
    for step in range(2, size + 1):
        index = len(edges) - 1 if newest else chance.randrange(len(edges))
        start, end = edges[index]
        if step % 2 if newest else chance.random() < 0.5:
            edges.append((start, end))
        else:
            edges[index], last = chance.sample([(start, step), (step, end)], 2)
            edges.append(last)
    return edges


def bundle(lengths: list[int]) -> Edges:
    paths = [
        [0, *range(2 + 1000 * branch, 1 + 1000 * branch + length), 1] for branch, length in enumerate(lengths)
    ]
    return [edge for path in paths for edge in nx.utils.pairwise(path)]


def circuits(size: int, chance: random.Random) -> Iterator[tuple[str, Edges]]:
    yield "random", grown(size, chance)
    yield "chain", bundle([size])
    yield "ring", bundle([size // 2] * 2)
    yield "nested", grown(size, chance, newest=True)
    rungs = range(0, size // 3 * 2, 2)
    yield "ladder", [edge for at in rungs for edge in ((at, at + 1), (at, at + 2), (at + 3, at + 1))][:-2]
    yield (
        "diamonds",
        [(at + a, at + b) for at in range(0, size // 4 * 3, 3) for a, b in ((0, 1), (0, 2), (1, 3), (2, 3))],
    )
    yield "50 alike branches", bundle([2] * 50)
    yield "50 different branches", bundle(list(range(1, 51)))
    yield "parallel edges", bundle([1] * size)
    *edges, (start, end) = grown(size, chance)
    yield "with a bridge", [*edges, (start, -1), (start, -2), (-1, -2), (-1, end), (-2, end)]
    *edges, (start, end) = grown(size, chance, newest=True)
    yield "one branch reversed", [*edges, (start, end), (end, -1), (-1, start)]


def trees(size: int, chance: random.Random) -> Iterator[tuple[str, Edges]]:
    yield "random", [(chance.randrange(node), node) for node in range(1, size)]
    yield "five hubs", [(chance.randrange(min(node, 5)), node) for node in range(1, size)]
    yield "path", bundle([size])


def shuffled(edges: Edges, kind: type, chance: random.Random) -> nx.Graph:
    graph, nodes = kind(), sorted({node for edge in edges for node in edge})
    graph.add_nodes_from(chance.sample(nodes, len(nodes)))
    graph.add_edges_from(chance.sample(edges, len(edges)), label="R")
    return graph


def timed(grammar: Grammar, graph: nx.Graph) -> str:
    started = time.process_time()
    parse = grammar.parse(graph)
    assert parse.tree or parse.failure
    verdict = parse.verdict if not parse or parse.best.is_best else "not best"
    return f"{verdict:>9} {time.process_time() - started:5.2f} s"


def main(size: int) -> None:
    chance = random.Random(0)
    suites = [
        ("textbook", Grammar.from_text(TEXTBOOK), circuits),
        ("weighted", Grammar.from_text(WEIGHTED), circuits),
        ("trees", Grammar.from_text(TREES), trees),
    ]
    print(f"{'grammar':16}{'graph':24}{'edges':>6}{'directed':>18}{'undirected':>18}")
    for name, grammar, graphs in suites:
        for shape, edges in graphs(size, chance):
            times = [
                timed(grammar, shuffled(edges, kind, chance)) for kind in (nx.MultiDiGraph, nx.MultiGraph)
            ]
            print(f"{name:16}{shape:24}{len(edges):6} {' '.join(times)}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
