"""Everything about a network that does not depend on the input, as arrays for the Earley kernel.

What a symbol or state derives from no input is the same at every position, so it is worked out once here,
as the first nodes of every chart (Aycock and Horspool's treatment of empty rules, with weights). When
repairs may insert primitives, each terminal derives no input too, at the cost of inserting it.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from patrec_base import Array
from patrec_syntax.digraphs import close, components, components_of
from patrec_syntax.parsing.events import CLOSE, INSERT, KIND_BITS, KIND_MASK, NOTHING, OPEN, TAIL, event
from patrec_syntax.strings.earley.records import BITS, GAIN, Layout
from patrec_syntax.strings.network import Network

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

    def first_terminals(self, network: Network, states: Iterable[int]) -> set[int]:
        """The terminals that can come first from any of these states."""
        first, heads = self.layout.first_step.data, self.layout.step_target.data
        seen = set(states)
        pending = list(seen)
        while pending:
            if (label := pending.pop()) >= network.symbols:
                onwards = [symbol for symbol, _ in network.moves[label]]
                onwards += [
                    head for head in heads[first[label] : first[label + 1]] if head >= network.symbols
                ]
            else:
                onwards = [network.entries[label][0]] if label in network.entries else []
            pending += set(onwards) - seen
            seen.update(onwards)
        return {label for label in seen if label < network.terminals}


class _Moves(NamedTuple):
    state: Array
    symbol: Array
    target: Array


class _Steps(NamedTuple):
    """What each label yields over the same stretch of input, as the columns of `Edge`. It is the tail -1."""

    label: Array
    head: Array
    left: Array
    right: Array
    weight: Array
    tag: Array


def build_tables(network: Network, insertion_costs: Sequence[float] = ()) -> Tables:
    """Raises `GainingCycle`."""
    size = len(network.owner)
    edges = _empty_edges(network, insertion_costs)
    scores = [-math.inf] * size
    best = _relax(network, edges, scores)
    moves = _Moves(*_columns(network.moves, 2, np.int32))
    steps = _steps(network, moves, np.array(scores))
    if (steps.weight > 0).any():
        rows = zip(*(column.tolist() for column in steps), strict=True)
        _relax(network, [Edge(head, label, -1, *rest) for label, head, _, _, *rest in rows], [0.0] * size)
    node_of = np.full(size + 1, -1, np.int32)
    node_of[list(best)] = np.arange(len(best))
    first_step = _firsts(steps.label, size)
    rank = np.empty(size, np.int32)
    rank[components(first_step, steps.head, np.arange(size, dtype=np.int32)).order] = np.arange(size)[::-1]
    words = min(-(-network.terminals // BITS), _LOOKAHEAD_WORDS)
    begins, expects = _lookahead(network, moves, steps, words * BITS)
    parents, corners = _left_corners(network, steps)
    bit_of = np.zeros(network.symbols, np.int32)
    bit_of[list(network.entries)] = np.arange(len(network.entries))
    layout = Layout(
        terminals=network.terminals,
        symbols=network.symbols,
        labels=size,
        rank=rank,
        owner=np.append(bit_of, bit_of[network.owner[network.symbols :]]),
        predictable=len(network.entries),
        first_corner=_firsts(parents, network.symbols),
        corner=corners,
        first_move=_firsts(moves.state, size),
        move_symbol=moves.symbol,
        move_target=moves.target,
        first_step=first_step,
        step_target=steps.head,
        step_score=steps.weight,
        step_left=node_of[steps.left],
        step_right=node_of[steps.right],
        step_tag=steps.tag,
        begins=_words(begins[: network.symbols], words),
        expects=_words(expects, words),
    )
    every_edge, best_edges = (
        np.array([(head, left, right, tag) for head, left, right, _, tag in listed], np.int32)
        for listed in (edges, best.values())
    )
    every_edge[:, :3], best_edges[:, 1:3] = node_of[every_edge[:, :3]], node_of[best_edges[:, 1:3]]
    return Tables(layout, best_edges.T, np.array([scores[label] for label in best]), every_edge)


def _empty_edges(network: Network, insertion_costs: Sequence[float]) -> list[Edge]:
    """Every way to derive something from no input, each edge after some edge for each of its tails."""
    edges = [Edge(state, -1, -1, 0.0, event(OPEN, rule)) for state, rule in network.entries.values()]
    for primitive, cost in enumerate(insertion_costs):
        if cost < math.inf:
            edges.append(Edge(network.terminal_of[primitive], -1, -1, -cost, event(INSERT, primitive)))
    derived: set[int] = set()
    blocked: dict[int, list[tuple[int, int]]] = {}
    for edge in edges:
        if (label := edge.head) not in derived:
            derived.add(label)
            edges += [Edge(target, state, label, 0.0, NOTHING) for state, target in blocked.pop(label, ())]
            edges += [Edge(target, label, -1, weight, tag) for target, weight, tag in network.exits[label]]
            for symbol, target in network.moves[label]:
                if symbol in derived:
                    edges.append(Edge(target, label, symbol, 0.0, NOTHING))
                else:
                    blocked.setdefault(symbol, []).append((label, target))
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


def _steps(network: Network, moves: _Moves, empty: Array) -> _Steps:
    """A state exits or passes over an empty symbol, and a symbol moves a state that has read nothing."""
    over, corner = (empty[moves.symbol] > -math.inf).nonzero(), (empty[moves.state] > -math.inf).nonzero()
    state, symbol, target = (column[over] for column in moves)
    unread, first, after = (column[corner] for column in moves)
    leaving, head, weight, tag = _columns(network.exits, 3, np.float64)
    counts = len(leaving), len(state), len(first)
    none, nothing = np.full(sum(counts), -1), np.full(counts[1] + counts[2], NOTHING)
    columns = [
        (leaving, state, first),
        (head, target, after),
        (none[counts[2] :], unread),
        (none[: counts[0]], symbol, none[: counts[2]]),
        (weight, empty[symbol], empty[unread]),
        (tag, nothing),
    ]
    order = np.concatenate(columns[0]).argsort(kind="stable")
    steps = _Steps(*(np.concatenate(parts)[order] for parts in columns))
    return _Steps(*(column if column is steps.weight else column.astype(np.int32) for column in steps))


def _lookahead(network: Network, moves: _Moves, steps: _Steps, bits: int) -> tuple[list[int], list[int]]:
    """FIRST of each label, and the terminals that can come right after each label's stretch of input."""
    terminals, symbols = network.terminals, network.symbols
    nonterminals, entries = np.array([(name, state) for name, (state, _) in network.entries.items()]).T
    of_states = steps.label >= symbols
    state, head = steps.label[of_states], steps.head[of_states]
    begins = _closed(
        [1 << label % bits for label in range(terminals)] + [0] * (len(network.owner) - terminals),
        np.concatenate([entries, moves.symbol, head[head >= symbols]]),
        np.concatenate([nonterminals, moves.state, state[head >= symbols]]),
    )
    expects = [0] * symbols + begins[symbols:]
    expects[network.top + 2] = (1 << min(terminals, bits)) - 1
    return begins, _closed(
        expects, np.concatenate([moves.target, head]), np.concatenate([moves.symbol, state])
    )


def _left_corners(network: Network, steps: _Steps) -> tuple[Array, Array]:
    """Sorted pairs of a nonterminal and another that it can begin with."""
    chosen = (steps.label >= network.terminals) & (steps.label < network.symbols)
    keys = np.array(network.owner)[steps.head[chosen]] * network.symbols + steps.label[chosen]
    parents, corners = np.divmod(np.array(sorted(set(keys.tolist())), np.int64), network.symbols)
    return parents, corners.astype(np.int32)


def _closed(bits: list[int], sources: Array, heirs: Array) -> list[int]:
    """Grow the bit sets until each source's is contained in its heir's."""
    # An heir that passes nothing on is visited once, at the end.
    passes_on = np.bincount(sources, minlength=len(bits))[heirs] > 0
    order = sources[passes_on].argsort()
    listed, first = heirs[passes_on][order].tolist(), _firsts(sources[passes_on][order], len(bits)).tolist()
    close(bits, [listed[start:end] for start, end in pairwise(first)])
    for source, heir in zip(sources[~passes_on].tolist(), heirs[~passes_on].tolist(), strict=True):
        bits[heir] |= bits[source]
    return bits


def _columns(lists: Sequence[Sequence[Sequence[float]]], width: int, dtype: type) -> list[Array]:
    """The rows of all the lists, as the index of each one's list and then their own columns."""
    rows: Array = np.fromiter(chain.from_iterable(chain.from_iterable(lists)), dtype)
    lengths = np.fromiter(map(len, lists), np.int64, len(lists))
    return [np.arange(len(lists), dtype=np.int32).repeat(lengths), *rows.reshape(-1, width).T.copy()]


def _firsts(ordered: Array, size: int) -> Array:
    """Where the run of each number begins, and the last one ends."""
    return ordered.searchsorted(np.arange(size + 1)).astype(np.int32)


def _words(sets: list[int], words: int) -> Array:
    """Bit sets as rows of `words` integers."""
    distinct: dict[int, int] = {}
    indices = [distinct.setdefault(bits, len(distinct)) for bits in sets]
    whole = np.frombuffer(b"".join([bits.to_bytes(words * BITS // 8, "little") for bits in distinct]), "<u4")
    return whole.reshape(-1, words).astype(np.int64)[indices]
