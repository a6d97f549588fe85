"""A partial correspondence between the nodes of two graphs, and the moves that every search makes on it.

Costs are counted from the path that deletes one graph and inserts the other. Matching two nodes, or two
bundles, changes that cost by a fixed amount, and the edit distance is a quadratic assignment problem.
"""

from typing import NamedTuple

import numpy as np

from patrec_base import Array, helper
from patrec_syntax.graphs.distance.assignment import NONE, Assignment
from patrec_syntax.graphs.distance.bundles import bundle_to
from patrec_syntax.graphs.distance.layout import Layout


class Problem(NamedTuple):
    """The one graph of `a` against each of `b`."""

    a: Layout
    b: Layout
    node_change: Array
    """By the two symbols."""
    bundle_change: Array
    """By the two kinds."""
    tolerance: float
    """Costs that differ by less are equal."""


class Matching(NamedTuple):
    image: Array
    """For each node of `a`, its node in the current graph of `b`, or NONE."""
    owner: Array
    """The inverse."""
    change: Array
    """For each two nodes, what matching them would change, given the other matches."""
    is_decided: Array
    """For each node of `a`: a search has matched it, or chosen to delete it."""
    totals: Array
    """One item: the change that the matches make."""
    span: Array
    """The current graph's first node in `b`, and its number of nodes."""
    least: Array
    """Room for `forecast`: one item a neighbour."""


def empty_matching(rows: int, columns: int) -> Matching:
    image, owner = np.full(rows, NONE), np.full(columns, NONE)
    change, is_decided = np.zeros((rows, columns)), np.zeros(rows, bool)
    return Matching(image, owner, change, is_decided, np.zeros(1), np.zeros(2, np.int64), np.zeros(columns))


@helper
def begin(problem: Problem, state: Matching, graph: int) -> int:
    """Start on one graph of `b`, with nothing matched. Returns its number of nodes."""
    a, b = problem.a, problem.b
    base = b.node_start[graph]
    size: int = b.node_start[graph + 1] - base
    state.span[0], state.span[1], state.totals[0] = base, size, 0.0
    for other in range(size):
        state.owner[other] = NONE
    for node in range(len(state.image)):
        state.image[node], state.is_decided[node] = NONE, False
        for other in range(size):
            change = problem.node_change[a.node_symbol[node], b.node_symbol[base + other]]
            if a.loops[node] != NONE and b.loops[base + other] != NONE:
                change += problem.bundle_change[a.kind[a.loops[node]], b.kind[b.loops[base + other]]]
            state.change[node, other] = change
    return size


@helper
def match(problem: Problem, state: Matching, node: int, other: int) -> None:
    """Match two free nodes. If `other` is NONE, do nothing."""
    if other != NONE:
        state.image[node], state.owner[other] = other, node
        _spread(problem, state, node, other, 1.0)


@helper
def release(problem: Problem, state: Matching, node: int) -> None:
    other = state.image[node]
    if other != NONE:
        state.image[node], state.owner[other] = NONE, NONE
        _spread(problem, state, node, other, -1.0)


@helper
def _spread(problem: Problem, state: Matching, node: int, other: int, sign: float) -> None:
    a, b, place = problem.a, problem.b, state.span[0] + other
    state.totals[0] += sign * state.change[node, other]
    for ours in range(a.first[node], a.first[node + 1]):
        for theirs in range(b.first[place], b.first[place + 1]):
            change = problem.bundle_change[a.kind[ours], b.kind[theirs]]
            state.change[a.neighbour[ours], b.neighbour[theirs]] += sign * change


@helper
def forecast(problem: Problem, state: Matching, task: Assignment, echo: Array, weight: float) -> None:
    """Pose the bipartite problem: each pair of open nodes, with half of the most that its edges could save.

    At `weight` 0, its solution is a lower bound. Otherwise `echo` says how alike the far ends are.
    """
    a, b, base = problem.a, problem.b, state.span[0]
    for node in range(len(state.image)):
        for other in range(state.span[1]):
            if state.is_decided[node] or state.owner[other] != NONE:
                task.cost[node, other] = 0.0
                continue
            first, degree = b.first[base + other], b.first[base + other + 1] - b.first[base + other]
            for step in range(degree):
                state.least[step] = 0.0
            by_rows = by_columns = 0.0
            for ours in range(a.first[node], a.first[node + 1]):
                if state.is_decided[a.neighbour[ours]]:
                    continue
                least = 0.0
                for step in range(degree):
                    if state.owner[b.neighbour[first + step]] == NONE:
                        change = problem.bundle_change[a.kind[ours], b.kind[first + step]]
                        if weight:
                            change += weight * echo[a.neighbour[ours], b.neighbour[first + step]]
                        least, state.least[step] = min(least, change), min(state.least[step], change)
                by_rows += least
            for step in range(degree):
                by_columns += state.least[step]
            task.cost[node, other] = state.change[node, other] + max(by_rows, by_columns) / 2


@helper
def refine(problem: Problem, state: Matching) -> None:
    """Local search: move, exchange or drop matches for as long as that lowers the cost."""
    for _ in range(len(state.image) + 1):
        before = state.totals[0]
        for node in range(len(state.image)):
            if state.image[node] != NONE and state.change[node, state.image[node]] > problem.tolerance:
                release(problem, state, node)
            for other in range(state.span[1]):
                _try_move(problem, state, node, other)
        if state.totals[0] > before - problem.tolerance:
            break


@helper
def _try_move(problem: Problem, state: Matching, node: int, other: int) -> None:
    """Give `other` to `node`, if that pays. Its rival may take what `node` gives up."""
    a, b, base = problem.a, problem.b, state.span[0]
    old, rival = state.image[node], state.owner[other]
    if old == other:
        return
    change, consolation = state.change[node, other], 0.0
    if old != NONE:
        change -= state.change[node, old]
    if rival != NONE:
        change -= state.change[rival, other]
    if old != NONE and rival != NONE:
        consolation = state.change[rival, old]
        between = bundle_to(a, node, rival)
        theirs = NONE if between == NONE else bundle_to(b, base + old, other)
        if theirs != NONE:
            # The bundle between the two was lost twice over, and not regained once turned round.
            change += problem.bundle_change[a.kind[between], b.kind[theirs]]
            consolation += problem.bundle_change[a.kind[between], b.kind[bundle_to(b, base + other, old)]]
    if change + min(consolation, 0.0) < -problem.tolerance:
        release(problem, state, node)
        if rival != NONE:
            release(problem, state, rival)
            match(problem, state, rival, old if consolation < 0 else NONE)
        match(problem, state, node, other)
