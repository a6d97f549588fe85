"""Upper bounds on the edit distance: bipartite assignment (Riesen and Bunke), and growth from a seed."""

from math import inf

from patrec_base import Array, Kernel, helper
from patrec_syntax.graphs.distance.assignment import NONE, Assignment, assign
from patrec_syntax.graphs.distance.matching import Matching, Problem, begin, forecast, match, refine


@Kernel
def bound_each(
    problem: Problem, state: Matching, task: Assignment, graphs: Array, images: Array, bounds: Array
) -> None:
    """For these graphs of `b`, fill in a correspondence, and a lower and an upper bound on the change."""
    for place in range(len(graphs)):
        graph = graphs[place]
        size = begin(problem, state, graph)
        forecast(problem, state, task, state.change, 0.0)
        bounds[graph, 0] = assign(task, len(state.image), size)
        for node in range(len(state.image)):
            match(problem, state, node, task.column_of[node])
        refine(problem, state)
        keep_if_better(state, graph, images, bounds)


@Kernel
def look_further(problem: Problem, state: Matching, task: Assignment, graph: int, likeness: Array) -> None:
    """Fill `task.cost` with the likeness of each two nodes, seen one step further out than in `likeness`."""
    begin(problem, state, graph)
    forecast(problem, state, task, likeness, 0.6)


@Kernel
def grow(
    problem: Problem, state: Matching, graph: int, seed: int, unlikeness: Array, images: Array, bounds: Array
) -> None:
    """Match outwards from one node, always taking the best pair that borders on what is matched."""
    a, rows, size = problem.a, len(state.image), begin(problem, state, graph)
    for _ in range(min(rows, size)):
        least, best, image = inf, NONE, NONE
        while state.is_decided[seed]:
            seed = (seed + 1) % rows
        for node in range(rows):
            is_border = False
            for bundle in range(a.first[node], a.first[node + 1]):
                is_border |= state.is_decided[a.neighbour[bundle]]
            if not state.is_decided[node] and (is_border or node == seed):
                for other in range(size):
                    cost = state.change[node, other] + unlikeness[node, other]
                    if cost < least and state.owner[other] == NONE:
                        least, best, image = cost, node, other
        state.is_decided[best] = True
        match(problem, state, best, image)
    refine(problem, state)
    keep_if_better(state, graph, images, bounds)


@helper
def keep_if_better(state: Matching, graph: int, images: Array, bounds: Array) -> None:
    if state.totals[0] < bounds[graph, 1]:
        bounds[graph, 1] = state.totals[0]
        for node in range(len(state.image)):
            images[graph, node] = state.image[node]
