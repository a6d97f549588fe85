"""Time the graph parser on large graphs of many shapes, with nodes and edges in shuffled order.

python -m benchmarks.graphs [EDGES] [--aids FOLDER]

With the `data` folder of IAM's AIDS set, it also infers a grammar from the training molecules.
"""

import argparse
import random
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import networkx as nx

import patrec
from patrec_syntax import Grammar, infer
from patrec_syntax.graphs.files import read_graphs

Edges = list[tuple[int, int]]

TEXTBOOK = """%kind graph
Circuit   -> Part(a b)
Part(a b) -> "R"(a b) | Part(a m) Part(m b) | Part(a b) Part(a b)
"""
LAYERED = """%kind graph
Circuit       -> Element(a b) | Series(a b)
Element(a b)  -> "R"(a b) | Parallel(a b)
Series(a b)   -> Element(a m) Element(m b) | Element(a m) Series(m b)
Branch(a b)   -> "R"(a b) | Series(a b)
Parallel(a b) -> Branch(a b) Branch(a b) | Branch(a b) Parallel(a b)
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


def alkane(size: int, chance: random.Random) -> nx.DiGraph:
    graph, free = nx.DiGraph(), [0] * 4
    graph.add_node(0, label="C")
    while free:
        atom, is_carbon = len(graph), len(graph) < size // 3
        graph.add_node(atom, label="C" if is_carbon else "H")
        graph.add_edge(free.pop(chance.randrange(len(free))), atom)
        free += [atom] * 3 * is_carbon
    return graph


def flowchart(size: int, chance: random.Random) -> nx.MultiDiGraph:
    """Put one statement after another on any arrow."""
    labels, arrows = ["start", "end"], [(0, 1, "edge")]
    while len(arrows) < size:
        start, end, label = arrows.pop(chance.randrange(len(arrows)))
        a, b = len(labels), len(labels) + 1
        boxes, inner = chance.choice(
            [
                (["task"], [(a, end, "edge")]),
                (["if", "join"], [(a, b, "yes"), (a, b, "no"), (b, end, "edge")]),
                (["if", "task"], [(a, b, "yes"), (b, a, "edge"), (a, end, "no")]),
                (
                    ["join", "task", "if"],
                    [(a, b, "edge"), (b, b + 1, "edge"), (b + 1, a, "no"), (b + 1, end, "yes")],
                ),
            ]
        )
        labels += boxes
        arrows += [(start, a, label), *inner]
    graph = nx.MultiDiGraph([(start, end, {"label": label}) for start, end, label in arrows])
    nx.set_node_attributes(graph, dict(enumerate(labels)), "label")
    return graph


def with_a_jump(chart: nx.MultiDiGraph, chance: random.Random) -> nx.MultiDiGraph:
    """Two arrows exchange their targets."""
    jumped = chart.copy()
    first, second = chance.sample(list(chart.edges), 2)
    jumped.remove_edges_from([first, second])
    jumped.add_edges_from(
        [(first[0], second[1], chart.edges[first]), (second[0], first[1], chart.edges[second])]
    )
    return jumped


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
        ("circuit", patrec.grammar("circuit"), circuits),
        ("layered", Grammar.from_text(LAYERED), circuits),
        ("trees", Grammar.from_text(TREES), trees),
    ]
    print(f"{'grammar':16}{'graph':24}{'edges':>6}{'directed':>18}{'undirected':>18}")
    for name, grammar, graphs in suites:
        for shape, edges in graphs(size, chance):
            times = [
                timed(grammar, shuffled(edges, kind, chance)) for kind in (nx.MultiDiGraph, nx.MultiGraph)
            ]
            print(f"{name:16}{shape:24}{len(edges):6} {' '.join(times)}", flush=True)
    molecule, chart = alkane(size, chance), flowchart(size, chance)
    for name, shape, graphs in [
        ("alkane", "random", [molecule, molecule.to_undirected()]),
        ("flowchart", "random", [chart]),
        *(("flowchart", "with a jump", [with_a_jump(chart, chance)]) for _ in range(3)),
    ]:
        times = [timed(patrec.grammar(name), graph) for graph in graphs]
        print(f"{name:16}{shape:24}{graphs[0].size():6} {' '.join(times)}", flush=True)


def molecules(path: Path) -> list[nx.Graph]:
    graphs = read_graphs(path)
    for graph in graphs:
        nx.set_node_attributes(
            graph, {node: name.strip() for node, name in graph.nodes(data="symbol")}, "label"
        )
        nx.set_edge_attributes(graph, nx.get_edge_attributes(graph, "valence"), "label")
    return graphs


def inference(folder: Path) -> None:
    parts = {name: molecules(folder / f"{name}.cxl") for name in ("train", "valid")}
    started = time.process_time()
    grammar = infer(parts["train"])
    print(f"{len(grammar.rules)} rules in {time.process_time() - started:.2f} s")
    for name, graphs in parts.items():
        verdicts, seconds = zip(
            *(timed(grammar, graph).rsplit(maxsplit=2)[:2] for graph in graphs), strict=True
        )
        seconds = sorted(map(float, seconds))
        print(
            name,
            dict(Counter(map(str.strip, verdicts))),
            f"median {seconds[len(seconds) // 2]} s, most {seconds[-1]} s",
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("edges", type=int, nargs="?", default=1000)
    parser.add_argument("--aids", type=Path)
    arguments = parser.parse_args()
    main(arguments.edges)
    if arguments.aids:
        inference(arguments.aids)
