"""The exact edit distance, by depth-first branch and bound.

At each step a bipartite assignment bounds what is left. Its dual prices bound each way to go on, and the
search branches on the node that has the fewest ways left.
"""

from math import inf
from typing import NamedTuple

import numpy as np

from patrec_base import Array, Kernel, helper
from patrec_syntax.graphs.distance.assignment import NONE, Assignment, assign
from patrec_syntax.graphs.distance.bounds import keep_if_better
from patrec_syntax.graphs.distance.matching import Matching, Problem, begin, forecast, match, release


class Stack(NamedTuple):
    """The search, in a form that can be left and taken up again."""

    graph: int
    margin: float
    """A branch must promise to save more than this."""
    depth: Array
    """One item. It is 0 before the search starts."""
    node: Array
    """The node that each level branches on."""
    promise: Array
    """For each level: the bound under each image and, last, under deletion. `inf` once it has been tried."""


def empty_stack(graph: int, margin: float, rows: int, columns: int) -> Stack:
    return Stack(
        graph, margin, np.zeros(1, np.int64), np.zeros(rows, np.int64), np.zeros((rows, columns + 1))
    )


@Kernel
def branch(
    problem: Problem,
    state: Matching,
    task: Assignment,
    stack: Stack,
    turns: int,
    images: Array,
    bounds: Array,
) -> int:
    """Search on for at most so many turns, and return how many it took. At the end, the depth is 0 again."""
    if stack.depth[0] == 0:
        begin(problem, state, stack.graph)
    for turn in range(turns):
        keep_if_better(state, stack.graph, images, bounds)
        goal = bounds[stack.graph, 1] - stack.margin
        if stack.depth[0] < len(state.image):
            forecast(problem, state, task, state.change, 0.0)
            bound = state.totals[0] + assign(task, len(state.image), state.span[1])
            if bound < goal:
                _open_level(problem, state, task, stack, bound, goal)
        while stack.depth[0] and not _take_next(problem, state, stack, goal):
            stack.depth[0] -= 1
            state.is_decided[stack.node[stack.depth[0]]] = False
        if stack.depth[0] == 0:
            return turn + 1
    return turns


@helper
def _open_level(
    problem: Problem, state: Matching, task: Assignment, stack: Stack, bound: float, goal: float
) -> None:
    first, size, level = problem.a.first, state.span[1], stack.depth[0]
    fewest, chosen = inf, NONE
    for node in range(len(state.image)):
        if not state.is_decided[node]:
            ways = 1.0
            for other in range(size + 1):
                ways += bound + _regret(state, task, node, other) < goal
            # A node with many edges settles more.
            ways /= first[node + 1] - first[node] + 0.1
            if ways < fewest:
                fewest, chosen = ways, node
    for other in range(size + 1):
        stack.promise[level, other] = bound + _regret(state, task, chosen, other)
    stack.node[level], stack.depth[0], state.is_decided[chosen] = chosen, level + 1, True


@helper
def _regret(state: Matching, task: Assignment, node: int, other: int) -> float:
    """The least that this choice adds to the bound."""
    if other == state.span[1]:
        return -float(task.row_price[node])
    if state.owner[other] != NONE:
        return inf
    return float(task.cost[node, other] - task.row_price[node] - task.column_price[other])


@helper
def _take_next(problem: Problem, state: Matching, stack: Stack, goal: float) -> bool:
    """Undo the deepest level's choice, and make its best untried one, if that can beat the goal."""
    level, size, best = stack.depth[0] - 1, state.span[1], 0
    release(problem, state, stack.node[level])
    for other in range(size + 1):
        if stack.promise[level, other] < stack.promise[level, best]:
            best = other
    if stack.promise[level, best] >= goal:
        return False
    stack.promise[level, best] = inf
    match(problem, state, stack.node[level], NONE if best == size else best)
    return True
