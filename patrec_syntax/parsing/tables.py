"""Everything about a network that does not depend on the input, as arrays for the Earley kernel.

What a symbol or state derives from no input is the same at every position, so it is worked out once here,
as the first nodes of every chart (Aycock and Horspool's treatment of empty rules, with weights). When
repairs may insert primitives, each terminal derives no input too, at the cost of inserting it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from patrec_base import Array
from patrec_syntax.digraphs import close, components_of
from patrec_syntax.parsing.events import CLOSE, INSERT, KIND_BITS, KIND_MASK, NOTHING, OPEN, TAIL, event
from patrec_syntax.parsing.network import Network
from patrec_syntax.parsing.records import (
    BITS,
    GAIN,
    Layout,
)

# Lookahead only filters, so terminals beyond this many words can share bits.
_LOOKAHEAD_WORDS = 16


class Edge(NamedTuple):
    """`head` is derived from `left` and `right`, each a label or -1."""

    head: int
    left: int
    right: int
    weight: float
    tag: int


class GainingCycle(Exception):
    """A cycle that consumes no input weighs more than 1. `rule` is the index of a rule on it."""

    def __init__(self, rule: int) -> None:
        self.rule = rule


@dataclass(frozen=True)
class Tables:
    layout: Layout
    empty_nodes: Array
    """Shape (4, nodes): label, and the left, right and tag of the best edge."""
    empty_scores: Array
    empty_edges: Array
    """Shape (edges, 4): head, left, right and tag."""
    begins: list[int]
    """For each label, the set of terminals that can come first, as bits."""


def build_tables(network: Network, insertion_costs: Sequence[float] = ()) -> Tables:
    """Raises `GainingCycle`."""
    size = len(network.owner)
    edges = _empty_edges(network, insertion_costs)
    scores = [-math.inf] * size
    best = _relax(network, edges, scores)
    node_of = {-1: -1} | {label: node for node, label in enumerate(best)}
    steps = _steps(network, scores)
    if any(step.weight > 0 for listed in steps for step in listed):
        unary = [step._replace(left=label, right=-1) for label in range(size) for step in steps[label]]
        _relax(network, unary, [0.0] * size)

    def renumbered(listed: Sequence[Edge]) -> Array:
        rows = [(node_of[edge.left], node_of[edge.right], edge.tag) for edge in listed]
        return np.array(rows, np.int32).reshape(-1, 3)

    begins, expects = _lookahead(network, steps)
    words = min(-(-network.terminals // BITS), _LOOKAHEAD_WORDS)
    flat_steps, flat_moves = list(chain.from_iterable(steps)), list(chain.from_iterable(network.moves))
    rank = np.empty(size, np.int32)
    rank[components_of([[step.head for step in listed] for listed in steps]).order] = np.arange(size)[::-1]
    move_symbol, move_target = np.array(flat_moves, np.int32).T.copy()
    step_left, step_right, step_tag = renumbered(flat_steps).T.copy()
    layout = Layout(
        terminals=network.terminals,
        symbols=network.symbols,
        labels=size,
        rank=rank,
        owner=np.array(network.owner, np.int32) - network.terminals,
        first_move=np.fromiter(accumulate(map(len, network.moves), initial=0), np.int32),
        move_symbol=move_symbol,
        move_target=move_target,
        first_step=np.fromiter(accumulate(map(len, steps), initial=0), np.int32),
        step_target=np.array([step.head for step in flat_steps], np.int32),
        step_score=np.array([step.weight for step in flat_steps], np.float64),
        step_left=step_left,
        step_right=step_right,
        step_tag=step_tag,
        begins=_words(begins[: network.symbols], words),
        expects=_words(expects, words),
        predicts=_words(_predictions(network, steps), -(-(network.symbols - network.terminals) // BITS)),
    )
    heads = np.array([node_of[edge.head] for edge in edges], np.int32)
    return Tables(
        layout,
        np.vstack([np.fromiter(best, np.int32), renumbered(list(best.values())).T]),
        np.array([scores[label] for label in best], np.float64),
        np.column_stack([heads, renumbered(edges)]),
        begins,
    )


def _empty_edges(network: Network, insertion_costs: Sequence[float]) -> list[Edge]:
    """Every way to derive something from no input, each edge after some edge for each of its tails."""
    edges = [Edge(state, -1, -1, 0.0, event(OPEN, rule)) for state, rule in network.entries.values()]
    for primitive, cost in enumerate(insertion_costs):
        if cost < math.inf:
            edges.append(Edge(network.terminal_of[primitive], -1, -1, -cost, event(INSERT, primitive)))
    derived: set[int] = set()
    blocked: dict[int, list[Edge]] = {}
    for edge in edges:
        if (label := edge.head) not in derived:
            derived.add(label)
            edges += blocked.pop(label, ())
            edges += [Edge(target, label, -1, weight, tag) for target, weight, tag in network.exits[label]]
            for symbol, target in network.moves[label]:
                ready = edges if symbol in derived else blocked.setdefault(symbol, [])
                ready.append(Edge(target, label, symbol, 0.0, NOTHING))
    return edges


def _relax(network: Network, edges: Sequence[Edge], scores: list[float]) -> dict[int, Edge]:
    """Raise `scores` to their best values (Bellman and Ford), and give each raised label's best edge."""
    best: dict[int, Edge] = {}
    scores.append(0.0)  # The score of a missing tail, at index -1.
    changed = True
    while changed:
        changed = False
        for edge in edges:
            score = edge.weight + scores[edge.left] + scores[edge.right]
            if score - scores[edge.head] > GAIN * (1 + abs(score)):
                scores[edge.head], best[edge.head], changed = score, edge, True
        if changed and any(edge.weight > 0 for edge in edges):
            _refuse_cycle(network, best)
    scores.pop()
    return best


def _refuse_cycle(network: Network, best: dict[int, Edge]) -> None:
    """Best edges are replaced only by better ones, so a cycle among them is a cycle that gains."""
    tails = [best[label][1:3] if label in best else () for label in range(len(network.owner))]
    component = components_of(tails).component
    for label in best:
        if any(tail >= 0 and component[tail] == component[label] for tail in tails[label]):
            tags = [edge.tag for edge in best.values() if component[edge.head] == component[label]]
            rules = [tag >> KIND_BITS for tag in tags if tag & KIND_MASK in (CLOSE, TAIL)]
            # A cycle made by repetition alone ends no rule.
            raise GainingCycle(rules[0] if rules else network.entries[network.owner[label]][1])


def _steps(network: Network, empty: list[float]) -> list[list[Edge]]:
    """For each label, what it yields over the same stretch of input. The label itself is the tail -1."""
    steps = [[Edge(target, -1, -1, weight, tag) for target, weight, tag in exits] for exits in network.exits]
    for state, moves in enumerate(network.moves):
        for symbol, target in moves:
            if empty[symbol] > -math.inf:
                steps[state].append(Edge(target, -1, symbol, empty[symbol], NOTHING))
            if empty[state] > -math.inf:
                steps[symbol].append(Edge(target, state, -1, empty[state], NOTHING))
    return steps


def _lookahead(network: Network, steps: list[list[Edge]]) -> tuple[list[int], list[int]]:
    """FIRST of each label, and the terminals that can come right after each label's stretch of input."""
    size = len(steps)
    begins = [1 << label if label < network.terminals else 0 for label in range(size)]
    first_heirs: list[list[int]] = [[] for _ in range(size)]
    follow_heirs: list[list[int]] = [[] for _ in range(size)]
    for nonterminal, (state, _) in network.entries.items():
        first_heirs[state].append(nonterminal)
    for state in range(network.symbols, size):
        for symbol, target in network.moves[state]:
            first_heirs[symbol].append(state)
            follow_heirs[target].append(symbol)
        for step in steps[state]:
            follow_heirs[step.head].append(state)
            if step.head >= network.symbols:
                first_heirs[step.head].append(state)
    close(begins, first_heirs)
    expects = [0] * network.symbols + begins[network.symbols :]
    expects[network.top + 2] = (1 << network.terminals) - 1
    return begins, close(expects, follow_heirs)


def _predictions(network: Network, steps: list[list[Edge]]) -> list[int]:
    """For each symbol, the nonterminals that can begin where it does: itself and its left corners."""
    own = [0] * network.terminals + [1 << index for index in range(network.symbols - network.terminals)]
    return close(
        own, [list({network.owner[step.head] for step in steps[symbol]}) for symbol in range(len(own))]
    )


def _words(sets: list[int], words: int) -> Array:
    """Bit sets as rows of `words` integers. Bits past the end wrap round."""
    width = words * BITS
    rows = []
    for bits in sets:
        while bits >> width:
            half = width * -(-bits.bit_length() // (2 * width))
            bits = bits >> half | bits & (1 << half) - 1
        rows.append(bits.to_bytes(width // 8, "little"))
    return np.frombuffer(b"".join(rows), "<u4").astype(np.int64).reshape(-1, words)
