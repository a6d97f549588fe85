"""The inside-outside algorithm, in logarithms: the total weight of a forest and each edge's share of it.

A cycle makes a sum infinite, and its value is the least solution of the component's equations. These are
linear, unless empty derivations branch; Newton's method (Etessami and Yannakakis) solves both, the linear
ones in one step. Nothing is subtracted, so nothing underflows. A sum that diverges is infinity.
"""

import math
from typing import NamedTuple

import numpy as np

from patrec_base import Array, Kernel, helper, limits, past_limit
from patrec_syntax.budget import STEPS_A_CALL
from patrec_syntax.forest.forest import Forest
from patrec_syntax.logs import log_plus

_ZERO = -math.inf
_STEPS_A_SUM = 4
_TOO_LARGE = "the grammar's cycles are too large to sum over"
_WEIGHS_ONE = -1e-12
"""A cycle whose log weight is above this weighs 1, but for rounding."""
_SETTLED = math.log(1e-7)
"""Newton's method stops at steps this small. The error left is about their square."""


class _Graph(NamedTuple):
    first: Array
    tails: Array
    weights: Array
    order: Array
    bounds: Array
    component: Array
    is_cyclic: Array


class _System(NamedTuple):
    """`x = matrix x + vector`, for the nodes of one component. `row` gives each node's place."""

    matrix: Array
    vector: Array
    step: Array
    row: Array
    allowed: Array
    """One number: how many more steps may be taken. Below 0, the values mean nothing."""


def inside(forest: Forest) -> Array:
    """The log of the sum over each node's derivations. One more entry, 0, stands for a missing tail."""
    values = np.full(len(forest.first), _ZERO)
    values[-1] = 0.0
    _run(_inside, forest, values)
    return values


def expectations(forest: Forest, insides: Array) -> Array:
    """How often each edge is used, on average over the derivations. The total must be finite."""
    outsides = np.full(len(forest.first), _ZERO)
    outsides[forest.goal] = -insides[forest.goal]
    _run(_outside, forest, insides, outsides)
    expected = outsides[forest.heads] + forest.weights
    for tails in forest.tails.T:
        expected += insides[tails]
    return np.exp(expected, out=expected)  # type: ignore[no-any-return]


def _run(kernel: Kernel[int], forest: Forest, *values: Array) -> None:
    """Call a kernel until it has done every component."""
    sizes = np.diff(forest.components.bounds)
    largest = int(sizes.max())
    if largest**2 > limits.chart:
        raise past_limit(_TOO_LARGE, "chart")
    graph = _Graph(forest.first, forest.tails, forest.weights, *forest.components, forest.is_cyclic)
    row, allowed = np.empty(len(forest.first), np.int32), np.array([limits.work], np.float64)
    system = _System(np.empty((largest, largest)), np.empty(largest), np.empty(largest), row, allowed)
    done, work = 0, 2 * len(forest.heads) + float((sizes.astype(np.float64) ** 3).sum()) / 3
    while done < len(sizes):
        done = kernel(graph, system, *values, done, work=work)
        if allowed[0] < 0:
            raise past_limit(_TOO_LARGE, "work")


@Kernel
def _inside(graph: _Graph, system: _System, values: Array, done: int) -> int:
    """Go on for a while after `done` components, and give how many are done then."""
    pause = system.allowed[0] - STEPS_A_CALL
    for component in range(done, len(graph.is_cyclic)):
        if _must_pause(graph, system, component, pause) and component > done:
            return component
        begin, end = graph.bounds[component], graph.bounds[component + 1]
        for index in range(begin, end):
            node, total = graph.order[index], _ZERO
            for edge in range(graph.first[node], graph.first[node + 1]):
                product = _times(values[graph.tails[edge, 0]], values[graph.tails[edge, 1]])
                total = log_plus(total, graph.weights[edge] + product)
            system.vector[index - begin] = total
        if graph.is_cyclic[component]:
            _newton(graph, system, values, component)
        else:
            values[graph.order[begin]] = system.vector[0]
    return len(graph.is_cyclic)


@Kernel
def _outside(graph: _Graph, system: _System, insides: Array, outsides: Array, done: int) -> int:
    """The same, from the last component back."""
    pause, last = system.allowed[0] - STEPS_A_CALL, len(graph.is_cyclic) - 1
    for component in range(last - done, -1, -1):
        if _must_pause(graph, system, component, pause) and component < last - done:
            return last - component
        begin, end = graph.bounds[component], graph.bounds[component + 1]
        if graph.is_cyclic[component]:
            _differentiate(graph, system, insides, component, True)
            for index in range(begin, end):
                system.vector[index - begin] = outsides[graph.order[index]]
            _solve(system, end - begin)
            for index in range(begin, end):
                outsides[graph.order[index]] = system.step[index - begin]
        for index in range(begin, end):
            node = graph.order[index]
            for edge in range(graph.first[node], graph.first[node + 1]):
                for side in range(2):
                    tail, other = graph.tails[edge, side], graph.tails[edge, 1 - side]
                    if tail >= 0 and graph.component[tail] != component:
                        share = outsides[node] + graph.weights[edge] + insides[other]
                        outsides[tail] = log_plus(outsides[tail], share)
    return last + 1


@helper
def _must_pause(graph: _Graph, system: _System, component: int, pause: float) -> bool:
    node = graph.order[graph.bounds[component]]
    system.allowed[0] -= _STEPS_A_SUM * (graph.first[node + 1] - graph.first[node])
    return bool(system.allowed[0] < pause)


@helper
def _newton(graph: _Graph, system: _System, values: Array, component: int) -> None:
    """Start from zero. `system.vector` holds what the equations still lack at the present values."""
    begin, end = graph.bounds[component], graph.bounds[component + 1]
    settled = False
    while not settled and system.allowed[0] >= 0:
        _differentiate(graph, system, values, component, False)
        _solve(system, end - begin)
        linear = small = True
        for index in range(begin, end):
            node, step = graph.order[index], system.step[index - begin]
            values[node] = log_plus(values[node], step)
            small = small and (step == _ZERO or values[node] == math.inf or step - values[node] < _SETTLED)
            # The equations are at most quadratic, so what a step leaves unexplained is its own square.
            lacking = _ZERO
            for edge in range(graph.first[node], graph.first[node + 1]):
                left, right = graph.tails[edge, 0], graph.tails[edge, 1]
                if _within(graph, left, component) and _within(graph, right, component):
                    square = _times(system.step[system.row[left]], system.step[system.row[right]])
                    lacking = log_plus(lacking, graph.weights[edge] + square)
            system.vector[index - begin] = lacking
            linear = linear and lacking == _ZERO
        settled = linear or small


@helper
def _differentiate(graph: _Graph, system: _System, values: Array, component: int, transposed: bool) -> None:
    """Fill the matrix with the derivative of each node's equation by each node of the same component."""
    begin, end = graph.bounds[component], graph.bounds[component + 1]
    for row in range(end - begin):
        system.row[graph.order[begin + row]] = row
        for column in range(end - begin):
            system.matrix[row, column] = _ZERO
    for index in range(begin, end):
        node = graph.order[index]
        for edge in range(graph.first[node], graph.first[node + 1]):
            for side in range(2):
                tail, other = graph.tails[edge, side], graph.tails[edge, 1 - side]
                if _within(graph, tail, component):
                    row, column = system.row[node], system.row[tail]
                    if transposed:
                        row, column = column, row
                    slope = graph.weights[edge] + values[other]
                    system.matrix[row, column] = log_plus(system.matrix[row, column], slope)


@helper
def _solve(system: _System, size: int) -> None:
    """Gaussian elimination, with the geometric series in place of division. The solution goes to `step`."""
    matrix, vector = system.matrix, system.vector
    for pivot in range(size):
        system.allowed[0] -= size
        if system.allowed[0] < 0:
            return
        loop = matrix[pivot, pivot]
        series = math.inf if loop > _WEIGHS_ONE else -math.log(-math.expm1(loop))
        vector[pivot] = _times(vector[pivot], series)
        for column in range(pivot + 1, size):
            matrix[pivot, column] = _times(matrix[pivot, column], series)
        for row in range(pivot + 1, size):
            factor = matrix[row, pivot]
            if factor != _ZERO:
                system.allowed[0] -= _STEPS_A_SUM * (size - pivot) / 2
                vector[row] = log_plus(vector[row], _times(factor, vector[pivot]))
                for column in range(pivot + 1, size):
                    matrix[row, column] = log_plus(matrix[row, column], _times(factor, matrix[pivot, column]))
    for row in range(size - 1, -1, -1):
        total = vector[row]
        for column in range(row + 1, size):
            total = log_plus(total, _times(matrix[row, column], system.step[column]))
        system.step[row] = total


@helper
def _within(graph: _Graph, tail: int, component: int) -> bool:
    return bool(tail >= 0 and graph.component[tail] == component)


@helper
def _times(first: float, second: float) -> float:
    return _ZERO if min(first, second) == _ZERO else first + second
